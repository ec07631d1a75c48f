/** Finds the code that a sink or an entry names: `NAME`, `0xADDRESS`, or either after `OBJECT:`. */
import { basename } from "node:path";
import type { Reason } from "../../trace/vocabulary.ts";
import { hex } from "../reader.ts";
import type { Image } from "../references/image.ts";
import { functionNames } from "./functions.ts";
import { nameMatcher, nearMatches } from "./matching.ts";

/** A single colon: two belong to a C++ name, and one inside brackets to an ABI tag. */
const QUALIFIED = /^([^:[(<]+):(?!:)(.+)$/s;
const ADDRESS = /^0x[0-9a-f]+$/i;
const VERSIONED = /^(.+?)@@?([^@]+)$/s;

export interface Place {
  image: Image;
  range: number;
  address: number;
  /** The symbol that matched, when a name was asked. */
  symbol?: string;
  exported?: boolean;
}

export interface Query {
  object: string | undefined;
  /** A name, an address or a line number. */
  what: string;
}

export type Location = { places: [Place, ...Place[]] } | { reason: Reason; suggestions: string[] };

export function parseQuery(text: string): Query {
  const [, object, what = text] = QUALIFIED.exec(text.trim()) ?? [];
  return { object, what: what.trim() };
}

export function locate(images: readonly Image[], { object, what }: Query): Location {
  if (object !== undefined && /^\d+$/.test(what)) {
    return failure(
      "no-debug-information",
      "a source line cannot be located, because debug information is not read; give a name or an address",
    );
  }
  const isAddress = ADDRESS.test(what);
  const scope =
    object === undefined
      ? images.slice(0, isAddress ? 1 : undefined)
      : images.filter((image) => isCalled(image, object));
  if (scope.length === 0) {
    const stem = object!.replace(/\.so.*$/, "");
    const names = images.map((image) => image.name);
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
  return isAddress ? locateAddress(scope, Number(what)) : locateName(scope, what, object);
}

function isCalled({ name, loaded }: Image, object: string): boolean {
  return [name, loaded.elf.dynamic.soname, basename(loaded.elf.path)].includes(basename(object));
}

function locateAddress(images: Image[], address: number): Location {
  const [first, ...rest] = images
    .map((image) => ({ image, address, range: image.code.rangeAt(address) }))
    .filter(({ range }) => range >= 0);
  if (first) return { places: [first, ...rest] };
  const { name, code } = images[0]!;
  return failure(
    "not-code",
    `no function of ${name} holds ${hex(address)}; its code lies between ${hex(code.hull.start)} and ${hex(code.hull.end)}`,
  );
}

function locateName(images: Image[], typed: string, object: string | undefined): Location {
  const [, name = typed, version] = VERSIONED.exec(typed) ?? [];
  const matches = nameMatcher(name);
  const found = images.flatMap((image) =>
    functionNames(image).symbols.flatMap((symbol) => {
      const match = version === undefined || symbol.version === version ? matches(symbol.name) : undefined;
      return match
        ? {
            exact: match.exact,
            place: {
              image,
              range: symbol.range,
              address: symbol.address,
              symbol: symbol.name,
              exported: symbol.exported,
            },
          }
        : [];
    }),
  );
  const exact = found.filter((match) => match.exact);
  const [first, ...rest] = (exact.length > 0 ? exact : found).map((match) => match.place);
  if (first) return { places: [first, ...rest] };
  const suggestions = nearMatches(
    name,
    images.flatMap((image) => functionNames(image).symbols.map((symbol) => symbol.name)),
  );
  const where = object ?? "the analysed objects";
  return failure(
    "not-located",
    `no symbol of ${where} names a function ${typed}; it may be misspelt, stripped or inlined`,
    suggestions,
  );
}

function failure(code: string, message: string, suggestions: string[] = []): Location {
  return { reason: { code, message }, suggestions };
}
