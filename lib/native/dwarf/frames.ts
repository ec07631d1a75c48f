/** The stack of source functions at a place in the code, as a debugger would show it. */
import { isMangled } from "../names/demangle.ts";
import { AT } from "./constants.ts";
import type { Copy } from "./contents.ts";
import type { DebugInfo, SourceLine } from "./debug-info.ts";

export interface Frame {
  /** A symbol where it has one, and otherwise its qualified name. */
  name: string;
  declared: SourceLine | undefined;
  /** For an inlined function: where its code starts, and the call that it replaced. */
  address: number | undefined;
  called: SourceLine | undefined;
}

/** The function that holds a copy, each that was inlined on the way to it, and the copy's own. */
export function framesOf(info: DebugInfo, innermost: Copy | undefined): Frame[] {
  const frames: Frame[] = [];
  for (let copy = innermost; copy; copy = copy.caller) {
    const definition = info.definitionOf(copy.origin);
    const symbol = definition.holderOf(AT.linkage_name)?.string(AT.linkage_name) ?? "";
    frames.unshift({
      // In C a symbol that differs from the name is an internal alias.
      name: isMangled(symbol) ? symbol : definition.name || symbol,
      declared: info.declarationOf(definition),
      address: copy.spans[0]?.start,
      called: info.callOf(copy),
    });
  }
  return frames;
}
