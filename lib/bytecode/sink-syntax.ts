/** Reads a sink as source, a stack trace, `javap` or an advisory writes it. */
import { spelled, TYPE } from "./jvm/descriptors.ts";

export interface Wanted {
  /** A jar, an assembly or a package. */
  object: string | undefined;
  /** In dots. */
  name: string;
  /** In dots. Undefined stands for every overload. */
  parameters: string[] | undefined;
}

/** A result must follow it, or a class be in it, since `(I)` may as well be a type called I. */
const DESCRIPTOR = new RegExp(`^(?=.*;|.*\\).)\\(((?:${TYPE.source})*)\\)(?:V|${TYPE.source})?$`);
const FRAME_PLACE = /^\((?:[^(),]+\.\w+:\d+|\w+\.java|Unknown Source|Native Method)\)/;

/** However nesting and members are marked, and without type parameters. */
export function dotted(name: string): string {
  let plain = name.trim().replace(/`+\d+|\[[^\]]+\]/g, "");
  for (let shorter = ""; shorter !== plain; ) [shorter, plain] = [plain, plain.replace(/(?<=\w)<[^<>]*>/g, "")];
  return plain.replace(/::|[#/+$]/g, ".");
}

/** `list` starts at its opening parenthesis. */
function parametersIn(list: string): string[] | undefined {
  if (list === "" || FRAME_PLACE.test(list)) return undefined;
  const described = DESCRIPTOR.exec(list)?.[1];
  if (described !== undefined) return (described.match(TYPE) ?? []).map((type) => dotted(spelled(type)));
  return dotted(list.slice(1).replace(/\)[^)]*$/, ""))
    .split(",")
    .map((each) => each.replace(/\s*(?:\.\.\.|\[\])/g, "[] ").replaceAll("] [", "]["))
    .map((each) => each.trim().replace(/^(?:final|params|this)\s+|\s+\w+$/g, ""))
    .filter(Boolean);
}

export function parseSink(sink: string): Wanted {
  const [, head = "", list = ""] = /^([^(]*?):?(\(.*)?$/s.exec(sink.trim()) ?? [];
  const [, object, what = ""] = /^(?:(.*[^:]):(?!:))?(.*)$/s.exec(head) ?? [];
  const plain = what.replace(/^L([^;]+);(?:->|\.)/, "$1.").replace(/\.class$/, "");
  // A declaration starts with modifiers and a result's type, and a stack frame with "at".
  const name = list === "" ? dotted(plain) : dotted(plain).replace(/^[^,]*\s/, "");
  return { object, name, parameters: parametersIn(list) };
}
