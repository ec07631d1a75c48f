/**
 * Makes packages, functions and variables live. What the usual build leaves out is behind a blind spot, so that it is
 * never proven unreached, and never shown as plainly reachable either.
 */
import { basename } from "node:path";
import type { Step } from "../../../graph/solver.ts";
import type { CallGraph, Site } from "../../calls/graph.ts";
import { Steps } from "../../calls/steps.ts";
import type { Routine } from "../../ir.ts";
import type { Package, Program, SourceFile } from "../read/program.ts";
import type { Declaration, GoRoutine } from "../read/unit.ts";
import { Dispatch } from "./dispatch.ts";
import type { Bodies } from "./reader.ts";
import { BASIC, type Type, UNKNOWN } from "./types.ts";

export class Live {
  readonly dispatch: Dispatch;
  readonly program: Program;
  private readonly loaded = new Set<Package>();
  /** The files that the usual build links. */
  readonly usual = new Set<SourceFile>();
  /** Those, and the others that have been loaded. */
  private readonly open: Set<SourceFile>;
  private readonly waiting = new Map<SourceFile, (() => void)[]>();

  constructor(
    readonly graph: CallGraph,
    readonly bodies: Bodies,
    starts: readonly SourceFile[],
  ) {
    this.program = bodies.members.resolver.names.program;
    this.dispatch = new Dispatch(bodies.members, {
      enter: (routine, step, site) => this.enter(routine, step, site),
      later: (site, action) => graph.later(site, action),
    });
    const seen = new Set<Package>();
    for (const file of starts) this.usual.add(file);
    for (const { header, package: owner } of this.usual) {
      for (const each of [
        owner,
        ...header.imports.flatMap(({ path }) => this.program.imported(path, owner).packages),
      ]) {
        if (!seen.has(each)) for (const file of each.files) if (file.inclusion !== "other") this.usual.add(file);
        seen.add(each);
      }
    }
    this.open = new Set(this.usual);
  }

  topOf({ header }: SourceFile): Routine {
    return this.program.moduleAt(header.path).top;
  }

  load(owner: Package, site: Site): void {
    if (this.loaded.has(owner)) return;
    this.loaded.add(owner);
    const others = owner.files.filter((file) => file.inclusion === "other" && !this.open.has(file));
    for (const file of owner.files) if (!others.includes(file)) this.graph.reach(this.topOf(file), Steps.import, site);
    const [first] = others;
    if (!first) return;
    const files = basename(first.header.path) + (others.length > 1 ? ` and ${others.length - 1} more` : "");
    const what = `loads ${owner.path}, where other platforms or tags add ${files}; name the build with --tags`;
    this.graph.minorBlind({ code: "build-constraint", site, what }, () => {
      for (const file of others) this.graph.reach(this.topOf(file), Steps.import, site);
    });
  }

  /** A file has been loaded, so what is in it may run. */
  opened(file: SourceFile): void {
    this.open.add(file);
    for (const action of this.waiting.get(file) ?? []) action();
    this.waiting.delete(file);
  }

  enter(routine: Routine, step: Step, site: Site | undefined, targets = 1): void {
    const file = this.program.fileOf(routine.module);
    if (file && !this.open.has(file))
      this.waiting.getOrInsert(file, []).push(() => this.enter(routine, step, site, targets));
    else this.graph.reach(routine, step, site, targets > 1 ? { targets } : undefined);
  }

  /** Unseen code uses a declaration. Gives the type that it gets. */
  useUnseen(declaration: Declaration, step: Step, site: Site | undefined): Type {
    const { resolver } = this.bodies.members;
    if (declaration.kind === "type") return resolver.declaredType([declaration]);
    if (declaration.kind === "function") {
      this.enter(declaration.routine, step, site);
      return resolver.signatureOf(declaration.routine);
    }
    if (!declaration.variable) return BASIC;
    if (!declaration.isConstant) this.enter(declaration.variable.owner as GoRoutine, step, site);
    return this.bodies.valueOf(declaration.variable)?.type ?? UNKNOWN;
  }
}
