/** What an object's memory is known to hold: read-only bytes that the loader leaves alone, and the tables in them. */
import { PROTECTION_FACTS } from "../../facts/protection.ts";
import type { Binary } from "../binary.ts";
import type { Image } from "../references/image.ts";
import type { Size } from "./ir.ts";
import type { Meaning } from "./values.ts";

/** The most entries that are read of a table whose index has no known bound. */
const MAX_ENTRIES = 4096;

/** As the program starts. Undefined outside its segments. */
export function initialValue(file: Binary, address: number, size: Size): bigint | undefined {
  const load = file.loads.find(({ start, memoryEnd }) => address >= start && address + size <= memoryEnd);
  if (!load || address >= load.end) return load && 0n;
  if (address + size > load.end) return undefined;
  const offset = address - load.start + load.offset;
  return size === 8 ? file.view.getBigUint64(offset, true) : BigInt(file.bytes.readUIntLE(offset, size));
}

const reprotects = new WeakMap<Image, boolean>();

/** An object that can change the protection of memory has no constant that a proof may use. */
function mayReprotect(image: Image): boolean {
  return reprotects.getOrInsertComputed(image, ({ data }) =>
    data.addresses.some((address, slot) => {
      const name = data.symbols[slot] ? image.importAt(address) : undefined;
      return name !== undefined && ["change", "write"].includes(PROTECTION_FACTS.functions.get(name)?.means ?? "");
    }),
  );
}

export function constantAt(image: Image, address: number, size: Size, isProof: boolean): bigint | undefined {
  const load = image.file.loadAt(address);
  if (!load || load.writable || image.isRelocated(address, size) || (isProof && mayReprotect(image))) return undefined;
  return initialValue(image.file, address, size);
}

/** Where a jump through a table may lead. Only a bound on the index makes that certain. */
export function casesOf(
  image: Image,
  entry: Extract<Meaning, { is: "entry" }>,
  isProof: boolean,
): number[] | undefined {
  const { base, reach, size, signed, shift, plus } = entry;
  if (reach === undefined && isProof) return undefined;
  const cases: number[] = [];
  for (let index = 0; reach === undefined ? index < MAX_ENTRIES : index * size <= reach; index++) {
    const raw = constantAt(image, base + index * size, size, isProof);
    if (raw === undefined) return reach === undefined && index > 0 ? cases : undefined;
    const distance = (signed ? BigInt.asIntN(size * 8, raw) : raw) << BigInt(shift);
    const target = Number(BigInt.asUintN(image.file.wordSize * 8, BigInt(plus) + distance));
    if (reach === undefined && !image.code.holds(target) && !image.code.holds(target - 1)) return cases;
    cases.push(target);
  }
  return reach === undefined ? undefined : cases;
}
