/**
 * What a model that a framework validates lets through in one field. The IR keeps no declaration of a field, so this
 * reads the text. It only ever decides between a claim and a doubt.
 */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import type { Resolver } from "./resolver.ts";
import type { Term } from "./terms.ts";

const PYTHON_TEXT = /^(?:(?:typing\.)?(?:Optional|List|list|Dict|dict|Any|Union)|str|None|[\s[\],|])+$/;

/** Whether a field of a class takes any text. */
export function isFreeField(resolver: Resolver, model: Term, field: string): boolean {
  if (!/^\w+$/.test(field)) return false;
  const bodies = resolver.lineage(model).flatMap((each) => {
    if (each.kind !== "class") return [];
    const name = each.name.replace(/.*\./, "");
    return resolver.tree.classesNamed(name).map((body) => (each.construct ? inTypeScript : inPython)(body, field));
  });
  return bodies.includes(true) && !bodies.includes(false);
}

/** Undefined when the class says nothing of the field. */
function inPython(body: string, field: string): boolean | undefined {
  if (new RegExp(`validator\\((?:[^)]*["']${field}["']|mode|\\))`).test(body)) return false;
  const [, type, initial = ""] =
    new RegExp(`^\\s+${field}\\s*:([^=#\\n]+)(=[^)\\n]*(?:\\n {8}.*)*)?`, "m").exec(body) ?? [];
  return type === undefined ? undefined : PYTHON_TEXT.test(type) && !/pattern|regex/.test(initial);
}

function inTypeScript(body: string, field: string): boolean | undefined {
  const [, before, type = ""] = new RegExp(`([^;]*?)\\b${field}[?!]?\\s*:([^;=]*)[;=]`).exec(body) ?? [];
  if (before === undefined) return undefined;
  const decorators = before.match(/(?<=@)\w+/g) ?? [];
  return /^\s*string\b/.test(type) && decorators.every((name) => FRAMEWORKS.lenientDecorators.test(name));
}
