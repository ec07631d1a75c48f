/** Readable names for C++ and Rust symbols. The demangler is WebAssembly, started on first use. */
import * as demangler from "gecko-profiler-demangle/index_bg.js";
import binary from "gecko-profiler-demangle/index_bg.wasm" with { type: "bytes" };

/** By the Itanium ABI, by Rust, or by Microsoft. */
const MANGLED = /^(_[ZR]|\?)/;
/** Compilers name a function's parts and specialised copies by adding such suffixes. */
const CLONE_SUFFIX = /\..*$/s;

let started = false;

export function isMangled(symbol: string): boolean {
  return MANGLED.test(symbol);
}

/** The symbol of the source function that this code was made from. */
export function sourceSymbol(symbol: string): string {
  // Rust's older mangling has dots of its own, before its closing hash.
  return (
    /^_ZN.*17h[0-9a-f]{16}E/s.exec(symbol)?.[0] ?? (symbol.startsWith(".") ? symbol : symbol.replace(CLONE_SUFFIX, ""))
  );
}

/** Keeps a clone's suffix, and gives back any symbol that it cannot read. */
export function demangle(symbol: string): string {
  if (!isMangled(symbol)) return symbol;
  if (!started) {
    const { exports } = new WebAssembly.Instance(new WebAssembly.Module(binary), { "./index_bg.js": { ...demangler } });
    demangler.__wbg_set_wasm(exports);
    demangler.__wbindgen_init_externref_table();
    started = true;
  }
  const source = sourceSymbol(symbol);
  const readable = demangler.demangle_any(source);
  // What the demangler cannot read, it returns without the first underscore.
  return readable === source.slice(1) ? symbol : readable + symbol.slice(source.length);
}
