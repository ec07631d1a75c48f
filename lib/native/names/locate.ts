/** Finds the code that a sink or an entry names: `NAME`, `0xADDRESS` or `FILE:LINE`, each alone or after `OBJECT:`. */
import { basename } from "node:path";
import { hex } from "../../reader.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import type { Catalogue } from "../dwarf/catalogue.ts";
import type { Copy } from "../dwarf/contents.ts";
import type { Attempt, SourceLine } from "../dwarf/debug-info.ts";
import type { Definition } from "../dwarf/definitions.ts";
import { sourceLines } from "../dwarf/source-lines.ts";
import type { Image } from "../references/image.ts";
import { demangle, sourceSymbol } from "./demangle.ts";
import type { Described } from "./described.ts";
import { type Match, nameMatcher, nearMatches, search } from "./matching.ts";

/** A single colon: two belong to a C++ name, and one inside brackets to an ABI tag. */
const QUALIFIED = /^([^:[(<]+):(?!:)(.+)$/s;
const ADDRESS = /^0x[0-9a-f]+$/i;
const SOURCE_LINE = /^([^:]+):\s*(\d+)$/s;
const VERSIONED = /^(.+?)@@?([^@]+)$/s;
const SUGGESTED_LINES = 3;

export interface Place {
  image: Image;
  range: number;
  address: number;
  /** The name that matched, when a name was asked. */
  symbol?: string;
  exported?: boolean;
  /** Set when debug information led here. */
  copy?: Copy;
  /** The line that matched, when a line was asked. */
  source?: SourceLine;
}

export interface Query {
  object: string | undefined;
  /** A name, an address, `FILE:LINE`, or a line number when `object` is its file. */
  what: string;
}

/** What one object holds of a sink. A function may be defined and have no code. */
export interface Holding {
  object: Described;
  places: Place[];
  definitions: Definition[];
}

export interface Located {
  kind: "address" | "name" | "line";
  /** The objects that were searched. */
  scope: readonly Described[];
  /** Whether the query chose them. */
  isNarrowed: boolean;
  holdings: Holding[];
}

export type Location = Located | { reasons: [Reason, ...Reason[]]; suggestions: string[] };

export function parseQuery(text: string): Query {
  const [, object, what = text] = QUALIFIED.exec(text.trim()) ?? [];
  return { object, what: what.trim() };
}

export function locate(objects: readonly Described[], { object, what }: Query): Location {
  if (object !== undefined && /^\d+$/.test(what))
    return locate(objects, { object: undefined, what: `${object}:${what}` });
  const isAddress = ADDRESS.test(what);
  const scope =
    object === undefined
      ? objects.slice(0, isAddress ? 1 : undefined)
      : objects.filter(({ image }) => isCalled(image, object));
  if (scope.length === 0) {
    if (object === undefined) return failure("object-not-loaded", "no analysed object could hold it");
    const stem = object.replace(/\.so.*$/, "");
    const names = objects.map(({ image }) => image.name);
    const near = new Set([
      ...names.filter((name) => name.startsWith(`${stem}.`)),
      ...nearMatches(stem, names).flatMap((word) =>
        names.filter((name) => name.startsWith(`${word}.`) || name === word),
      ),
    ]);
    return failure(
      "object-not-loaded",
      `no analysed object is called ${object}`,
      [...near].map((name) => `${name}:${what}`),
    );
  }
  if (isAddress) return locateAddress(scope, Number(what));
  const [, file, line] = SOURCE_LINE.exec(what) ?? [];
  return file === undefined
    ? locateName(scope, what, object)
    : locateLine(scope, file, Number(line), object !== undefined);
}

/** All the code that was made from a function, but for what the linker discarded. */
export function placesOf(image: Image, { info }: Catalogue, { copies }: Definition): Place[] {
  return copies.flatMap((copy) =>
    info.rangesOfCopy(copy).map((range) => {
      const span = copy.spans.find(({ start }) => image.code.rangeAt(start) === range);
      return { image, range, address: span?.start ?? image.code.starts[range]!, copy };
    }),
  );
}

/** Windows ignores the case of letters. */
export function isFileName(name: string | undefined, typed: string): boolean {
  return name === typed || (/\.(dll|exe)$/i.test(typed) && name?.toLowerCase() === typed.toLowerCase());
}

function isCalled({ name, loaded }: Image, object: string): boolean {
  return [name, loaded.linkable.soname, basename(loaded.linkable.path)].some((each) =>
    isFileName(each, basename(object)),
  );
}

function locateAddress(scope: readonly Described[], address: number): Location {
  const holdings = scope.flatMap((object) => {
    const { image } = object;
    const range = image.code.rangeAt(address);
    return range < 0 ? [] : { object, places: [{ image, address, range }], definitions: [] };
  });
  if (holdings.length > 0) return { kind: "address", scope, isNarrowed: true, holdings };
  const { name, code } = scope[0]!.image;
  return failure(
    "not-code",
    `no function of ${name} holds ${hex(address)}; its code lies between ${hex(code.hull.start)} and ${hex(code.hull.end)}`,
  );
}

function locateName(scope: readonly Described[], typed: string, called: string | undefined): Location {
  const [, name = typed, version] = VERSIONED.exec(typed) ?? [];
  const matches = nameMatcher(name);
  // A definition's plain name has no parameters, so its symbol must tell overloads apart wherever it can.
  const fitsOverload = ({ item, name: matched }: Match<Definition>): boolean =>
    !name.includes("(") || item.symbols.has(matched) || [...item.symbols].every((each) => demangle(each) === each);
  const found = scope.map((object) => ({
    object,
    symbols: search(object.names.byName, matches).filter(
      ({ item }) => version === undefined || item.version === version,
    ),
    defined: version === undefined ? object.definitions(matches).filter(fitsOverload) : [],
  }));
  const hasExact = found.some(({ symbols, defined }) => [...symbols, ...defined].some(({ exact }) => exact));
  const counts = ({ exact }: { exact: boolean }): boolean => exact || !hasExact;

  const holdings = found.flatMap(({ object, symbols, defined }): Holding[] => {
    const { image } = object;
    const places = symbols
      .filter(counts)
      .map(({ item: { range, address, name, exported } }) => ({ image, range, address, symbol: name, exported }));
    const named = new Map(
      defined
        .filter(counts)
        .toReversed()
        .map(({ item, name }) => [item, name]),
    );
    if (places.length === 0 && named.size === 0) return [];
    const copies = object.consult((catalogue) => {
      for (const { address, symbol } of places) {
        const definitions = definitionsAt(catalogue, address);
        // An alias is another name for the function that was compiled there, and so for its inlined copies.
        if (symbol === sourceSymbol(symbol) && !definitions.some((each) => named.has(each)))
          for (const definition of definitions) named.set(definition, symbol);
      }
      return [...named].flatMap(([each, symbol]) =>
        placesOf(image, catalogue, each).map((place) => ({ ...place, symbol })),
      );
    });
    return [
      { object, places: [...places, ...(copies.value ?? [])], definitions: copies.value ? [...named.keys()] : [] },
    ];
  });
  if (holdings.length > 0) return { kind: "name", scope, isNarrowed: called !== undefined, holdings };
  const defined = scope.map((object) => object.consult(({ names }) => names.names));
  const lists = [
    ...scope.map(({ names }) => names.byName.names),
    ...defined.flatMap(({ value }) => (value ? [value] : [])),
  ];
  return failure(
    "not-located",
    `no symbol of ${called ?? "the analysed objects"} names a function ${typed}; it may be misspelt, stripped or inlined`,
    nearMatches(name, ...lists),
    defined,
  );
}

/** The functions whose own code holds an address. */
export function definitionsAt({ info }: Catalogue, address: number): Definition[] {
  return info.copiesAt(address).map((copy) => info.definitionOf((copy.host ?? copy).origin));
}

function locateLine(scope: readonly Described[], file: string, line: number, isNarrowed: boolean): Location {
  const attempts = scope.map((object) =>
    object.consult((catalogue) => {
      const { image } = object;
      const lines = sourceLines(catalogue, file);
      const rows = line > 0 ? (lines.rows.get(line) ?? []) : [];
      const declared = lines.declaredAt(line);
      const places = [
        ...rows.flatMap((row) =>
          catalogue.info.rangesOf([row]).map((range): Place => {
            const address = Math.max(row.start, image.code.starts[range]!);
            return { image, range, address, copy: lines.copyOf(row), source: { file: row.file!, line } };
          }),
        ),
        // The line that declares a function stands for all of it.
        ...declared.flatMap((definition) => placesOf(image, catalogue, definition)),
      ];
      return { lines, holding: { object, places, definitions: places.length > 0 ? lines.ownersOf(line) : declared } };
    }),
  );
  const read = attempts.flatMap(({ value }) => value ?? []);
  const holdings = read
    .map(({ holding }) => holding)
    .filter(({ places, definitions }) => places.length + definitions.length > 0);
  if (holdings.length > 0) return { kind: "line", scope, isNarrowed, holdings };
  if (read.some(({ lines }) => lines.isKnown)) {
    const near = [...new Set(read.flatMap(({ lines }) => [...lines.rows.keys()]))]
      .filter((each) => each > 0)
      .sort((a, b) => Math.abs(a - line) - Math.abs(b - line) || b - a);
    const message = `no code is recorded for line ${line} of ${file}; it may hold no statement, or one that was optimised away`;
    return failure(
      "not-located",
      message,
      near.slice(0, SUGGESTED_LINES).map((each) => `${file}:${each}`),
      attempts,
    );
  }
  const [{ name }, isDescribed] = [scope[0]!.image, attempts[0]!.value !== undefined];
  if (isDescribed) return failure("not-located", `no debug information names a source file ${file}`, [], attempts);
  const message = `a source line cannot be located without debug information, and ${name} has none to use; give a name or an address`;
  return failure("no-debug-information", message, [], attempts);
}

/** Debug information that is there and could not be read may be why. */
function failure(
  code: string,
  message: string,
  suggestions: string[] = [],
  attempts: Attempt<unknown>[] = [],
): Location {
  const unread = attempts.flatMap(({ failure }) => (failure?.code === "unreadable-debug-information" ? failure : []));
  return { reasons: [{ code, message }, ...unread], suggestions };
}
