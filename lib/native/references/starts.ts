/**
 * The places where live code may start another program: uses of the C library's functions for that, and system calls
 * made without it. A name is constant if it is read-only text whose address is loaded just before the call.
 */
import { PROGRAM_FACTS, type Starter } from "../../facts/programs.ts";
import { NONE } from "../../graph/solver.ts";
import { SymbolName } from "../elf/exports.ts";
import { ElfProcess, isElf } from "../loader/elf-process.ts";
import type { Definition, Loaded } from "../loader/process.ts";
import { addressIn, argumentsAt } from "./arguments.ts";
import type { ReferenceGraph } from "./graph.ts";
import type { Image } from "./image.ts";
import { Steps } from "./steps.ts";

/** execve and execveat. */
const SYSTEM_CALLS = [59, 322];
const SYSCALL = Buffer.from([0x0f, 0x05]);
/** Go makes its system calls through one function, and its linker keeps these only if something may call them. */
const GO_STARTERS = ["syscall.forkExec\0", "syscall.Exec\0", "syscall.forkAndExecInChild\0"];
const EXECVE = SymbolName.of("execve");

export interface StartSite {
  /** The node whose witness leads to it. */
  node: number;
  /** Whose code it is. Undefined for code that was not analysed. */
  object: Loaded | undefined;
  /** A program's name and its leading arguments, with undefined for one that is computed. */
  words: (string | undefined)[];
  /** Whether more arguments may follow. */
  isOpen: boolean;
  searchesPath: boolean;
}

/** Notes that code which was not analysed, or a look-up by name, gets hold of a function that starts programs. */
export function noteStarter(graph: ReferenceGraph, from: number, { object, symbol }: Definition): void {
  const fact = PROGRAM_FACTS.starters.get(object.linkable.symbols.table.name(symbol));
  // Nearly every plug-in that imports `syscall` wants a futex or random bytes.
  if (!fact || fact.takes === "number") return;
  graph.solver.edge(from, graph.special({ kind: "start", caller: undefined, fact, site: undefined }), Steps.link, NONE);
}

export function startSites(graph: ReferenceGraph): StartSite[] {
  const computed = { words: [undefined], isOpen: true, searchesPath: false };
  const calls = [...graph.specials].flatMap(([node, special]) => {
    if (special.kind !== "start" || graph.solver.strengthOf(node) === undefined) return [];
    const { caller, fact, site } = special;
    const command = caller && site !== undefined ? commandAt(caller, fact, site) : computed;
    return command ? { node, object: caller?.loaded, ...command } : [];
  });
  const direct = graph.images.flatMap((image) => {
    const node = directStart(graph, image);
    return node === undefined ? [] : { node, object: image.loaded, ...computed };
  });
  return [...calls, ...direct];
}

/** Undefined for a call that starts nothing. */
function commandAt(image: Image, fact: Starter, site: number): Omit<StartSite, "node" | "object"> | undefined {
  const known = argumentsAt(image, site).slice(fact.argument);
  const texts = known.map((argument) => {
    const address = addressIn(image, argument);
    return address === undefined ? undefined : image.file.constantString(address);
  });
  const { takes, searches: searchesPath } = fact;
  if (takes === "number" && known[0]?.kind === "number" && !SYSTEM_CALLS.includes(known[0].value)) return undefined;
  if (takes === "command") return { words: ["/bin/sh", "-c", texts[0]], isOpen: false, searchesPath };
  if (takes !== "list") return { words: [takes === "file" ? texts[0] : undefined], isOpen: true, searchesPath };
  // The list begins with the program's name for itself, and ends with a null pointer.
  const end = known.findIndex((argument) => argument?.kind === "number" && argument.value === 0);
  const rest = texts.slice(2, end < 0 ? undefined : end);
  const computed = rest.indexOf(undefined);
  const words = [texts[0], ...(computed < 0 ? rest : rest.slice(0, computed))];
  return { words, isOpen: end < 0 || computed >= 0, searchesPath };
}

/** A live range that makes a system call and loads the number of one that starts a program. */
function directStart(graph: ReferenceGraph, image: Image): number | undefined {
  const { file, code, loaded, sweeper } = image;
  const { process } = graph;
  if (!isElf(loaded) || !(process instanceof ElfProcess)) return undefined;
  const { dynamic, symbols } = loaded.elf;
  // The C library's own are behind its exports, and the loader's serves only when it is run as a command.
  if (!dynamic.isProgram && (symbols.definitions(EXECVE).length > 0 || process.isLoader(loaded))) return undefined;
  const isLive = (range: number): boolean =>
    range >= 0 && graph.solver.strengthOf(image.firstRange + range) !== undefined;
  const isGo = file.section(".gopclntab") ?? file.section(".go.buildinfo") ?? file.sections.length === 0;
  if (isGo && GO_STARTERS.some((name) => file.bytes.includes(name))) return graph.special({ kind: "load", image });

  const seen = new Set<number>();
  for (const { start, end, offset } of file.loads.filter((load) => load.executable)) {
    const bytes = file.bytes.subarray(offset, offset + end - start);
    for (let at = bytes.indexOf(SYSCALL); at >= 0; at = bytes.indexOf(SYSCALL, at + 1)) {
      const range = code.rangeAt(start + at);
      if (!isLive(range) || seen.has(range) || !sweeper.mayStartInstruction(range, start + at)) continue;
      seen.add(range);
      if (loadsStartNumber(bytes.subarray(code.starts[range]! - start, code.ends[range]! - start)))
        return image.firstRange + range;
    }
  }
  return undefined;
}

/** `mov REGISTER, NUMBER` in either encoding, or `push NUMBER`. */
function loadsStartNumber(bytes: Buffer): boolean {
  for (let at = 0; at + 5 <= bytes.length; at++) {
    const isMove = (bytes[at]! & 0xf8) === 0xb8 || (bytes[at - 1] === 0xc7 && (bytes[at]! & 0xf8) === 0xc0);
    if (isMove && SYSTEM_CALLS.includes(bytes.readUInt32LE(at + 1))) return true;
    if (bytes[at] === 0x6a && bytes[at + 1] === SYSTEM_CALLS[0] && bytes[at + 2] === 0x58) return true;
  }
  return false;
}
