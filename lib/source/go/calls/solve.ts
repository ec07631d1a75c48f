/**
 * Solves a Go program's call graph. Loading a file runs its `init` functions, and those initialisers that call
 * something. Any other initialiser only builds data, so the functions in it count once live code uses its variable.
 */
import { GO_FACTS } from "../../../facts/go.ts";
import type { CallGraph, Site } from "../../calls/graph.ts";
import { Steps } from "../../calls/steps.ts";
import { type Node, partsOf, type Routine } from "../../ir.ts";
import type { SourceFile } from "../read/program.ts";
import type { GoRoutine, Unit } from "../read/unit.ts";
import type { Starts } from "./entries.ts";
import { Live } from "./live.ts";
import type { Bodies } from "./reader.ts";
import type { StandardLibrary } from "./standard.ts";
import { Symbols } from "./symbols.ts";
import { UNKNOWN } from "./types.ts";
import { Unseen } from "./unseen.ts";
import type { Use } from "./uses.ts";

const mayCall = (node: Node): boolean => node.op === "call" || partsOf(node).some(mayCall);

export class GoSolver {
  private readonly live: Live;
  private readonly unseen: Unseen;
  private readonly symbols: Symbols;
  private readonly isSemantic: boolean;
  /** Every path that a linked file imports. */
  private readonly imports: ReadonlySet<string>;
  private latest: Site | undefined;

  constructor(
    private readonly graph: CallGraph,
    private readonly bodies: Bodies,
    private readonly starts: Starts,
    private readonly standard: StandardLibrary,
  ) {
    const { program } = bodies.members.resolver.names;
    this.isSemantic = program.workspace.mode === "semantic";
    this.live = new Live(
      graph,
      bodies,
      starts.entries.flatMap(({ routine }) => program.fileOf(routine.module) ?? []),
    );
    this.unseen = new Unseen(this.live, this.isSemantic);
    this.symbols = new Symbols(this.live);
    this.imports = new Set(
      [...program.linked].flatMap(({ files }) => files).flatMap(({ header }) => header.imports.map(({ path }) => path)),
    );
  }

  solve(): void {
    const { graph } = this;
    const { dispatch, program } = this.live;
    for (const { kind, routine } of this.starts.entries) {
      const step = kind === "export" ? Steps.export : Steps.entry;
      if (this.isSemantic) graph.reach(routine, step);
      graph.reach(routine.module.top, step);
      this.latest ??= { routine: routine.module.top, line: 1 };
    }
    const site = this.latest as Site;
    dispatch.linkStandard("runtime");
    if (
      this.isSemantic &&
      [...program.linked].some(({ builds }) => builds.values().some(({ release }) => release > GO_FACTS.release))
    ) {
      const what = `is built with a Go newer than 1.${GO_FACTS.release}, whose library may call other methods`;
      graph.blind({ code: "newer-toolchain", site, what }, () => dispatch.callAnyExported(site));
    }
    graph.solve(
      (routine) => this.expand(routine),
      () => dispatch.settle(this.latest as Site),
    );
  }

  private expand(routine: Routine): void {
    const { program } = this.live;
    const { module, line } = routine;
    if (this.standard.owns(module)) return;
    const file = program.fileOf(module);
    if (!file) return;
    this.latest = { routine, line };
    if (file.realPath !== module.path) this.mirror(routine, file);
    if (routine === module.top) {
      this.load(file, routine);
      return;
    }
    if ((routine as GoRoutine).isExternal) this.symbols.called(routine as GoRoutine);
    for (const use of this.bodies.of(routine as GoRoutine).uses) this.apply(use, { routine, line: use.line });
  }

  /** A file that is a link is also known by its real path. */
  private mirror(routine: Routine, { realPath }: SourceFile): void {
    const { program } = this.live;
    const { top, functions } = program.unitOf(program.moduleAt(realPath)).module;
    const twin = routine === routine.module.top ? top : functions[routine.module.functions.indexOf(routine)];
    if (twin) this.graph.reach(twin, Steps.implicit, { routine, line: routine.line });
  }

  private load(file: SourceFile, top: Routine): void {
    const { live, graph } = this;
    const { program } = live;
    const at = (line: number): Site => ({ routine: top, line });
    live.opened(file);
    live.load(file.package, at(1));
    for (const { path, line } of file.header.imports) {
      const imported = program.imported(path, file.package);
      for (const each of imported.packages) live.load(each, at(line));
      if (imported.isStandard) live.dispatch.linkStandard(path === "C" ? "runtime/cgo" : path);
      if (imported.isStandard && path !== "C") graph.reach(this.standard.moduleOf(path).top, Steps.import, at(line));
      if (path === "plugin" && !this.isSemantic) this.unseen.plugin(at(line));
      this.unseen.missingPackage(imported, at(line), live.usual.has(file));
    }
    const isSuspect =
      !file.isReadable || file.header.isMalformed || file.header.imports.some(({ path }) => path === "");
    if (!this.isSemantic && !isSuspect && !file.header.hasStrayImport()) return;
    const unit = program.unitOf(top.module);
    if (top.module.fault !== undefined) this.unseen.broken(file, top.module.fault, at(1));
    if (!this.isSemantic) return;
    this.initialise(unit);
    this.symbols.loaded(file, unit);
    if (this.starts.libraries.has(file.package)) this.unseen.publish(unit, at(1));
  }

  private initialise({ declarations, module }: Unit): void {
    const routines = new Set<GoRoutine>();
    for (const each of declarations) {
      if (each.kind === "function" && each.name === "init") routines.add(each.routine);
      const owner = each.kind === "value" && !each.isConstant ? (each.variable?.owner as GoRoutine) : undefined;
      if (owner && mayCall(owner.body) && this.bodies.of(owner).hasCall) routines.add(owner);
    }
    for (const routine of routines)
      this.live.enter(routine, Steps.implicit, { routine: module.top, line: routine.line });
  }

  private apply(use: Use, site: Site): void {
    const { live } = this;
    const { dispatch } = live;
    switch (use.kind) {
      case "call":
      case "reference":
        for (const routine of use.routines) live.enter(routine, Steps[use.kind], site, use.routines.length);
        break;
      case "variable":
        live.enter(use.variable.owner, Steps.reference, site);
        if (use.isLost) dispatch.escape(this.bodies.valueOf(use.variable)?.type ?? UNKNOWN, site);
        break;
      case "escape":
        dispatch.escape(use.type, site);
        break;
      case "ask":
        dispatch.ask(use.key, use.through, site);
        break;
      case "standard": {
        const [type = "", method] = use.name.split(".");
        if (method) dispatch.askStandard(use.path, type, method, site);
        if (use.path !== "builtin")
          this.graph.reach(
            this.standard.routineOf(use.path, use.name),
            use.isCalled ? Steps.call : Steps.reference,
            site,
          );
        break;
      }
      case "dynamic":
        if (use.call.packages.some((path) => this.imports.has(path))) this.unseen.dynamic(use, site);
    }
  }
}
