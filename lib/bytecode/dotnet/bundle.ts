/** A single-file publication as a folder, behind which lie the files beside it. The format is that of the SDK's `Bundler`. */
import { dirname, posix } from "node:path";
import { inflateRawSync } from "node:zlib";
import type { Reader } from "../../reader.ts";
import type { Disk } from "../front-end.ts";

const NEWEST_VERSION = 6;
/** The offsets and sizes of the two JSON files, and flags. */
const SUMMARY_SIZE = 40;
const MAX_INFLATED_BYTES = 1024 ** 3;

export interface Bundle {
  disk: Disk;
  folder: string;
  names: string[];
  /** What comes before the files. */
  launcher: Buffer;
}

export function openBundle(disk: Disk, path: string, file: Reader, header: number): Bundle {
  const { entries, first } = readEntries(file, header);
  const [folder, beside] = [`${path}!`, dirname(path)];
  const inner = (at: string): string | undefined =>
    `${at}/`.startsWith(`${folder}/`) ? at.slice(folder.length + 1) : undefined;
  const children = (name: string): string[] => {
    const prefix = name === "" ? "" : `${name}/`;
    return [...entries.keys()].flatMap((each) =>
      each.startsWith(prefix) ? each.slice(prefix.length).split("/", 1) : [],
    );
  };
  return {
    folder,
    names: [...entries.keys()],
    launcher: file.bytes.subarray(0, first),
    disk: {
      from(start, relative) {
        const base = inner(start);
        if (base === undefined) return disk.from(start, relative);
        const name = posix.join(base, relative);
        if (entries.has(name)) return { path: `${folder}/${name}`, kind: "file" };
        return children(name).length > 0 ? { path: `${folder}/${name}`, kind: "directory" } : disk.from(beside, name);
      },
      list(at) {
        const name = inner(at);
        if (name === undefined) return disk.list(at);
        const outer = disk.from(beside, name);
        return [...new Set([...children(name), ...(outer?.kind === "directory" ? disk.list(outer.path) : [])])].sort();
      },
      read: (at) => entries.get(inner(at) ?? "")?.() ?? disk.read(at),
      inside: (at) => disk.inside(at),
      digestOf: (at) => disk.digestOf(at),
    },
  };
}

function readEntries(file: Reader, header: number) {
  const [version, count] = [file.u32(file.need(header, 12, "its bundle")), file.u32(header + 8)];
  if (version < 1 || version > NEWEST_VERSION) throw file.damaged(`its bundle has the unknown version ${version}`);
  let at = header + 12;
  const skip = (size: number): number => {
    at += size;
    return file.need(at - size, size, "its bundle");
  };
  const text = (): string => {
    const low = file.u8(skip(1));
    const size = low < 0x80 ? low : (low & 0x7f) | (file.u8(skip(1)) << 7);
    return file.fixedString(skip(size), size);
  };
  text();
  if (version >= 2) skip(SUMMARY_SIZE);
  const entries = new Map<string, () => Uint8Array>();
  let [inflated, first] = [0, header];
  for (let left = count; left > 0; left--) {
    const [start, size, packed] = [file.u64(skip(8)), file.u64(skip(8)), version >= 6 ? file.u64(skip(8)) : 0];
    // Its kind, which its name tells too.
    skip(1);
    const name = text();
    const stored = file.bytes.subarray(file.need(start, packed || size, name), start + (packed || size));
    first = Math.min(first, start);
    if (packed > 0) inflated += size;
    if (inflated > MAX_INFLATED_BYTES) throw file.damaged("its bundle would unpack to more than 1 GiB");
    entries.set(name, () => {
      try {
        return packed > 0 ? inflateRawSync(stored, { maxOutputLength: size + 1 }) : stored;
      } catch {
        throw file.damaged(`${name} in its bundle cannot be unpacked`);
      }
    });
  }
  return { entries, first };
}
