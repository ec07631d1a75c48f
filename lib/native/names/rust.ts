/**
 * Rust's names as advisories write them: `smallvec::SmallVec::grow`, with no generic arguments and no `impl` blocks.
 * A method goes by its type and by its trait, and a closure by the function that it is written in.
 */

const LEGACY = /^_ZN.*17h[0-9a-f]{16}E$/s;
const REFERENCE = /^(?:(?:&|\*const |\*)(?:mut )?|dyn )+/;

export function isRustSymbol(symbol: string): boolean {
  return symbol.startsWith("_R") || LEGACY.test(symbol);
}

/** Splits at a separator outside all brackets. */
function split(text: string, separator: string): string[] {
  const parts: string[] = [];
  let [depth, start] = [0, 0];
  for (let at = 0; at < text.length; at++) {
    if ("<([{".includes(text[at]!)) depth++;
    else if (">)]}".includes(text[at]!) && text[at - 1] !== "-") depth--;
    else if (depth === 0 && at >= start && text.startsWith(separator, at)) {
      parts.push(text.slice(start, at));
      start = at + separator.length;
    }
  }
  return [...parts, text.slice(start)];
}

/** The plain paths of a demangled name. The first is that of a method's type. */
export function rustPaths(readable: string): string[] {
  let paths = [""];
  for (const [index, segment] of split(readable.replace(REFERENCE, ""), "::").entries()) {
    const inner = segment.startsWith("<") ? segment.slice(1, -1) : undefined;
    if (inner?.startsWith("impl ")) paths = split(inner.slice("impl ".length), " for ").reverse().flatMap(rustPaths);
    else if (inner !== undefined && index === 0) paths = split(inner, " as ").flatMap(rustPaths);
    else if (inner === undefined && !segment.startsWith("{")) {
      const name = segment.replace(/<.*/s, "");
      paths = paths.map((path) => (path === "" ? name : `${path}::${name}`));
    }
  }
  return paths;
}

/** Whether `wanted` could be `path` under a re-export: the same crate, type and method, with other modules between. */
export function isReexport(path: string, wanted: string): boolean {
  const [found, asked] = [path.split("::"), wanted.split("::")];
  const [type = "", method] = asked.slice(-2);
  return (
    asked.length > 2 && /^[A-Z]/.test(type) && found[0] === asked[0] && found.at(-2) === type && found.at(-1) === method
  );
}
