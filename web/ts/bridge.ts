// All that the Rust side imports.

export { Editor } from "./editor";

const newWorker = () => new Worker(`worker.js?${BUILD_HASH}`, { type: "module" });

// The first worker starts with the loader, so that the engine and the page download side by side.
let early: Worker | undefined = newWorker();
early.addEventListener("error", () => (early = undefined));

export function startWorker(): Worker {
  const worker = early ?? newWorker();
  early = undefined;
  return worker;
}
