declare module "gecko-profiler-demangle/index_bg.wasm" {
  const bytes: Uint8Array<ArrayBuffer>;
  export default bytes;
}

declare module "gecko-profiler-demangle/index_bg.js" {
  export function __wbg_set_wasm(exports: Bun.WebAssembly.Exports): void;
  export function __wbindgen_init_externref_table(): void;
  export function demangle_any(name: string): string;
}
