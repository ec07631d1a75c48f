/**
 * Code that is not seen, and how far it may reach. Each kind is a blind spot. Where the application's own code lets
 * foreign code in, that may reach anything. Where a library does, it is taken to reach only the `exposed` classes.
 */

import { reasonOf } from "../../damage.ts";
import { JVM_FACTS } from "../../facts/jvm.ts";
import { Strength } from "../../graph/solver.ts";
import { bufferOf } from "../../reader.ts";
import type { Assumption } from "../../trace/vocabulary.ts";
import type { Entry } from "../../zip.ts";
import { type Node, Steps } from "../graph.ts";
import { nameOf } from "../sinks.ts";
import { Access } from "./class-file.ts";
import type { Archive } from "./class-path.ts";
import { type JavaClass, type JavaMethod, MISSING } from "./classes.ts";
import { dotted, fits, packageOf, slashed } from "./descriptors.ts";
import { Pool } from "./values.ts";
import type { Site, World } from "./world.ts";

const SERIALIZABLE = "java/io/Serializable";
/** Files in which no class is named for loading. */
const NOT_CONFIGURATION =
  /\.(?:png|gif|jpe?g|ico|[ot]tf|woff2?|icc|html?|css|java|md|so|dll|gz|zip|res|icu|nrm|brk|dict|spp|cfu|cnv)$|\/(?:pom\.xml|MANIFEST\.MF|INDEX\.LIST)$/i;
const QUALIFIED_NAME = /(?<![\w$.])[\w$]{1,200}(?:\.[\w$]{1,200}){1,30}/g;
const GETTER = /^get\w+\(\)L/;
const PACKAGE_PREFIX = /^\w+\.\w+\./;

type Spread = (spot: Node) => void;

export class Unseen {
  /** The classes whose `Class` object live code may hold without its flow being known. */
  readonly exposed = new Pool<JavaClass>();

  readonly assumed = new Set<keyof typeof JVM_FACTS.assumptions>();
  /** Of those, what is exposed without a blind spot, and what reflection in any container may meet. */
  private readonly certain = new Pool<JavaClass>();
  readonly shared = new Pool<JavaClass>();
  private readonly byContainer = new Map<Archive, Pool<JavaClass>>();
  private readonly byMethodName = new Map<string, Pool<JavaMethod>>();
  private readonly spreads = new Map<string, Pool<Spread>>();
  private readonly done = new Set<string>();
  /** The classes whose names have escaped, and so may come to any library. */
  private readonly passedOn = new Pool<JavaClass>();
  private names: Pool<JavaClass> | undefined;

  constructor(private readonly world: World) {
    this.exposed.each((type) => {
      if (world.graph.current !== Strength.blind) this.certain.add(type);
      if (type.isOwn || world.handled.has(type)) this.shared.add(type);
      for (const { container } of type.copies) this.exposedIn(container).add(type);
    });
    world.handled.each((type) => this.exposed.has(type) && this.shared.add(type));
    world.escapes.each((atom) => {
      if (atom.kind === "class" && world.graph.current !== Strength.blind) this.shared.add(atom.of);
      if (atom.kind === "class" || atom.kind === "instance") this.exposed.add(atom.of);
      if (atom.kind === "instance") this.inheritsMissing(atom.of);
      if (atom.kind === "text") this.namedToPlatform(atom.parts);
    });
  }

  assumptions(): Assumption[] {
    return Array.from(this.assumed, (code) => ({ code, message: JVM_FACTS.assumptions[code] }));
  }

  /** Whether this is the first time that it is asked with this key. */
  isFirst(key: string): boolean {
    return this.done.size < this.done.add(key).size;
  }

  /** One message may have many spreads. */
  spot(from: Node | undefined, code: string, message: string, spread: Spread, line?: number): void {
    const spreads = this.spreads.getOrInsertComputed(message, () => new Pool());
    const start = (spot: Node): void => {
      spreads.each((each) => this.world.flow.later(() => each(spot)));
      this.world.flow.settle();
    };
    this.world.graph.blindSpot(from, { code, message }, start, line);
    spreads.add(spread);
  }

