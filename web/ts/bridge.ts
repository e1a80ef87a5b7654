// All that the Rust side calls. It finds these on the global `bridge`, so that the worker need not load them.

import { difference } from "./difference";
import { Editor, flushEditors } from "./editor";
import { readLesson } from "./lesson-loader";

const newWorker = () => new Worker(`worker.js?${BUILD_HASH}`, { type: "module" });

// The first worker starts with the loader, so that it is ready when the module is.
let early: Worker | undefined = newWorker();
early.addEventListener("error", () => (early = undefined));

let module: WebAssembly.Module | undefined;

export function setWorkerModule(compiled: WebAssembly.Module): void {
  module = compiled;
}

function startWorker(): Worker {
  const worker = early ?? newWorker();
  early = undefined;
  worker.postMessage(module);
  return worker;
}

Object.assign(globalThis, { bridge: { difference, Editor, flushEditors, readLesson, startWorker } });
