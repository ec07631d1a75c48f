/**
 * Packed and self-modifying programs. Code that is not in the files could call anything, so one sign of it puts the
 * whole process behind a blind spot. The signs are of structure and behaviour; no packer is known by name.
 *
 * Not seen: memory that a system library maps for code that it generates, as a regular-expression compiler does, and
 * new memory whose protection is computed, unless the file is mostly opaque. Those, and code that is written to an
 * executable stack, are left to an assumption.
 */
import { NONE } from "../../graph/solver.ts";
import { hex } from "../../reader.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import { RangeKind } from "../layout/code-map.ts";
import type { Range } from "../sorted.ts";
import { keepEverything } from "./bounds.ts";
import type { ReferenceGraph } from "./graph.ts";
import type { Image } from "./image.ts";
import { opaqueBytes } from "./opaque.ts";
import { isOwn, type Request } from "./protection.ts";

const PAGE = 4096;
/** Often compressed. */
const DEBUG_SECTION = /^(\.|__)z?debug_/;
const MEMORY_FILE = /\/proc\/(self|thread-self|%l*[dius])(\/task\/%l*[dius])?\/mem$/;
const MEMORY_FILE_END = "/mem\0";
const LONGEST_MEMORY_FILE = 32;

/** Adds the blind spot, once the search has ended. If there is one, the search must go on. */
export function markHiddenCode(graph: ReferenceGraph, requests: readonly Request[]): void {
  for (const image of graph.images) {
    const made = requests.filter((request) => request.image === image);
    const reason = isOwn(graph, image) ? inOwnObject(image, made) : inSystemLibrary(image, made);
    if (!reason) continue;
    graph.hiddenCode = reason;
    const load = graph.special({ kind: "load", image });
    graph.blindSpot(load, reason, (spot) => graph.eachImage((each) => keepEverything(graph, each, spot)));
    return;
  }
}

function isSign({ means, executable }: Request): boolean {
  return means === "change" || means === "write" || executable === true;
}

function inOwnObject(image: Image, requests: readonly Request[]): Reason | undefined {
  const request = requests.find(isSign);
  return packing(image, requests) ?? layout(image) ?? (request ? describe(request) : memoryFile(image));
}

/** These compute protections for their stacks and heaps, so only a plain request counts. */
function inSystemLibrary(image: Image, requests: readonly Request[]): Reason | undefined {
  const request = requests.find(({ means, executable }) => means === "change" && executable);
  return layout(image) ?? (request && describe(request));
}

const writable = (message: string): Reason => ({ code: "writable-code", message });

function layout({ file, name }: Image): Reason | undefined {
  const isOpen = file.loads.some((load) => load.executable && load.writable);
  return isOpen ? writable(`${name} has code that it can rewrite`) : undefined;
}

function describe({ image, site, means, executable }: Request): Reason {
  const what =
    means === "write"
      ? "writes code into memory"
      : executable
        ? "makes memory executable"
        : "changes the protection of memory to one that it computes";
  return writable(`${image.name} ${what}${site === NONE ? "" : ` at ${hex(site)}`}`);
}

/** Through that file, a process can write to its code whatever the protection. */
function memoryFile({ file, name }: Image): Reason | undefined {
  if (file.format !== "elf") return undefined;
  const parts = file.sections.filter(({ mapped, executable }) => mapped && !executable);
  for (const { start, end, offset } of parts.length > 0 ? parts : file.loads) {
    const bytes = file.bytes.subarray(offset, offset + end - start);
    for (let at = bytes.indexOf(MEMORY_FILE_END); at >= 0; at = bytes.indexOf(MEMORY_FILE_END, at + 1)) {
      const text = bytes.toString("latin1", Math.max(0, at - LONGEST_MEMORY_FILE), at + MEMORY_FILE_END.length - 1);
      const path = MEMORY_FILE.exec(text)?.[0];
      if (path) return writable(`${name} may write to its code through ${path}`);
    }
  }
  return undefined;
}

/** Room for code that the file lacks; a bare stub; or little code, much that is opaque, and a means to run it. */
function packing(image: Image, requests: readonly Request[]): Reason | undefined {
  const { file, code, name, loaded } = image;
  const packed = (sign: string): Reason => ({ code: "packed-code", message: `${name} is packed: ${sign}` });
  if (file.loads.some(({ executable, end, memoryEnd }) => executable && memoryEnd - end >= PAGE))
    return packed("it reserves executable memory that its file does not fill");

  const isStub = loaded.linkable.isProgram && file.sections.length === 0 && !code.kinds.includes(RangeKind.declared);
  if (isStub && requests.some(isSign)) return packed("it describes none of its code, and makes memory executable");

  const isUndeclared = (address: number): boolean => code.kinds[code.rangeAt(address)] !== RangeKind.declared;
  const hasMeans = requests.some(({ means, site }) => means !== "number" || isUndeclared(site));
  if (!isStub && !hasMeans && !layout(image)) return undefined;
  const opaqueIn = (offset: number, { start, end }: Range): number =>
    opaqueBytes(file.bytes.subarray(offset, offset + end - start));
  let opaque = opaqueBytes(file.bytes);
  for (const section of file.sections)
    if (DEBUG_SECTION.test(section.name)) opaque -= opaqueIn(section.offset, section);
  let plainCode = 0;
  for (const region of code.regions) {
    const load = file.loadAt(region.start);
    if (load) plainCode += region.end - region.start - opaqueIn(region.start - load.start + load.offset, region);
  }
  if (opaque <= plainCode * 2 || opaque < file.bytes.length / 4) return undefined;
  return packed(`${Math.round((opaque / file.bytes.length) * 100)}% of it is opaque, and it has the means to run that`);
}