  at(site: Site, code: string, what: string, spread: Spread): void {
    this.spot(site.node, code, `${nameOf(site.method)} ${what}`, spread, this.world.lineOf(site));
  }

  /** More than a blind spot leads there. */
  isLive({ method }: Site): boolean {
    return this.world.graph.strengthOf(method) !== Strength.blind;
  }

  isDeliberate(site: Site): boolean {
    return site.method.type.of.isOwn && this.isLive(site);
  }

  /** Plain calls lead there from an entry. */
  private isPlain({ method }: Site): boolean {
    return this.world.graph.strengthOf(method) === Strength.exact;
  }

  /**
   * The exposed classes that reflection at this site is taken to meet: those of the application,
   * those that the application's code handles, and if the site is deliberate, all that live code exposes.
   * `inside` acts on the less likely ones: those of its container, of that container's users, and of other live code.
   */
  within(site: Site, what: string, act: (type: JavaClass) => void, inside = act): void {
    const { container } = site.method.type;
    const later = (each: typeof act) => (type: JavaClass) => this.world.flow.later(() => each(type));
    this.assumed.add("reflected-classes");
    this.shared.once(what, later(act));
    this.exposedIn(container).once(what, later(inside));
    if (what !== "everything")
      this.world.usersOf(container).once(what, (user) => this.exposedIn(user).once(what, later(inside)));
    if (this.isDeliberate(site)) this.certain.once(what, later(act));
    else if (this.isLive(site)) this.certain.once(`near ${what}`, later(inside));
  }

  /** Reflection that calls a getter of a class which live code exposes goes on to what that gives. */
  followGetter(method: JavaMethod): void {
    if (!this.certain.has(method.type.of) || !GETTER.test(method.name + method.member.descriptor)) return;
    this.world.flow.pipe(method.result, (atom) => atom.kind === "instance" && this.certain.add(atom.of));
  }

  /** Where only a blind spot leads, a further guess is confined to the application and the site's own container. */
  nearness({ method }: Site): (type: JavaClass) => boolean {
    if (this.world.graph.strengthOf(method) !== Strength.blind) return () => true;
    this.assumed.add("reflected-classes");
    return (type) => type.isOwn || type.copies.some(({ container }) => container === method.type.container);
  }

  /** The methods of this name that exposed classes have. */
  exposedMethods(name: string): Pool<JavaMethod> {
    const named = (each: string) => this.byMethodName.getOrInsertComputed(each, () => new Pool());
    this.exposed.once("index", ({ ancestors }) => {
      for (const { methods } of ancestors) for (const method of methods) named(method.name).add(method);
    });
    return named(name);
  }

  /** A class that a library has loaded by name counts as that library's own. */
  exposeAt({ method }: Site, type: JavaClass): void {
    this.exposed.add(type);
    this.exposedIn(method.type.container).add(type);
  }

  private exposedIn(container: Archive): Pool<JavaClass> {
    return this.byContainer.getOrInsertComputed(container, () => new Pool());
  }

  foreign(site: Site, code: string, what: string, isUnbounded = () => this.isDeliberate(site), runs = true): void {
    this.at(site, code, what, (spot) => {
      if (isUnbounded()) {
        const message = `${nameOf(site.method)} ${what}, which may call anything`;
        // One missing package may be used in a thousand places, and the first says enough.
        if (this.isFirst(`unbounded ${what.replace(/\.[^.]*$/, "")}`))
          this.world.graph.blindSpot(spot, { code, message });
        return;
      }
      this.assumed.add("foreign-code");
      if (!runs) return;
      this.within(site, "everything", (type) => this.everything(spot, type));
      const { container } = site.method.type;
      if (!this.isFirst(`${code} in ${container.name}`)) return;
      const reach = (type: JavaClass) => this.world.flow.later(() => this.everything(spot, type));
      // What generates code has to spell the classes that it uses.
      if (code === "defined-class") this.namedBy(container).each(reach);
      else for (const { name } of container.classes) reach(this.world.classes.named(name));
    });
  }

