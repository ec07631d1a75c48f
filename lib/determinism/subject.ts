/** What a scanner is given: one SBOM and the VEX documents that apply to it, as text and as Assay reads them. */
import { basename } from "node:path";
import { decodeText } from "../evidence/document.ts";
import type { Sbom } from "../inventory/component.ts";
import { readSbom } from "../inventory/sbom.ts";
import { readVex, type Vex } from "../inventory/vex.ts";

/** `name` is the path as it was given. `text` has no byte-order mark, which scanners refuse. */
export type Source<Content> = Content & { name: string; text: string };

export interface Subject {
  sbom: Source<Sbom>;
  vex: Source<Vex>[];
}

/** The same documents, in some order. */
export interface Texts {
  sbom: string;
  vex: string[];
}

export function sbomSource(name: string, bytes: Uint8Array): Source<Sbom> {
  return { ...readSbom(bytes, name), name, text: decodeText(bytes, { name }) };
}

export function vexSource(name: string, bytes: Uint8Array): Source<Vex> {
  return { ...readVex(bytes, name), name, text: decodeText(bytes, { name }) };
}

export const textsOf = ({ sbom, vex }: Subject): Texts => ({ sbom: sbom.text, vex: vex.map(({ text }) => text) });

/** `shop.cdx.json` and `shop.openvex.json` are both about `shop`. */
export function stemOf(path: string): string {
  return basename(path)
    .toLowerCase()
    .replace(/(\.(cdx|spdx|sbom|bom|vex|openvex|cdx-vex|csaf|graph|json|xml|ndjson|jsonl|gz))+$/, "");
}

/** A VEX document that is named after an SBOM applies to that one alone, and any other to all. */
export function pair(sboms: readonly Source<Sbom>[], vex: readonly Source<Vex>[]): Subject[] {
  const stems = new Set(sboms.map(({ name }) => stemOf(name)));
  return sboms.map((sbom) => ({
    sbom,
    vex: vex.filter(({ name }) => !stems.has(stemOf(name)) || stemOf(name) === stemOf(sbom.name)),
  }));
}

const EXTENSIONS = {
  "cyclonedx-json": "cdx.json",
  "cyclonedx-xml": "cdx.xml",
  "spdx-2": "spdx.json",
  "spdx-3": "spdx.json",
};

/** Scanners choose their parser by these names. */
export function filesOf({ sbom }: Subject, texts: Texts): [name: string, text: string][] {
  return [
    [`sbom.${EXTENSIONS[sbom.format]}`, texts.sbom],
    ...texts.vex.map((text, at): [string, string] => [`vex-${at + 1}.json`, text]),
  ];
}
