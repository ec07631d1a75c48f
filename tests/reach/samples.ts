/** The corpus's frozen binaries as fixtures, so that these tests need no compiler. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createHost } from "../../lib/host/host.ts";
import { ElfFile } from "../../lib/native/elf/file.ts";
import { readFullSymbols } from "../../lib/native/elf/symbols.ts";
import { reach } from "../../lib/reach/reach.ts";
import { ROOT } from "../support/assay.ts";

export function sample(path: string): Buffer {
  return readFileSync(join(ROOT, "corpus", path));
}

export function symbol(bytes: Uint8Array, name: string) {
  const file = new ElfFile("sample", bytes);
  const table = readFullSymbols(file);
  const index = Array.from({ length: table.count }, (_, each) => table.name(each)).indexOf(name);
  const address = table.value(index);
  return { address: `0x${address.toString(16)}`, offset: file.offsetOf(address, 1, name), size: table.size(index) };
}

/** A copy with one string replaced by another that is no longer. */
export function withString(bytes: Buffer, before: string, after: string): Buffer {
  const copy = Buffer.from(bytes);
  copy.write(after.padEnd(before.length, "\0"), bytes.indexOf(`${before}\0`));
  return copy;
}

export const REQUEST = { sinks: [], all: false, root: null, libraryPath: [], entries: [], assume: ["system-boundary"] };

export async function analyse(target: string, request = {}, readable = ["/"]) {
  return reach({ ...REQUEST, target, ...request }, createHost({ read: readable }).files);
}

/** Each result as its outcome and its reasons' codes. */
export function outcomes({ results }): string[] {
  return results.map(({ outcome, reasons }) => [outcome, ...reasons.map(({ code }) => code)].join(" "));
}