  missing(site: Site, type: JavaClass): void {
    const what = `uses the missing class ${dotted(type.name)}`;
    const isUnbounded = () => this.isPlain(site) || site.method.type.container.lacksLibrary;
    if (this.isDeliberate(site)) this.foreign(site, "missing-class", what, isUnbounded);
    else this.optional(site, type);
  }

  /** A lookup by name finds nothing. If the site's own class spells the name, it may be in a library that is not there. */
  notFound(site: Site, type: JavaClass): void {
    const { file, type: copy } = site.method;
    const isSpelled = type.name.includes("/") && file.pool.bytes.includes(dotted(type.name));
    if (copy.container.lacksLibrary && isSpelled) this.missing(site, type);
    else this.optional(site, type);
  }

  private optional(site: Site, { name }: JavaClass): void {
    this.at(site, "missing-class", `may use the missing class ${dotted(name)}`, () =>
      this.assumed.add("missing-classes"),
    );
  }

  /** All that reflection can do with a class. */
  everything(from: Node, type: JavaClass): void {
    const { world } = this;
    for (const above of type.ancestors) {
      if (above.copies.length === 0 || !this.isFirst(`everything ${above.name}`)) continue;
      world.initialise(from, above);
      if (!above.is(Access.interface | Access.abstract)) world.construct(from, above, Steps.reflection);
      // A generated subclass calls these.
      else for (const method of above.called("<init>")) world.open(from, method, Steps.reflection);
      for (const method of above.methods)
        if (!method.name.startsWith("<")) world.openVirtual(from, method, Steps.reflection);
      world.fieldsOf(above).each(({ held }) => world.openField(held));
    }
  }

  /** The classes that a library's computed name is taken to mean, besides the subtypes of what it is cast to. */
  named({ method }: Site): Pool<JavaClass>[] {
    this.assumed.add("computed-names");
    return [this.namedAnywhere(), this.namedBy(method.type.container)];
  }

  private namedBy(archive: Archive): Pool<JavaClass> {
    const names = this.world.spelledIn(archive);
    if (this.isFirst(`resources of ${archive.name}`)) this.scan(archive, false, names);
    return names;
  }

  private namedAnywhere(): Pool<JavaClass> {
    if (this.names) return this.names;
    const { classes, literals } = this.world;
    const names = new Pool<JavaClass>();
    this.names = names;
    literals.each((type) => {
      const marks = new Set(type.is(Access.annotation) ? [type] : []);
      // An annotation may stand for those that it carries itself.
      for (const { name } of marks)
        for (const each of classes.annotatedWith(name)) {
          names.add(each);
          if (each.is(Access.annotation)) marks.add(each);
        }
    });
    this.passedOn.each(names.add);
    for (const type of classes.present) if (type.isOwn) names.add(type);
    for (const archive of classes.archives) {
      this.scan(archive, true, names);
      if (archive.isOwn) this.namedBy(archive).each(names.add);
    }
    return names;
  }

  /** The hooks and fields of all that has escaped. */
  serialise(from: Node): void {
    if (!this.isFirst("serialise")) return;
    this.world.classes.named(SERIALIZABLE).escaped.each((type) => this.hooks(from, type, JVM_FACTS.writeHooks));
  }

