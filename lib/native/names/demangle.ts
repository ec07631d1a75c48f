/** Readable names for C++ and Rust symbols. The demangler is WebAssembly, started on first use. */
import * as demangler from "gecko-profiler-demangle/index_bg.js";
import binary from "gecko-profiler-demangle/index_bg.wasm" with { type: "bytes" };

/** By the Itanium ABI, by Rust, or by Microsoft. */
const MANGLED = /^(_[ZR]|\?)/;
/** Compilers name a function's parts and specialised copies by adding such suffixes. */
const CLONE_SUFFIX = /\..*$/s;

/** The module's memory section, and the same with a limit of 16 MiB. A short symbol can stand for endless text. */
const [ANY_MEMORY, LIMITED_MEMORY] = [Buffer.from("0503010011", "hex"), Buffer.from("05050101118002", "hex")];

let compiled: WebAssembly.Module | undefined;
let memory: WebAssembly.Memory | undefined;

function start(): WebAssembly.Memory {
  if (!compiled) {
    const at = Buffer.from(binary).indexOf(ANY_MEMORY);
    compiled = new WebAssembly.Module(
      Buffer.concat([binary.subarray(0, at), LIMITED_MEMORY, binary.subarray(at + ANY_MEMORY.length)]),
    );
  }
  const { exports } = new WebAssembly.Instance(compiled, { "./index_bg.js": { ...demangler } });
  demangler.__wbg_set_wasm(exports);
  demangler.__wbindgen_init_externref_table();
  return exports.memory as WebAssembly.Memory;
}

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
  memory ??= start();
  const source = sourceSymbol(symbol);
  try {
    const readable = demangler.demangle_any(source);
    // What the demangler cannot read, it returns without the first underscore.
    return readable === source.slice(1) ? symbol : readable + symbol.slice(source.length);
  } catch (error) {
    if (!(error instanceof WebAssembly.RuntimeError || error instanceof RangeError)) throw error;
    // It ran out of stack or memory, and is of no more use. Growing makes its bindings drop their view of that memory.
    memory.grow(0);
    memory = undefined;
    return symbol;
  }
}
