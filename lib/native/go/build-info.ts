/** What the Go toolchain records of a build: its version, the modules and the settings. See `debug/buildinfo`. */
import { ELF_FACTS } from "../../facts/elf.ts";
import type { ElfFile } from "../elf/file.ts";
import { readVarint } from "./memory.ts";

const MAGIC = Buffer.from("\xff Go buildinf:", "latin1");
const HEADER_SIZE = 32;
const ALIGNMENT = 16;
/** Set since Go 1.18: the strings follow the header. */
const INLINE_STRINGS = 2;
/** The module text lies between two markers of this size. */
const SENTINEL = 16;
/** The same that make the native analysis keep all of an object. */
const GO_SECTIONS = ELF_FACTS.managedRuntimes.find(({ name }) => name === "Go")?.sections ?? [];

export interface Module {
  path: string;
  /** Empty when the build does not know it. */
  version: string;
  /** What was compiled in its place. A folder has no version. */
  replacement?: { path: string; version: string };
}

export interface BuildInfo {
  /** As recorded, such as `go1.22.3 X:boringcrypto`. */
  toolchain: string;
  /** The import path of package `main`. */
  mainPackage: string;
  main: Module | undefined;
  dependencies: Module[];
  settings: Map<string, string>;
}

export function isGo(file: ElfFile): boolean {
  return file.sections.length > 0 ? GO_SECTIONS.some((name) => file.section(name)) : findHeader(file) !== undefined;
}

/** Undefined if there is none in the format of Go 1.18 and later. */
export function readBuildInfo(file: ElfFile): BuildInfo | undefined {
  const header = findHeader(file);
  if (header === undefined || (file.u8(header + 15) & INLINE_STRINGS) === 0) return undefined;
  const version = readString(file, header + HEADER_SIZE);
  const framed = readString(file, version.end);
  const info: BuildInfo = {
    toolchain: file.bytes.toString("utf8", version.start, version.end),
    mainPackage: "",
    main: undefined,
    dependencies: [],
    settings: new Map(),
  };
  if (framed.end === framed.start) return info;
  if (framed.end - framed.start <= 2 * SENTINEL || file.u8(framed.end - SENTINEL - 1) !== 0x0a) {
    throw file.damaged("its Go build information is cut short");
  }
  const lines = file.bytes.toString("utf8", framed.start + SENTINEL, framed.end - SENTINEL).split("\n");
  for (const line of lines.filter(Boolean)) {
    const [kind, path = "", recorded = ""] = line.split("\t");
    const module = { path, version: recorded === "(devel)" ? "" : recorded };
    const last = info.dependencies.at(-1) ?? info.main;
    if (kind === "path") info.mainPackage = path;
    else if (kind === "mod" && path) info.main = module;
    else if (kind === "dep" && path) info.dependencies.push(module);
    else if (kind === "=>" && last) last.replacement = module;
    else if (kind === "build") info.settings.set(path.split("=")[0]!, path.slice(path.indexOf("=") + 1));
    else if (kind !== "go" && kind !== "mod") throw file.damaged("its Go build information has an unknown line");
  }
  return info;
}

/** `go1.22rc1` is `1.22.0-rc.1`, as the Go vulnerability database writes it. Undefined for a development build. */
export function releaseOf(toolchain: string): { minor: number; version: string } | undefined {
  const [, minor, patch = "0", stage, count] = /^go1\.(\d+)(?:\.(\d+))?(?:(beta|rc)(\d+))?/.exec(toolchain) ?? [];
  if (minor === undefined) return undefined;
  return { minor: Number(minor), version: `1.${minor}.${patch}${stage ? `-${stage}.${count}` : ""}` };
}

function findHeader(file: ElfFile): number | undefined {
  const section = file.section(".go.buildinfo");
  for (const { offset, start, end } of section ? [section] : file.loads.filter((load) => load.writable)) {
    const bytes = file.bytes.subarray(offset, offset + end - start);
    for (let at = bytes.indexOf(MAGIC); at >= 0; at = bytes.indexOf(MAGIC, at + 1)) {
      if ((start + at) % ALIGNMENT === 0 && bytes[at + MAGIC.length] === 8) return offset + at;
    }
  }
  return undefined;
}

function readString(file: ElfFile, offset: number): { start: number; end: number } {
  const { value, end: start } = readVarint(file, offset);
  return { start, end: file.need(start, value, "the Go build information") + value };
}
