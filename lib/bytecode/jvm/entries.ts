/**
 * Where a program starts: declared entries, else the manifest's main class, else each `main` among loose classes.
 * A web archive starts at what a server may create. Anything else is a library, entered at its public surface.
 */
import { AssayError } from "../../error.ts";
import { isInert, JVM_FACTS } from "../../facts/jvm.ts";
import type { EntryPoint, Program } from "../front-end.ts";
import { Steps } from "../graph.ts";
import { Locator, nameOf } from "../sinks.ts";
import { Access, type Annotated } from "./class-file.ts";
import type { Archive, ClassPath } from "./class-path.ts";
import { type Copy, type JavaClass, JavaMethod } from "./classes.ts";
import { dotted, slashed } from "./descriptors.ts";
import type { Unseen } from "./unseen.ts";
import type { World } from "./world.ts";

const VISIBLE = Access.public | Access.protected;
const AGENTS = ["launcher-agent-class", "premain-class", "agent-class"];

const isMain = ({ name, member }: JavaMethod): boolean =>
  name === "main" && ["([Ljava/lang/String;)V", "()V"].includes(member.descriptor) && !(member.access & Access.private);
const mainOf = ({ manifest }: Archive): string | undefined => manifest.get("start-class") || manifest.get("main-class");

export class Entries {
  readonly found: EntryPoint[] = [];
  /** A server or a launcher runs it. */
  isHosted = false;

  constructor(
    private readonly world: World,
    private readonly unseen: Unseen,
    private readonly program: Program,
  ) {}

  root({ ofTarget }: ClassPath, declared: readonly string[]): void {
    const holders = ofTarget.filter(({ classes }) => classes.length > 0);
    const [first] = holders;
    // Of a folder of jars, those that can be started are the application. Otherwise the outermost code is.
    const isFolderOfJars = first !== ofTarget[0] && !first?.name.includes("!/");
    const startable = holders.filter((each) => mainOf(each) || each.isWeb);
    const own = first === ofTarget[0] ? holders.slice(0, 1) : startable.length > 0 ? startable : holders;
    for (const archive of isFolderOfJars && declared.length > 0 ? [] : own) archive.isOwn = true;
    this.isHosted = ofTarget.some(({ isWeb }) => isWeb);

    if (declared.length > 0) for (const entry of declared) this.declared(entry);
    else {
      const [outer] = ofTarget;
      const launchers = first === outer && !outer?.isLoose ? own : ofTarget.filter(({ name }) => !name.includes("!/"));
      for (const archive of launchers) this.launch(archive);
      const loose = this.copiesIn(own.filter((each) => each.isLoose && !mainOf(each)));
      for (const { of } of loose) if (of.called("main").some(isMain)) this.main(of, "program");
      if (this.isHosted) this.hosted();
      else if (this.found.length === 0 && !own.some(mainOf)) for (const copy of this.copiesIn(own)) this.surface(copy);
    }
    for (const type of this.world.classes.present) if (type.isOwn) this.annotated(type);
  }

  private copiesIn(archives: readonly Archive[]): Copy[] {
    const { present } = this.world.classes;
    return present.flatMap(({ copies }) => copies.filter(({ container }) => archives.includes(container)));
  }

  private enter(method: JavaMethod, kind: string): void {
    if (!method.is(Access.abstract)) this.found.push({ kind, method });
    if (method.name !== "<init>") this.world.openVirtual(undefined, method, Steps.entry);
    else this.world.construct(undefined, method.type.of, Steps.entry, [method]);
  }

