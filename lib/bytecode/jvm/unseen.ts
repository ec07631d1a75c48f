/**
 * Code that is not seen, and how far it may reach. Each kind is a blind spot. Where the application's own code lets
 * foreign code in, that may reach anything. Where a library does, it is taken to reach only the `exposed` classes.
 */
import { JVM_FACTS } from "../../facts/jvm.ts";
import { Strength } from "../../graph/solver.ts";
import type { Assumption } from "../../trace/vocabulary.ts";
import { type Node, Steps } from "../graph.ts";
import { nameOf } from "../sinks.ts";
import { Access } from "./class-file.ts";
import type { Archive } from "./class-path.ts";
import { type JavaClass, MISSING } from "./classes.ts";
import { reasonOf } from "./damage.ts";
import { dotted, slashed } from "./descriptors.ts";
import { Pool } from "./values.ts";
import type { Site, World } from "./world.ts";
import { bufferOf, type Entry } from "./zip.ts";

const SERIALIZABLE = "java/io/Serializable";
/** Files in which no class is named for loading. */
const NOT_CONFIGURATION = /\.(?:png|gif|jpe?g|ico|[ot]tf|woff2?|icc|html?|css|java|md|so|dll|gz|zip)$|\/pom\.xml$/i;
const QUALIFIED_NAME = /(?<![\w$.])[\w$]{1,200}(?:\.[\w$]{1,200}){1,30}/g;

type Spread = (spot: Node) => void;

export class Unseen {
  /** The classes whose `Class` object live code may hold without its flow being known. */
  readonly exposed = new Pool<JavaClass>();
  readonly loaded = new Pool<Archive>();
  readonly assumed = new Set<keyof typeof JVM_FACTS.assumptions>();
  private readonly spreads = new Map<string, Pool<Spread>>();
  private readonly done = new Set<string>();
  private names: Pool<JavaClass> | undefined;

  constructor(private readonly world: World) {
    world.escapes.each((atom) => {
      if (atom.kind === "class" || atom.kind === "instance") this.exposed.add(atom.of);
      if (atom.kind === "instance") this.inheritsMissing(atom.of);
      if (atom.kind === "text" && atom.parts.length === 1) this.namedToPlatform(atom.parts[0] as string);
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

  at({ node, method, offset }: Site, code: string, what: string, spread: Spread): void {
    this.spot(node, code, `${nameOf(method)} ${what}`, spread, method.file.lineAt(method.member, offset));
  }

  /** The application's own code, if more than a blind spot leads there, and a library's that it plainly calls. */
  isDeliberate({ method }: Site): boolean {
    const strength = this.world.graph.strengthOf(method);
    return method.type.of.isOwn ? strength !== Strength.blind : strength === Strength.exact;
  }

  foreign(site: Site, code: string, what: string, isUnbounded = () => this.isDeliberate(site)): void {
    this.at(site, code, what, (spot) => {
      if (isUnbounded()) {
        const message = `${nameOf(site.method)} ${what}, which may call anything`;
        this.world.graph.blindSpot(spot, { code, message });
        return;
      }
      this.assumed.add("foreign-code");
      this.exposed.add(site.method.type.of);
      if (this.isFirst("foreign")) this.exposed.each((type) => this.everything(spot, type));
    });
  }

  missing(site: Site, type: JavaClass): void {
    const what = `uses the missing class ${dotted(type.name)}`;
    if (site.method.type.of.isOwn && this.isDeliberate(site)) this.foreign(site, "missing-class", what);
    else this.optional(site, type);
  }

  optional(site: Site, { name }: JavaClass): void {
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
      for (const method of above.methods)
        if (!method.name.startsWith("<")) world.openVirtual(from, method, Steps.reflection);
      world.fieldsOf(above).each(({ held }) => world.openField(held));
    }
  }

  /** The classes that a library's computed name is taken to mean, besides the subtypes of what it is cast to. */
  named(): Pool<JavaClass> {
    if (this.names) return this.names;
    const { classes, literals, spelled } = this.world;
    const names = new Pool<JavaClass>();
    this.names = names;
    this.assumed.add("computed-names");
    spelled.each(names.add);
    literals.each((type) => {
      names.add(type);
      if (type.is(Access.annotation)) for (const each of classes.annotatedWith(type.name)) names.add(each);
    });
    for (const type of classes.present) if (type.isOwn) names.add(type);
    for (const archive of classes.archives) this.scan(archive, true, names);
    this.loaded.each((archive) => this.scan(archive, false, names));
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
    this.at(site, "deserialisation", "deserialises objects", (spot) => {
      if (!this.isFirst("deserialise")) return;
      const serializable = world.classes.named(SERIALIZABLE);
      const withConstructor = ["java/io/Externalizable", "java/lang/Record"].map((name) => world.classes.named(name));
      for (const type of world.classes.subtypes(serializable)) {
        world.initialise(spot, type);
        if (type.is(Access.interface | Access.abstract)) continue;
        const isBuilt = withConstructor.some((each) => type.ancestors.has(each));
        const inherited = [...type.ancestors]
          .filter((above) => !above.ancestors.has(serializable))
          .flatMap((above) => above.called("<init>").filter(({ member }) => member.descriptor === "()V"));
        world.construct(spot, type, Steps.reflection, [...inherited, ...(isBuilt ? type.called("<init>") : [])]);
        this.hooks(spot, type, JVM_FACTS.readHooks);
      }
      for (const type of world.classes.present)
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

  /** What lies in `META-INF` is found by name from any class, and the rest only once its container is in use. */
  private scan(archive: Archive, isMetadata: boolean, names: Pool<JavaClass>): void {
    for (const entry of archive.resources)
      if (entry.name.includes("META-INF/") === isMetadata && !NOT_CONFIGURATION.test(entry.name))
        for (const type of this.namedIn(archive, entry)) names.add(type);
  }

  namedIn(archive: Archive, entry: Entry): JavaClass[] {
    const { classes, graph } = this.world;
    try {
      const names = new Set(bufferOf(entry.read()).toString("latin1").match(QUALIFIED_NAME));
      // In a binary file, a length may stand just before the name.
      return [...names].flatMap((name) => classes.find(slashed(name)) ?? classes.find(slashed(name.slice(1))) ?? []);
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
  private namedToPlatform(name: string): void {
    const type = this.world.classes.find(slashed(name));
    const isPlugIn = ({ outside, name }: JavaClass) => outside && !JVM_FACTS.commonTypes.includes(name);
    if (!type || ![...type.ancestors].some(isPlugIn)) return;
    const message = `the platform may be given the name ${name}, and create one`;
    this.spot(undefined, "computed-reflection", message, (spot) => this.world.construct(spot, type, Steps.reflection));
  }
}
