import { expect, test } from "bun:test";
import { StringTable } from "../../lib/native/elf/string-table.ts";
import { Reader } from "../../lib/reader.ts";

test.each(["\0open\0close\0", "\0öffnen\0close\0"])("%j reads as its bytes do, whatever size is declared", (text) => {
  const file = new Reader("sample", Buffer.from(`head${text}`));
  for (let size = 0; size < 20; size++) {
    const table = new StringTable(file, 4, size);
    for (let index = 0; index < file.bytes.length - 4; index++) expect(table.at(index)).toBe(file.string(4 + index));
    expect(() => table.at(file.bytes.length)).toThrow("runs past the end");
  }
});
