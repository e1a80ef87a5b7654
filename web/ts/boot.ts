// The loader of the page. All that it shows is in web/src/page.

import init from "wasm";
import { XzReadableStream } from "xz-decompress";
import { setWorkerModule } from "./bridge";

/** Static hosts offer gzip at best, and xz makes the module a quarter smaller than that. */
async function download(): Promise<WebAssembly.Module> {
  const { ok, status, body } = await fetch(`mirx.wasm.xz?${BUILD_HASH}`);
  if (!ok || !body) throw new Error(`the server answered ${status}`);
  const headers = { "content-type": "application/wasm" };
  return WebAssembly.compileStreaming(new Response(new XzReadableStream(body), { headers }));
}

const loading = document.getElementById("loading");
try {
  const module = await download();
  setWorkerModule(module);
  await init({ module_or_path: module });
  loading?.remove();
  // Plain HTTP and some private windows allow no service worker. The page then needs its server, as any other does.
  navigator.serviceWorker?.register("offline.js").catch(() => undefined);
} catch (error) {
  loading?.replaceChildren(`mirx could not start. Reload the page to try again. (${String(error)})`);
}
