/**
 * What code that is not followed could reach: a library's callers, reflection, templates, plug-ins, and packages or
 * files that are missing or broken. Go lets such code name only what is exported, or what is in its own package.
 */
import { GO_FACTS } from "../../../facts/go.ts";
import type { Step } from "../../../graph/solver.ts";
import type { BlindSpot, Site } from "../../calls/graph.ts";
import { Steps } from "../../calls/steps.ts";
import { isGarbled } from "../../text.ts";
import { isWithin } from "../../tree.ts";
import type { Build, Source } from "../read/build.ts";
import type { Imported, Package, SourceFile } from "../read/program.ts";
import { isExported, type Unit } from "../read/unit.ts";
import type { Live } from "./live.ts";
import { isExportedKey, keyOf, pointee, type Type } from "./types.ts";
import type { Use } from "./uses.ts";

export class Unseen {
  /** The packages whose exports unseen code may use. */
  private readonly exposed = new Set<Package>();
  private readonly handedOut = new Set<Type>();
  private readonly missing = new Set<string>();
  private readonly walked = new Map<Source, Package[]>();
  private templates: { run?: BlindSpot; hasFunctions?: true } = {};

  constructor(
    private readonly live: Live,
    private readonly isSemantic: boolean,
  ) {}

  /** A library's callers may use what a file exports. They get concrete values, and others in interfaces. */
  publish(unit: Unit, site: Site): void {
    const { live } = this;
    const hidden: BlindSpot = {
      code: "library-caller",
      site,
      what: "is a library, whose callers may assert an interface's value to any type",
    };
    for (const { receiver, name, routine } of unit.methods)
      if (isExported(receiver) && isExported(name)) live.enter(routine, Steps.export, undefined);
    for (const each of unit.declarations.filter(({ name }) => isExported(name)))
      this.handOut(live.useUnseen(each, Steps.export, undefined), Steps.dispatch, hidden);
  }

  dynamic({ call, what, subject, name }: Use & { kind: "dynamic" }, site: Site): void {
    const { graph, dispatch } = this.live;
    const spot = (code: string, text: string): BlindSpot => ({ code, site, what: text });
    if (call.does === "plugin") this.plugin(site);
    else if (call.does === "template-functions") {
      this.templates.hasFunctions = true;
      const { run } = this.templates;
      if (run) graph.blind(run, () => dispatch.callAnyExported(run.site));
    } else if (call.does === "template") {
      const run = spot("reflection", "runs a template, which may call the exported methods of its data");
      this.templates.run ??= run;
      const isKnown = subject !== undefined && !this.templates.hasFunctions;
      graph.blind(run, () => (isKnown ? this.handOut(subject, Steps.dispatch, run) : dispatch.callAnyExported(site)));
    } else if (name !== undefined) {
      if (isExported(name)) this.callOn(subject, site, name);
    } else {
      const text =
        call.does === "service"
          ? "registers a service, whose exported methods are called by name"
          : `finds methods with ${what}`;
      graph.blind(spot("reflection", text), () => this.callOn(subject, site));
    }
  }

  /** A plug-in may import any package, its program's own included. */
  plugin(site: Site): void {
    const { graph, program } = this.live;
    graph.blind({ code: "plugin", site, what: "opens a plug-in, which may use any package's exports" }, () => {
      for (const build of program.builds.values()) this.exposeAll(build, build.sources(), () => true, site);
    });
  }

  /** Unless the usual build imports it, it is missing because the target was not installed for the builds that do. */
  missingPackage({ path, missing }: Imported, site: Site, isUsual: boolean): void {
    const { graph, dispatch, program } = this.live;
    if (missing.length === 0 || this.missing.has(`${path} ${missing[0]?.folder}`)) return;
    this.missing.add(`${path} ${missing[0]?.folder}`);
    const mayImport = (other: Package): boolean => {
      const internal = /^(.*)(?:^|\/)internal(?:\/|$)/.exec(other.path)?.[1];
      const isCycle = other.files.some(
        (file) => file.inclusion === "always" && file.header.imports.some((each) => each.path === path),
      );
      return !isCycle && (!internal || isWithin(internal, path));
    };
    graph.blind(
      { code: "missing-dependency", site, what: `imports ${path}, which is not installed or cannot be read` },
      () => {
        dispatch.callAnyExported(site);
        for (const build of isUsual ? missing : []) {
          // It may be meant for a module of the target that this build does not name.
          for (const other of program.builds.values()) {
            const holders =
              other === build ? [] : other.owners(path).filter((each) => each.kind === "main" && each.path !== "");
            this.exposeAll(other, holders, (each) => each.path === path, site);
          }
          const [owner] = build.owners(path).filter((each) => each.path !== "");
          const required = owner && owner.kind !== "main" ? build.requiredBy(owner) : undefined;
          const isAllowed = (source: Source): boolean =>
            source.kind !== "main" ||
            source.path === "" ||
            owner?.kind === "main" ||
            required?.has(source.path) === true;
          const isRequired = (other: Package): boolean =>
            !required || build.owners(other.path).some((each) => required.has(each.path));
          const sources = [...build.sources(), ...build.trees].filter(isAllowed);
          const likely = sources.filter((each) => !required || each.path === "" || required.has(each.path));
          this.exposeAll(build, likely, (other) => mayImport(other) && isRequired(other), site);
        }
      },
    );
  }

