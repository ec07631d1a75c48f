/**
 * What live code asks of the system that could let it run bytes which are not in the files as code. Rewritten code must
 * be made executable again, so a request for executable memory covers both that and unpacking.
 *
 * Imports are watched in every object. Raw system calls are looked for only in the program's own objects, and a
 * function that makes one with a protection that it was given is watched as the import would be.
 */
import { PROTECTION_FACTS, type Protector } from "../../facts/protection.ts";
import { NONE } from "../../graph/solver.ts";
import { RangeKind } from "../layout/code-map.ts";
import { addressIn, argumentsAt } from "./arguments.ts";
import type { ReferenceGraph } from "./graph.ts";
import type { Image } from "./image.ts";
import { Steps } from "./steps.ts";
import { REFERENCE_WORDS } from "./sweep.ts";
import { systemCallsIn } from "./system-calls.ts";

const { flags, functions, systemCalls, runtimeSections, runtimeTexts } = PROTECTION_FACTS;
const ANY_SYSTEM_CALL = functions.get("syscall")!;
/** A longer function does more than pass a number on to the kernel. */
const LONGEST_WRAPPER = 192;
/** How many calls lie between the C runtime's messages and its requests. */
const RUNTIME_DEPTH = 3;

export interface Request {
  image: Image;
  /** The live node that makes it, and where, if that is known. */
  node: number;
  site: number;
  means: Protector["means"];
  /** Undefined where the protection is computed. */
  executable: boolean | undefined;
}

interface RawCall {
  image: Image;
  node: number;
  site: number;
  fact: Protector;
}

/** Whether it is part of the program. The C library and its loader are not, even as the target. */
export function isOwn({ process }: ReferenceGraph, { loaded, name }: Image): boolean {
  return loaded.isPrivate && !process.isSystemLibrary(name);
}

export class Protection {
  private readonly rawCalls: RawCall[] = [];

  /** Must be made before the search, which then notes each use. */
  constructor(private readonly graph: ReferenceGraph) {
    graph.eachImage((image) => {
      if (isOwn(graph, image)) this.watchRawCalls(image);
    });
  }

  /** Those of the search so far, without the C runtime's own. */
  requests(): Request[] {
    const { specials, solver } = this.graph;
    const requests: Request[] = [];
    const called = new Set<number>();
    for (const special of specials.values()) {
      if (special.kind === "protect") {
        const { image, fact, from, site, isCall, watched } = special;
        called.add(watched);
        requests.push(...requestAt({ image, node: from, site, fact }, isCall));
      } else if (special.kind === "start" && special.caller && special.fact.takes === "number") {
        // In an image, `syscall` is watched for the programs that it starts.
        const { caller: image, site = NONE } = special;
        const node = image.firstRange + image.code.rangeAt(site);
        if (site !== NONE) requests.push(...requestAt({ image, node, site, fact: ANY_SYSTEM_CALL }, true));
      } else if (special.kind === "loading" && special.fact.does === "lookup" && special.site !== undefined) {
        const { image, fact, site } = special;
        const name = addressIn(image, argumentsAt(image, site)[fact.nameArgument]);
        const means = name === undefined ? undefined : functions.get(image.file.constantString(name) ?? "")?.means;
        const node = image.firstRange + image.code.rangeAt(site);
        if (means) requests.push({ image, node, site, means, executable: undefined });
      }
    }
    for (const call of this.rawCalls) {
      const isWrapper = called.has(call.node) && call.image.watched.get(call.node) === call.fact;
      if (solver.strengthOf(call.node) !== undefined && !isWrapper) requests.push(...requestAt(call, true, true));
    }
    return requests.filter(({ image, node, executable }) => executable !== false && !this.isRuntime(image, node));
  }

  private watchRawCalls(image: Image): void {
    const { code, file, sweeper } = image;
    for (const { site, number, candidates } of systemCallsIn(file, code.regions)) {
      const range = code.rangeAt(site);
      if (range < 0) continue;
      const isShort = code.ends[range]! - code.starts[range]! <= LONGEST_WRAPPER;
      const isOpen = isShort || code.kinds[range] === RangeKind.gap;
      const likely = candidates.map((each) => systemCall(image, each)).find((each) => each?.means === "change");
      const fact = number === undefined ? (likely ?? (isOpen && ANY_SYSTEM_CALL)) : systemCall(image, number);
      if (!fact || !sweeper.mayStartInstruction(range, site)) continue;
      const call = { image, node: image.firstRange + range, site, fact };
      this.rawCalls.push(call);
      const isPassedOn = fact === ANY_SYSTEM_CALL || requestAt(call, true, true)[0]?.executable === undefined;
      if (isPassedOn && !image.watched.has(call.node)) image.addWatch(call.node, code.starts[range]!, fact);
    }
  }

  /** Whether the function uses the C runtime's messages or tables, or was reached by calls from such a one. */
  private isRuntime(image: Image, node: number, depth = RUNTIME_DEPTH): boolean {
    const { code, file, sweeper, firstRange, firstSlot } = image;
    if (node < firstRange || node >= firstSlot) return false;
    if (image.loaderRoutines.has(node)) return true;
    const tables = file.sections.filter(({ name, executable }) => !executable && runtimeSections.includes(name));
    const { references } = sweeper.sweep(node - firstRange);
    for (let at = 0; at < references.length; at += REFERENCE_WORDS) {
      const target = references[at + 2]!;
      if (tables.some(({ start }) => start === target)) return true;
      const load = code.holds(target) ? undefined : file.loadAt(target);
      if (!load) continue;
      const offset = target - load.start + load.offset;
      if (runtimeTexts.some((text) => file.bytes.toString("latin1", offset, offset + text.length) === text))
        return true;
    }
    const { from, step } = this.graph.solver.cameFrom(node);
    return depth > 0 && (step === Steps.call || step === Steps.jump) && this.isRuntime(image, from, depth - 1);
  }
}

function systemCall({ file }: Image, number: number): Protector | undefined {
  return functions.get(systemCalls.get(`${file.format} ${file.architecture}`)?.get(`${number}`) ?? "");
}

/** Where the function's address is only loaded, the arguments so far may show a request but cannot rule one out. */
function requestAt({ image, node, site, fact }: RawCall, isCall: boolean, isRaw = false): Request[] {
  // A 32-bit x86 system call takes its arguments in registers that no function call uses.
  const isKnown = site !== NONE && image.code.rangeAt(site) >= 0 && !(isRaw && image.file.architecture === "x86");
  const numbers = (isKnown ? argumentsAt(image, site) : []).map((each) =>
    each?.kind === "number" ? each.value : undefined,
  );
  const isNumbered = fact.means === "number";
  const number = isNumbered && !isRaw ? numbers.shift() : undefined;
  const meant = number === undefined ? fact : systemCall(image, number);
  if (!meant) return [];
  const protection = meant.means === "change" || meant.means === "map" ? numbers[meant.argument] : undefined;
  const asked = protection === undefined ? undefined : (protection & flags.get(meant.flags)!) !== 0;
  return [{ image, node, site, means: meant.means, executable: asked || isCall ? asked : undefined }];
}
