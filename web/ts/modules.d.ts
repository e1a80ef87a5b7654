// What bundle.js provides: the hash of the build, and wasm-bindgen's glue for the two modules.

declare const BUILD_HASH: string;

declare module "wasm-page" {
  export default function init(options: { module_or_path: string }): Promise<unknown>;
}

declare module "wasm-engine" {
  export default function init(options: { module_or_path: string }): Promise<unknown>;
  export function answer(name: string, query: unknown): unknown;
}
