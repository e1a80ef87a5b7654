// The worker. It answers each `[name, query]` in turn with `[answer]`, or with a sentence on why it cannot go on.

import init, { answer } from "wasm-engine";

/** The page names its own build in the worker's address. The two differ if the site was updated under an open page. */
async function start(): Promise<string | undefined> {
  if (location.search !== `?${BUILD_HASH}`) return "mirx has been updated. Reload the page to go on.";
  try {
    await init({ module_or_path: `engine_bg.wasm?${BUILD_HASH}` });
    return undefined;
  } catch (error) {
    return `The engine could not be loaded (${String(error)}).`;
  }
}

const started = start();

addEventListener("message", async ({ data: [name, query] }: MessageEvent<[string, unknown]>) => {
  const failure = await started;
  try {
    postMessage(failure ?? [answer(name, query)]);
  } catch (error) {
    postMessage(`The engine crashed, which is a bug in mirx (${String(error)}).`);
  }
});
