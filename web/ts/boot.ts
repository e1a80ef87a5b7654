// The loader of the page. All that it shows is in web/src/page.

import init from "wasm-page";

const loading = document.getElementById("loading");
try {
  await init({ module_or_path: `page_bg.wasm?${BUILD_HASH}` });
  loading?.remove();
} catch (error) {
  loading?.replaceChildren(`mirx could not start. Reload the page to try again. (${String(error)})`);
}
