/**
 * What the kernel executes in order to start a program: its ELF interpreter, or the chain of its `#!` lines.
 * Knows 64-bit little-endian ELF, and `env NAME`. Blind to `binfmt_misc`, and to whatever the program starts later.
 */
import { closeSync, openSync, readSync } from "node:fs";
import { basename } from "node:path";
import { findProgram, inspect, realPath } from "../paths.ts";

/** How much of a `#!` line the kernel reads. It also holds an ELF header. */
const HEAD_BYTES = 256;
const ELF_64_LITTLE_ENDIAN = "\x7fELF\x02\x01";
const PROGRAM_HEADER_BYTES = 56;
const PT_INTERP = 3;
const PATH_MAX = 4096;

type ReadAt = (position: number, length: number) => Buffer;

function elfInterpreter(head: Buffer, readAt: ReadAt): string[] {
  const table = readAt(Number(head.readBigUInt64LE(0x20)), head.readUInt16LE(0x38) * PROGRAM_HEADER_BYTES);
  for (let entry = 0; entry < table.length; entry += PROGRAM_HEADER_BYTES) {
    if (table.readUInt32LE(entry) !== PT_INTERP) continue;
    const text = readAt(Number(table.readBigUInt64LE(entry + 8)), PATH_MAX);
    return [text.toString("utf8", 0, text.indexOf(0))];
  }
  return [];
}

function scriptInterpreters(head: Buffer): string[] {
  const [line = ""] = head.toString("utf8", 2).split("\n");
  const [interpreter = "", ...words] = line.trim().split(/[ \t]+/);
  const name = basename(interpreter) === "env" ? words.find((word) => !/^-|=/.test(word)) : undefined;
  const found = name && findProgram(name, process.env.PATH);
  return found ? [interpreter, found] : [interpreter];
}

function namedBy(program: string): string[] {
  let descriptor: number | undefined;
  try {
    const file = openSync(program, "r");
    descriptor = file;
    const readAt: ReadAt = (position, length) => {
      const bytes = Buffer.alloc(length);
      return bytes.subarray(0, readSync(file, bytes, 0, length, position));
    };
    const head = readAt(0, HEAD_BYTES);
    const magic = head.toString("latin1", 0, ELF_64_LITTLE_ENDIAN.length);
    if (magic === ELF_64_LITTLE_ENDIAN) return elfInterpreter(head, readAt);
    return magic.startsWith("#!") ? scriptInterpreters(head) : [];
  } catch {
    return []; // An unreadable or damaged program fails when it is started, with the kernel's own reason.
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

function isExecutableFile(path: string): boolean {
  const stats = inspect(path);
  return stats?.isFile() === true && (stats.mode & 0o111) !== 0;
}

/** Executable files only: a program must not win a folder or a data file by naming it as its interpreter. */
export function withInterpreters(programs: readonly string[]): string[] {
  const chain = new Set(programs);
  for (const program of chain) {
    if (!isExecutableFile(program)) continue;
    const interpreters = namedBy(program).map((path) => realPath(path));
    for (const interpreter of interpreters.filter(isExecutableFile)) chain.add(interpreter);
  }
  return [...chain];
}