  /** A stream may name any serialisable class. */
  deserialise(site: Site): void {
    const { world } = this;
    // A hook only goes on with a stream that something else has begun.
    if (JVM_FACTS.readHooks.includes(site.method.name) && site.method.is(Access.private)) return;
    if (site.method.name === "readExternal") return;
    this.at(site, "deserialisation", "deserialises objects", (spot) => {
      const isFull = this.isLive(site);
      const { container } = site.method.type;
      if (!this.isFirst(isFull ? "deserialise" : `deserialise in ${container.name}`)) return;
      const isNear = this.nearness(site);
      const serializable = world.classes.named(SERIALIZABLE);
      const withConstructor = ["java/io/Externalizable", "java/lang/Record"].map((name) => world.classes.named(name));
      for (const type of world.classes.subtypes(serializable).filter(isNear)) {
        world.initialise(spot, type);
        if (type.is(Access.interface | Access.abstract)) continue;
        const isBuilt = withConstructor.some((each) => type.ancestors.has(each));
        const inherited = [...type.ancestors]
          .filter((above) => !above.ancestors.has(serializable))
          .flatMap((above) => above.called("<init>").filter(({ member }) => member.descriptor === "()V"));
        world.construct(spot, type, Steps.reflection, [...inherited, ...(isBuilt ? type.called("<init>") : [])]);
        this.hooks(spot, type, JVM_FACTS.readHooks);
      }
      for (const type of world.classes.present.filter(isNear))
        for (const method of type.called("$deserializeLambda$")) world.open(spot, method, Steps.reflection);
    });
  }

  private hooks(from: Node, type: JavaClass, names: readonly string[]): void {
    const { world } = this;
    for (const above of type.ancestors) {
      for (const method of names.flatMap((name) => above.called(name))) world.open(from, method, Steps.callback);
      if (this.isFirst(`serial fields ${above.name}`))
        world.fieldsOf(above).each(({ held, isStatic }) => isStatic || world.openField(held));
    }
  }

  /** What lies in `META-INF` is found by name from any class, and the rest only from its own container. */
  private scan(archive: Archive, isMetadata: boolean, names: Pool<JavaClass>): void {
    for (const entry of archive.resources)
      if (entry.name.includes("META-INF/") === isMetadata && !NOT_CONFIGURATION.test(entry.name))
        for (const type of this.namedIn(archive, entry)) names.add(type);
  }

  namedIn(archive: Archive, entry: Entry): JavaClass[] {
    const { classes, graph } = this.world;
    try {
      const names = new Set(bufferOf(entry.read()).toString("latin1").match(QUALIFIED_NAME));
      // In a binary file a length may stand just before the name, and in any a member's name may follow it.
      const forms = (name: string): string[] => [name, name.slice(1), packageOf(name)];
      return [...names].flatMap((name) => forms(slashed(name)).flatMap((each) => classes.find(each) ?? []));
    } catch (error) {
      graph.blindSpot(undefined, reasonOf(error, "damaged-archive", `${entry.name} in ${archive.name}`));
      return [];
    }
  }

  private inheritsMissing(type: JavaClass): void {
    const missing = [...type.ancestors].find(({ outside }) => outside === MISSING);
    if (!missing || type.copies.length === 0) return;
    const message = `${dotted(type.name)} inherits from the missing ${dotted(missing.name)}, which may call it`;
    this.spot(type.copies[0], "missing-class", message, (spot) => {
      for (const { methods } of type.ancestors)
        for (const method of methods)
          if (method.isVirtual) this.world.open(spot, method, Steps.callback, type.instance);
    });
  }

  /** Such as a system property that chooses a factory. */
  private namedToPlatform(parts: readonly string[]): void {
    const { classes } = this.world;
    const [first = ""] = parts;
    if (!first.includes(".") || (parts.length > 1 && !PACKAGE_PREFIX.test(first))) return;
    const wanted = parts.map(slashed);
    const types =
      parts.length > 1
        ? classes.present.filter(({ name }) => fits(name, wanted))
        : [classes.find(slashed(first)) ?? []].flat();
    const isPlugIn = ({ outside, name }: JavaClass) => outside && !JVM_FACTS.commonTypes.includes(name);
    const message = `the platform may be given the name ${parts.join("*")}, and create one`;
    for (const type of types) {
      if (parts.length === 1) this.passedOn.add(type);
      if ([...type.ancestors].some(isPlugIn))
        this.spot(undefined, "computed-reflection", message, (spot) =>
          this.world.construct(spot, type, Steps.reflection),
        );
    }
  }
}
