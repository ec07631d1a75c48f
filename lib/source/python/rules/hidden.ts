/**
 * Modules whose code is not followed: native extensions, lone bytecode and files that do not parse. Each can import
 * only what it names.
 */
import { dirname } from "node:path";
import type { BlindSpot, Site } from "../../calls/graph.ts";
import { ANY_TEXT } from "../../flow/keys.ts";
import { UNKNOWN } from "../../flow/values.ts";
import { isGarbled } from "../../text.ts";
import { packsStrings, unpackedStrings } from "../layout/cython.ts";
import type { Location } from "../layout/finder.ts";
import type { PythonMachine } from "./machine.ts";
import type { ModuleObject } from "./objects.ts";

const DOTTED = /[A-Za-z_]\w*(?:\.[A-Za-z_]\w*)*/g;
const C_STRING = /[A-Za-z_]\w*(?=\0)/g;
const LOADS_BY_NAME = /\b(?:eval|exec|import_module|__import__)\b/;
const FINDS_LOADED = /\b(?:import|from)\s+__main__\b|\bsys\.modules\b/;
const EXTENSION = /(?:\.[^./]+)?\.(?:so|pyd)$/;

const lastPart = ({ name }: Location): string => name.slice(name.lastIndexOf(".") + 1);

/** Reports what a newly loaded module hides. */
export function inspect(m: PythonMachine, object: ModuleObject, importer: Site): void {
  const { location, source } = object;
  const path = location.binary ?? (source?.fault === undefined ? undefined : source.path);
  if (path === undefined) return;
  m.cells.add(m.heap.anyField(object), UNKNOWN);
  const name = m.finder.environment.nameOf(path);
  const spot = location.binary
    ? { code: "native-extension", site: importer, what: `loads ${name}, which is compiled` }
    : { code: "unparsed-file", site: importer, what: `loads ${name}, which ${source?.fault}` };
  m.graph.blind(spot, () => {
    const limit = location.binary ? m.libraries.limitOf(location, "imports") : undefined;
    m.loader.expose([location, ...(limit?.modules() ?? namedBy(m, location, path, spot))], importer);
  });
}

function namedBy(m: PythonMachine, location: Location, path: string, spot: BlindSpot): Location[] {
  const { finder, loader } = m;
  const { tree } = finder.environment;
  const bytes = tree.bytes(path);
  const text = bytes && Buffer.from(bytes).toString("latin1");
  const isExtension = EXTENSION.test(path);
  if (
    !bytes ||
    text === undefined ||
    (!isExtension && (LOADS_BY_NAME.test(text) || (!location.binary && isGarbled(text))))
  ) {
    loader.giveUp(spot);
    return [];
  }
  const neighbours = finder.beneath(finder.ofFolder(dirname(location.folders[0] ?? path)));
  const inSource = (code: string): Location[] => {
    if (FINDS_LOADED.test(code)) m.escape(m.imports.loaded.members, spot);
    const words = new Set(code.match(DOTTED));
    const named = [...words].flatMap((word) => loader.named(word));
    const inner = [...named.flatMap((each) => finder.beneath(each)), ...neighbours];
    return [...named, ...inner.filter((each) => words.has(lastPart(each)))];
  };
  if (!isExtension) return inSource(text);
  const siblings = location.name.includes(".") ? neighbours : [];
  if (!packsStrings(text)) {
    const [words, strings] = [new Set(text.match(DOTTED)), new Set(text.match(C_STRING))];
    const named = [...words].filter((word) => word.includes(".") || strings.has(word));
    return [...named.flatMap((word) => loader.named(word)), ...siblings.filter((each) => words.has(lastPart(each)))];
  }
  const table = unpackedStrings(bytes, text);
  if (table !== undefined)
    return [
      ...finder.all().filter(({ name }) => table.includes(name)),
      ...siblings.filter((each) => table.includes(lastPart(each))),
    ];
  // Cython's "pure Python" modules are installed with all of their source.
  const code = location.file && tree.text(location.file);
  if (code) return inSource(code);
  const place = { site: spot.site, depth: 0 };
  m.escape(loader.computed(ANY_TEXT, undefined, place).members, place);
  return [];
}
