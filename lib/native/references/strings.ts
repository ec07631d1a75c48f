/** The text in an object's data. */
import { type ElfFile, SHT } from "../elf/file.ts";

/** Each match of a global pattern, which sees one character for each byte. Matches are read as UTF-8. */
export function stringsOf(file: ElfFile, pattern: RegExp): string[] {
  const sections = file.sections.filter(
    ({ mapped, executable, type }) => mapped && !executable && type === SHT.PROGBITS,
  );
  return (sections.length > 0 ? sections : file.loads).flatMap(({ offset, start, end }) => {
    const matches = file.bytes.toString("latin1", offset, offset + end - start).match(pattern) ?? [];
    return matches.map((match) => Buffer.from(match, "latin1").toString());
  });
}
