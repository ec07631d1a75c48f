/**
 * The ways in which the linker joins Go functions by symbol: cgo's `//export`, assembly and `//go:linkname`.
 * Each is a blind spot that reaches just the symbols that are named. C is not read, so it may call any `//export`.
 */
import { basename, join } from "node:path";
import type { Site } from "../../calls/graph.ts";
import { Steps } from "../../calls/steps.ts";
import { isStandard, type Package, type SourceFile } from "../read/program.ts";
import { type GoRoutine, plainName, type Unit } from "../read/unit.ts";
import { linesOf } from "../tokens.ts";
import type { Live } from "./live.ts";

const LINKNAME = /^[ \t]*\/\/go:linkname(?:std)?[ \t]+(\S+)[ \t]+(\S+)/gm;
const EXPORT = /^[ \t]*\/\/(?:export|go:wasmexport)[ \t]+(\S+)/gm;
const ASSEMBLY_SYMBOL = /(TEXT\s+)?([\p{L}\p{N}_∕·]*)·([\p{L}\p{N}_]*)(\s*##)?/gu;

export class Symbols {
  private readonly assembled = new Set<Package>();
  /** What a function without a body turns out to be. */
  private readonly bodies = new Map<GoRoutine, () => void>();
  private byPath: { size: number; packages: Map<string, Package[]> } | undefined;

  constructor(private readonly live: Live) {}

  loaded(file: SourceFile, unit: Unit): void {
    const { text, imports } = file.header;
    const { graph } = this.live;
    const lineOf = linesOf(text).lineAt;
    const at = (line: number): Site => ({ routine: unit.module.top, line });
    const functions = unit.declarations.filter((each) => each.kind === "function");
    const cgo = imports.find(({ path }) => path === "C");
    if (cgo || text.includes("//go:wasmexport")) {
      const site = at(cgo?.line ?? 1);
      const lines = Array.from(text.matchAll(EXPORT), ({ index }) => lineOf(index));
      graph.blind({ code: "cgo", site, what: "links foreign code, which may call what is exported to it" }, () => {
        for (const line of lines) {
          const next = functions.find(({ routine }) => routine.line > line);
          if (next) this.live.dispatch.escape(this.live.useUnseen(next, Steps.call, site), site);
        }
      });
    }
    if (text.includes("//go:linkname"))
      for (const { 1: local = "", 2: target = "", index } of text.matchAll(LINKNAME))
        this.linkname(file.package, local, target, at(lineOf(index)));
    if (!this.assembled.has(file.package)) this.assembly(file.package, at(1));
  }

  /** A function without a body has become live. */
  called(routine: GoRoutine): void {
    this.bodies.get(routine)?.();
  }

  private linkname(owner: Package, local: string, target: string, site: Site): void {
    const { graph, bodies } = this.live;
    const cut = target.indexOf(".", target.lastIndexOf("/"));
    const [path, name] = [target.slice(0, Math.max(0, cut)).replaceAll("%2e", "."), target.slice(cut + 1)];
    const joined = (from: Site): void => {
      graph.blind({ code: "linkname", site: from, what: `joins ${local} and ${target} with //go:linkname` }, () => {
        this.use([owner], local, from);
        this.use(this.packagesAt(path), name, from);
      });
    };
    for (const each of bodies.members.resolver.names.scopeOf(owner).declarations.get(local) ?? []) {
      const isOutside = path === "" || isStandard(path);
      const isUnset = each.kind === "value" && each.variable?.owner.body.op === "primitive";
      if (isUnset && isOutside) continue;
      if (each.kind !== "function" || !each.routine.isExternal) joined(site);
      else if (!isOutside) {
        const [{ routine }, earlier] = [each, this.bodies.get(each.routine)];
        const action = (): void => {
          earlier?.();
          joined({ routine, line: routine.line });
        };
        if (graph.strengthOf(routine) === undefined) this.bodies.set(routine, action);
        else action();
      }
    }
  }

  private assembly(owner: Package, site: Site): void {
    this.assembled.add(owner);
    const { tree } = this.live.program.workspace;
    const names = [...tree.names(owner.folder)].sort();
    const first = names.find((name) => /\.(s|S|sx)$/.test(name));
    if (!first) return;
    this.live.graph.blind(
      {
        code: "assembly",
        site,
        what: `is built with assembly, such as ${basename(first)}, which may call what it names`,
      },
      () => {
        for (const file of names.filter((name) => /\.(s|S|sx|h)$/.test(name))) {
          const text = tree.text(join(owner.folder, file)) ?? "·";
          for (const { 1: defines, 2: path = "", 3: name = "", 4: pasted } of text.matchAll(ASSEMBLY_SYMBOL)) {
            const packages = path === "" ? [owner] : this.packagesAt(path.replaceAll("∕", "/").replaceAll("·", "."));
            const isBuilt =
              name === "" ||
              pasted !== undefined ||
              new RegExp(`#define\\s+\\w+\\([^)]*\\b${name}\\b`).test(text.includes("#define") ? text : "");
            if (!defines) this.use(packages, isBuilt ? undefined : name, site);
          }
        }
      },
    );
  }

  /** `symbol` is a declaration's name, `T.M` or `(*T).M`, perhaps with a closure's suffix. Undefined stands for any. */
  private use(packages: readonly Package[], symbol: string | undefined, site: Site): void {
    const { live } = this;
    const { resolver } = live.bodies.members;
    const [first, second] = symbol === undefined ? [] : plainName(symbol).split(".");
    for (const each of packages) {
      const { declarations, methods } = resolver.names.scopeOf(each);
      const named = first === undefined ? [...declarations.values()].flat() : (declarations.get(first) ?? []);
      for (const one of named) live.dispatch.escape(live.useUnseen(one, Steps.call, site), site);
      for (const [key, routines] of methods.get(first ?? "") ?? []) {
        for (const routine of key.split(" ")[0] === second ? routines : []) {
          live.enter(routine, Steps.call, site);
          live.dispatch.escape(resolver.signatureOf(routine), site);
        }
      }
    }
  }

  private packagesAt(path: string): Package[] {
    const { linked } = this.live.program;
    if (this.byPath?.size !== linked.size)
      this.byPath = {
        size: linked.size,
        packages: Map.groupBy(linked, (each) => (each.name === "main" ? "main" : each.path)),
      };
    return this.byPath.packages.get(path) ?? [];
  }
}
