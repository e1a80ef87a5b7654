// The worker. Its first message is the compiled module. It then answers each `[name, query]` in turn, with the answer
// or with a sentence on why it cannot go on. While it works, web/src/worker.rs posts how far it has come.

import init, { answer } from "wasm";

/** The page names its own build in the worker's address. The two differ if the site was updated under an open page. */
async function start(module: WebAssembly.Module): Promise<string | undefined> {
  if (location.search !== `?${BUILD_HASH}`) return "mirx has been updated. Reload the page to go on.";
  try {
    await init({ module_or_path: module });
    return undefined;
  } catch (error) {
    return `The engine could not be loaded (${String(error)}).`;
  }
}

let started: Promise<string | undefined> | undefined;

addEventListener("message", async ({ data }: MessageEvent<WebAssembly.Module | [string, unknown[]]>) => {
  if (!Array.isArray(data)) {
    started = start(data);
    return;
  }
  const failure = await started;
  try {
    postMessage(failure ?? answer(data[0], data[1]));
  } catch (error) {
    postMessage(`The engine crashed, which is a bug in mirx (${String(error)}).`);
  }
});