  private declared(entry: string): void {
    const exact = this.world.classes.find(slashed(entry));
    const located = exact ? exact.methods : new Locator(this.program).locate(entry).nodes;
    const methods = located.filter((node) => node instanceof JavaMethod);
    const damage = exact?.copies.find((copy) => copy.damage)?.damage;
    if (damage) throw new AssayError(damage.code, { message: damage.message, hint: "Build or fetch the file again." });
    if (!exact && methods.length === 0)
      throw new AssayError("unknown-entry", {
        message: `the entry ${entry} names no class or method of the target or its libraries`,
        hint: "Write it as com.example.Main or com.example.Handler.handle.",
      });
    for (const { container } of exact?.copies ?? methods.map(({ type }) => type)) container.isOwn = true;
    const isClass = !methods.some((method) => entry.replace(/\(.*/s, "").endsWith(method.name));
    const started = isClass && !entry.endsWith("*") ? (exact ?? methods.find(isMain)?.type.of) : undefined;
    if (started && this.main(started, "declared")) return;
    for (const method of methods) {
      this.enter(method, "declared");
      if (method.isVirtual) this.world.construct(undefined, method.type.of, Steps.entry);
    }
  }

  /** `main` may be inherited, and since Java 21 need not be static. JavaFX starts a class that has none. */
  private main(type: JavaClass, kind: string): boolean {
    const inherited = [...type.ancestors].map((each) => each.called("main").filter(isMain));
    const isClassic = (method: JavaMethod) => method.is(Access.static) && method.parameters.length === 1;
    const mains = inherited.find((each) => each.some(isClassic))?.filter(isClassic) ?? inherited.flat();
    for (const method of mains) this.enter(method, kind);
    this.world.initialise(undefined, type, Steps.implicit);
    const isApplication = [...type.ancestors].some(({ name }) => name === "javafx/application/Application");
    if (isApplication || mains.some(({ isVirtual }) => isVirtual)) this.world.construct(undefined, type, Steps.entry);
    return mains.length > 0;
  }

  private launch(archive: Archive): void {
    const { classes, graph } = this.world;
    const name = mainOf(archive);
    if (!name) return;
    const type = classes.named(slashed(name));
    if (!this.main(type, "program")) {
      const message = `${archive.name} starts at ${name}, whose main method is not there`;
      graph.blindSpot(undefined, { code: "missing-class", message });
    }
    for (const { container } of type.copies) container.isOwn = true;
    // Spring Boot's launcher only finds the nested jars and calls the start class, so it is not followed.
    const launcher = archive.manifest.get("start-class") && archive.manifest.get("main-class");
    const home = launcher && slashed(launcher).replace(/(?:\/launch)?\/[^/]*$/, "/");
    if (home?.endsWith("/loader/"))
      for (const each of classes.present.filter(({ name }) => name.startsWith(home))) each.isLauncher = true;
    else if (launcher) this.main(classes.named(slashed(launcher)), "program");
    for (const agent of AGENTS.flatMap((key) => archive.manifest.get(key) ?? []))
      for (const method of classes.named(slashed(agent)).methods)
        if (method.name === "premain" || method.name === "agentmain") this.enter(method, "program");
  }

  private surface(copy: Copy): void {
    const { world } = this;
    if (copy.damage) world.load(undefined, copy.of, Steps.entry);
    if (!copy.of.is(Access.public) && !copy.methods.some(isMain)) return;
    world.initialise(undefined, copy.of, Steps.implicit);
    for (const above of copy.of.ancestors) {
      if (!this.unseen.isFirst(`surface ${above.name}`)) continue;
      for (const method of above.methods) if (method.is(VISIBLE) || isMain(method)) this.enter(method, "export");
      const visible = above.fields.filter(({ access }) => access & VISIBLE).map(({ name }) => name);
      world.fieldsOf(above).each(({ name, held }) => visible.includes(name) && world.openField(held));
    }
  }

  /** A server creates what descriptors and annotations name, and compiles pages that may call anything. */
  private hosted(): void {
    const { world, unseen } = this;
    const { classes, graph } = world;
    const isServers = ({ name }: JavaClass) => JVM_FACTS.hostedPackages.some((prefix) => name.startsWith(prefix));
    const components = new Set(classes.present.filter((type) => type.isOwn && [...type.ancestors].some(isServers)));
    for (const type of classes.present)
      if (type.annotations.some((name) => isServers(classes.named(name)))) components.add(type);
    for (const archive of classes.archives)
      for (const entry of archive.resources) {
        if (/\.(?:jsp[xf]?|tagx?|xhtml)$/.test(entry.name))
          graph.blindSpot(undefined, {
            code: "server-page",
            message: `${archive.name} has pages that are compiled when served`,
          });
        else if (/(?:WEB-INF\/[^/]*\.xml|META-INF\/(?:web-fragment|context|ejb-jar)\.xml|\.tld)$/.test(entry.name))
          for (const type of unseen.namedIn(archive, entry)) components.add(type);
      }
    for (const type of components) this.component(type);
    if (this.found.length === 0)
      for (const copy of this.copiesIn(classes.archives.filter(({ isOwn }) => isOwn))) this.surface(copy);
  }

  private component(type: JavaClass): void {
    this.world.load(undefined, type, Steps.entry);
    for (const method of [...type.ancestors].flatMap(({ methods }) => methods))
      if (method.name === "<init>" ? method.type.of === type : method.isVirtual && method.is(VISIBLE))
        this.enter(method, "framework");
  }

  /** Whatever scans the application's classes may create an annotated one, and call what is annotated. */
  private annotated(type: JavaClass): void {
    const { world, unseen } = this;
    if (type.isLauncher) {
      const message = "Spring Boot's launcher is not followed";
      unseen.spot(undefined, "launcher", message, (spot) => {
        for (const method of type.methods) world.open(spot, method, Steps.callback);
      });
      return;
    }
    const active = ({ annotations }: Annotated): string | undefined => annotations.find((name) => !isInert(name));
    const annotation = type.annotations.find((name) => !isInert(name));
    if (!annotation || type.is(Access.annotation)) return;
    const isMarked = type.copies.some(({ file }) => file && active(file));
    const methods = type.methods.filter((method) => active(method.member) || (isMarked && method.is(Access.public)));
    const subject = isMarked || !methods[0] ? dotted(type.name) : nameOf(methods[0]);
    const message = `a framework may act on @${dotted(annotation)} of ${subject}`;
    unseen.spot(undefined, "annotation", message, (spot) => {
      unseen.assumed.add("frameworks");
      if (!type.is(Access.interface)) world.construct(spot, type, Steps.callback);
      for (const method of methods) if (method.name !== "<init>") world.openVirtual(spot, method, Steps.callback);
    });
  }
}