  /** A file that does not parse can use only what its text names. One that cannot be read may use anything. */
  broken(file: SourceFile, fault: string, site: Site): void {
    const { graph, program, dispatch } = this.live;
    const { header, package: owner } = file;
    const isReadable = file.isReadable && !isGarbled(header.text);
    graph.blind({ code: "unparsed-file", site, what: fault }, () => {
      const words = new Set(header.text.match(/[\p{L}\p{N}_]+/gu));
      const isNamed = (name: string): boolean => !isReadable || words.has(name);
      const imported = new Set<Package>();
      for (const build of owner.builds) {
        if (!isReadable) this.exposeAll(build, build.sources(), () => true, site);
        for (const { 1: path = "" } of header.text.matchAll(/["`]([\w.~-][\w.~/-]*)(?=["`])/g)) {
          dispatch.linkStandard(path);
          for (const each of program.find(path, build, owner.folder) ?? []) {
            program.link(each, build);
            this.live.load(each, site);
            imported.add(each);
          }
        }
      }
      if (/["`]plugin["`]/.test(header.text)) this.plugin(site);
      if (!this.isSemantic) return;
      for (const each of [owner, ...imported]) {
        for (const unit of program.unitsOf(each)) {
          const named = unit.declarations.filter(({ name }) => isNamed(name) && (each === owner || isExported(name)));
          for (const declaration of named) dispatch.escape(this.live.useUnseen(declaration, Steps.call, site), site);
          if (each === owner)
            for (const { name } of unit.methods) if (isNamed(name)) dispatch.ask(keyOf(name, unit), undefined, site);
        }
      }
      for (const word of words) if (isExported(word)) dispatch.ask(word, undefined, site);
      const findsByName = GO_FACTS.dynamic.some(({ does, names }) => does !== "plugin" && names.some(isNamed));
      if (findsByName) dispatch.callAnyExported(site);
    });
  }

  private exposeAll(
    build: Build,
    sources: readonly Source[],
    mayImport: (other: Package) => boolean,
    site: Site,
  ): void {
    const { program, dispatch } = this.live;
    dispatch.callAnyExported(site);
    for (const source of sources) {
      const packages = this.walked.getOrInsertComputed(source, () =>
        program.foldersOf(source).flatMap((folder) => program.packagesIn(folder, source)),
      );
      const fresh = packages.filter((each) => !this.exposed.has(each) && each.name !== "main");
      this.walked.set(source, fresh);
      for (const each of fresh.filter(mayImport)) {
        this.exposed.add(each);
        program.link(each, build);
        this.live.load(each, site);
        const declarations = this.isSemantic ? program.unitsOf(each).flatMap((unit) => unit.declarations) : [];
        for (const one of declarations)
          if (isExported(one.name)) dispatch.escape(this.live.useUnseen(one, Steps.call, site), site);
      }
    }
  }

  /** Calls an exported method, or all of them, of one type if that is concrete, and else of any. */
  private callOn(subject: Type | undefined, site: Site, name?: string): void {
    const { dispatch } = this.live;
    const type = subject && pointee(subject);
    const { kind } = type ? dispatch.members.resolver.underlying(type) : { kind: "unknown" };
    if (!type || kind === "interface" || kind === "unknown" || kind === "foreign") {
      if (name === undefined) dispatch.callAnyExported(site);
      else dispatch.ask(name, undefined, site);
      return;
    }
    for (const key of dispatch.members.methodKeysOf(type).keys)
      if (isExportedKey(key) && (name ?? key) === key) dispatch.invoke(type, key, Steps.dispatch, site, true);
  }

  /**
   * Unseen code gets a value, and so all that exported fields and methods lead to. Behind `spot`, an interface may hold
   * anything.
   */
  private handOut(first: Type, step: Step, spot: BlindSpot): void {
    const { dispatch, graph } = this.live;
    const { members } = dispatch;
    const pending = [first];
    let isOpen = false;
    for (const type of pending) {
      if (this.handedOut.has(type)) continue;
      this.handedOut.add(type);
      dispatch.escape(type, spot.site);
      isOpen ||= type.kind === "interface" || type.kind === "unknown" || type.kind === "foreign";
      if (type.kind === "named") pending.push(members.resolver.definitionOf(type.declaration));
      if ("element" in type) pending.push(type.element);
      if (type.kind === "map") pending.push(type.key);
      if (type.kind === "function") pending.push(...type.parameters, ...type.results);
      if (type.kind === "struct")
        for (const [key, field] of type.members)
          if (isExportedKey(key) || type.embedded.includes(field)) pending.push(members.resolver.typeOfField(field));
      if (type.kind !== "named" && type.kind !== "interface") continue;
      for (const key of [...members.methodKeysOf(type).keys].filter(isExportedKey)) {
        dispatch.invoke(type, key, step, spot.site, true);
        pending.push(...members.select(type, key).types);
      }
    }
    if (isOpen) graph.minorBlind(spot, () => dispatch.callAnyExported(spot.site));
  }
}
