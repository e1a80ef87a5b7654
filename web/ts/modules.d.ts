// What bundle.js provides: the hash of the build, and wasm-bindgen's glue.

declare const BUILD_HASH: string;

declare module "wasm" {
  export default function init(options: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  export function answer(name: string, query: unknown[]): unknown[];
}
