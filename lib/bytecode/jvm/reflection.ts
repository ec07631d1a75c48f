/**
 * The platform's methods that find code by name, as the fact pack lists them. With constant names a lookup is an edge,
 * and otherwise a blind spot. A method counts as called once it is looked up. A `Constructor` is followed as its class.
 */
import { type Effect, effectsNamed, isInert, JVM_FACTS } from "../../facts/jvm.ts";
import { type Node, Steps } from "../graph.ts";
import { Access } from "./class-file.ts";
import { type JavaClass, type JavaMethod, MISSING, PLATFORM } from "./classes.ts";
import { type Act, ComputedClass } from "./computed.ts";
import type { Reference } from "./constant-pool.ts";
import { classesIn, dotted, elementOf, fits, shapeOf, slashed } from "./descriptors.ts";
import { Related } from "./related.ts";
import type { Services } from "./services.ts";
import type { Unseen } from "./unseen.ts";
import { ANY, type Atom, GIVEN, UNKNOWN, type Value, Variable } from "./values.ts";
import type { Site, World } from "./world.ts";

const CLASS = "java/lang/Class";
const CONVENTION = new RegExp(`^(?:${JVM_FACTS.beanPrefixes.join("|")}|create)`);
const ANY_NAME = ["", ""];

/** The first `Class` and the first `String` among the receiver and the arguments. */
interface Use {
  site: Site;
  callee: Reference;
  values: Value[];
  type: Value;
  name: Value;
}

export class Reflection {
  /** The classes that load by a name which is computed, or is not on the class path. */
  private readonly loadsUnknown = new Set<JavaClass>();
  /** The classes that have been searched by convention: for public methods, and for all. */
  private readonly searched = [new Set<JavaClass>(), new Set<JavaClass>()] as const;
  private readonly related: Related;

  constructor(
    private readonly world: World,
    private readonly unseen: Unseen,
    private readonly services: Services,
  ) {
    this.related = new Related(world, unseen);
    world.escapes.each((atom) => {
      if (atom.kind === "computed-class") (atom.by as ComputedClass).expose();
      if (atom.kind === "computed-instance") (atom.by as ComputedClass).keepUncast();
    });
  }

  model(site: Site, owner: JavaClass, callee: Reference, values: Value[]): Value {
    if (owner.outside === MISSING) this.unseen.missing(site, owner);
    else this.services.uses(site.node, owner);
    let result: Value;
    for (const { effect, owner: name, type } of effectsNamed(callee.name)) {
      if (name !== "*" && !owner.ancestors.has(this.world.classes.named(name))) continue;
      const { parameters } = shapeOf(callee.descriptor);
      const types = values.length > parameters.length ? [`L${callee.owner};`, ...parameters] : parameters;
      const first = (wanted: string): Value => (types.includes(wanted) ? values[types.indexOf(wanted)] : UNKNOWN);
      const use = { site, callee, values, type: first(`L${CLASS};`), name: first("Ljava/lang/String;") };
      if (effect === "method" || effect === "field" || effect === "constructor") this.related.inspect(use.type);
      if (type === undefined) result = this.apply(effect, use) ?? result;
      else this.plugIns(site, type);
    }
    return result;
  }

  private apply(effect: Effect, use: Use): Value {
    const { world, unseen } = this;
    const { site, values, type } = use;
    switch (effect) {
      case "describe":
        return UNKNOWN;
      case "name":
        return this.map(type, (atom) => (atom.kind === "class" ? world.text(site, dotted(atom.of.name)).atoms : [ANY]));
      case "class-of":
        return this.map(values[0], (atom) => {
          if (atom.kind === "computed-instance") return [(atom.by as ComputedClass).type];
          return [atom.kind === "instance" && atom.of.copies.length > 0 ? atom.of.literal : ANY];
        });
      case "load":
        return this.load(use);
      case "constructor":
        return values[0] ?? UNKNOWN;
      case "create":
        return this.create(use, use.callee.owner.endsWith("/Constructor") ? values[0] : type);
      case "narrow":
        return this.narrow(use);
      case "method":
        if (use.callee.name === "bind") world.flow.escape(values[1]);
        this.names(use.name, (parts) => this.methods(use, [parts]));
        return UNKNOWN;
      case "bean":
        this.methods(
          use,
          JVM_FACTS.beanPrefixes.map((prefix) => [prefix, ""]),
        );
        this.eachClass(site, type, "beans", (_, each) => this.related.memberTypes(each));
        return UNKNOWN;
      case "field":
        this.names(use.name, (parts) => this.fields(use, parts));
        return UNKNOWN;
      case "service":
        this.eachClass(site, type, "services", (from, { name }) => this.services.provide(from, name), true);
        return UNKNOWN;
      case "initialise":
        this.eachClass(site, type, "classes", (from, each) => world.initialise(from, each, Steps.reflection), true);
        return undefined;
      case "member-types":
        this.related.askForTypes(site, use.callee.owner === CLASS ? type : undefined);
        return undefined;
      case "descriptor":
        this.names(use.name, (parts) => {
          for (const name of parts.flatMap(classesIn)) world.flow.release(world.mention(site.node, name).literal);
        });
        return undefined;
      case "lookup":
        this.related.lookups.add(site.method.type.of);
        return undefined;
      case "lookup-class":
        this.related.lookups.once(effect, (each) => world.flow.release(each.literal));
        return undefined;
      case "caller":
        if (unseen.isDeliberate(site))
          world.loaded.once(effect, (each) => each.isOwn && world.flow.release(each.literal));
        return undefined;
      case "rethrow":
        this.related.rebuildExceptions(site);
        return undefined;
      case "stylesheet":
        this.related.runStylesheets(site);
        return undefined;
      case "supertypes":
        world.flow.pipe(type, (atom) => {
          if (atom.kind === "class") for (const above of atom.of.ancestors) world.flow.release(above.literal);
        });
        return undefined;
      case "annotations":
        this.related.readAnnotations(site);
        return undefined;
      case "bundle":
        if (use.callee.name !== "getLogger" || values.length > 1) this.bundle(use);
        return undefined;
      case "proxy":
        if (unseen.isFirst(effect)) world.allowProxies(site.node);
        return undefined;
      case "serialise":
        unseen.serialise(site.node);
        return undefined;
      case "deserialise":
        unseen.deserialise(site);
        return undefined;
      case "everything":
        this.eachClass(site, type, "members", (from, each) => unseen.everything(from, each));
        return undefined;
      case "loader": {
        const isUnbounded = () => unseen.isDeliberate(site) && this.loadsUnknown.has(site.method.type.of);
        unseen.foreign(site, "class-loader", "makes a loader for other code", isUnbounded, false);
        return undefined;
      }
      case "define":
        unseen.foreign(site, "defined-class", "makes code at run time");
        return undefined;
      case "native":
        unseen.foreign(site, "native-code", "loads a native library");
        return undefined;
    }
  }

  private map(value: Value, convert: (atom: Atom) => readonly Atom[]): Variable {
    const result = new Variable();
    this.world.flow.pipe(value, (atom) => {
      for (const each of convert(atom)) this.world.flow.add(result, each);
    });
    return result;
  }

  private names(value: Value, use: (parts: readonly string[]) => void): void {
    this.world.flow.pipe(value, (atom) => {
      if (atom.kind === "text" || atom === ANY) use(atom.kind === "text" ? atom.parts : ANY_NAME);
    });
  }

  /** Lookups of the same `what` in an unknown class all have one effect, which is had once. One that `isNarrow`
   * finds little, and so is made in every exposed class. */
  private eachClass(site: Site, value: Value, what: string, act: Act, isNarrow = false): void {
    const { world, unseen } = this;
    world.flow.pipe(value, (atom) => {
      if (atom.kind === "class") act(site.node, atom.of);
      else if (atom.kind === "computed-class") (atom.by as ComputedClass).use(what, act);
      else if (atom === ANY)
        unseen.at(site, "computed-reflection", "reflects on a computed class", (spot) => {
          if (!isNarrow) unseen.within(site, what, (type) => act(spot, type));
          else unseen.exposed.once(what, (type) => world.flow.later(() => act(spot, type)));
        });
    });
  }

  private load({ site, name }: Use): Variable {
    const { world } = this;
    const computed = new ComputedClass(world, this.unseen, site);
    return this.map(name, (atom) => {
      if (atom === GIVEN) computed.isGiven = true;
      if (atom.kind !== "text" && atom !== ANY) return [];
      const parts = atom.kind === "text" ? atom.parts : ANY_NAME;
      const type = parts.length === 1 ? world.classes.named(elementOf(slashed(parts.join("")))) : undefined;
      if (!type || type.outside === MISSING) this.loadsUnknown.add(site.method.type.of);
      if (type?.outside === MISSING) this.unseen.notFound(site, type);
      if (type) {
        world.initialise(site.node, type, Steps.reflection);
        return [type.literal];
      }

      computed.allow(parts);
      return [computed.type];
    });
  }

  private create({ site, callee, values }: Use, type: Value): Variable {
    const { world } = this;
    for (const value of values.slice(1)) world.flow.escape(value);
    const construct: Act = (from, each) => {
      if (each.is(Access.interface | Access.abstract)) return;
      const all = callee.name === "allocateInstance" ? [] : each.called("<init>");
      const fitting = callee.owner === CLASS ? all.filter(({ member }) => member.descriptor === "()V") : all;
      world.construct(from, each, Steps.reflection, fitting);
    };
    return this.map(type, (atom) => {
      if (atom.kind === "class") {
        construct(site.node, atom.of);
        return callee.name === "newInstance" ? world.create(site.node, atom.of, Steps.reflection).atoms : [ANY];
      }
      if (atom.kind !== "computed-class" && atom !== ANY) return [];
      const computed =
        atom.kind === "computed-class" ? (atom.by as ComputedClass) : new ComputedClass(world, this.unseen, site, true);
      if (atom === ANY) this.eachClass(site, UNKNOWN, `${callee.owner}.${callee.name}`, construct);
      computed.use(`${callee.owner}.${callee.name}`, construct);
      return [ANY, computed.instance];
    });
  }

  /** `T.class.cast(object)` and `type.asSubclass(T.class)` say what a computed class is, as a cast does. */
  private narrow({ callee, values: [receiver, argument] }: Use): Value {
    const [bound, subject] = callee.name === "asSubclass" ? [argument, receiver] : [receiver, argument];
    this.world.flow.pipe(subject, (atom) => {
      if ("by" in atom)
        this.world.flow.pipe(bound, (type) => type.kind === "class" && atom.by.narrow(type.of.name, false));
    });
    return subject ?? UNKNOWN;
  }

  private methods({ site, type, callee }: Use, patterns: (readonly string[])[]): void {
    const { world, unseen } = this;
    const isDeclared = callee.name.startsWith("getDeclared");
    const isPublic = !isDeclared && !callee.owner.startsWith("java/lang/invoke/");
    const [first = []] = patterns;
    const exact = first.length === 1 ? first[0] : undefined;
    const what = `methods ${isPublic} ${patterns.map((parts) => parts.join("*"))}`;
    const open = (from: Node, method: JavaMethod): void => {
      if (method.name.startsWith("<") || (isPublic && !method.is(Access.public))) return;
      world.openVirtual(from, method, Steps.reflection);
      unseen.followGetter(method);
    };
    const seen = new Set<JavaClass>();
    const found = (types: Iterable<JavaClass>): JavaMethod[] => {
      const fresh = [...types].filter((each) => each.copies.length > 0 && seen.size < seen.add(each).size);
      if (exact !== undefined) return fresh.flatMap((each) => each.called(exact));
      return fresh.flatMap(({ methods }) => methods.filter(({ name }) => patterns.some((parts) => fits(name, parts))));
    };
    const all: Act = (from, each) => {
      for (const method of found(isDeclared && from === site.node ? [each] : each.ancestors)) open(from, method);
    };
    const conventional: Act = (from, each) => {
      const searched = this.searched[isPublic ? 0 : 1];
      for (const above of each.ancestors)
        for (const method of searched.size < searched.add(above).size ? above.methods : [])
          if (!isPublic || method.is(Access.public)) this.ifConventional(method, () => open(from, method));
    };
    const isFree = patterns.some((parts) => parts.join("") === "");
    const search = (node: Node): void =>
      world.flow.pipe(type, (atom) => {
        if (atom.kind === "class" && atom.of.outside === PLATFORM && exact !== undefined)
          this.reflected(site, atom.of, exact);
        if (atom.kind === "class") all(node, atom.of);
        else if (atom.kind === "computed-class") {
          const computed = atom.by as ComputedClass;
          computed.isSearched = true;
          computed.use(what, all, isFree ? conventional : all);
        } else if (atom === ANY)
          unseen.at({ ...site, node }, "computed-reflection", "reflects on a computed class", (spot) => {
            if (exact !== undefined) unseen.exposedMethods(exact).once(what, (method) => open(spot, method));
            else
              unseen.within(
                site,
                what,
                (each) => all(spot, each),
                (each) => (isFree ? conventional : all)(spot, each),
              );
          });
      });
    if (exact !== undefined) search(site.node);
    else unseen.at(site, "computed-reflection", "finds methods by a computed name", search);
  }

  /** One of the platform's own reflective methods is looked up, and so may be called with anything. */
  private reflected(site: Site, owner: JavaClass, name: string): void {
    if (effectsNamed(name).length === 0) return;
    this.world.flow.escape(this.model(site, owner, { owner: owner.name, name, descriptor: "()V" }, [UNKNOWN]));
  }

  /** A library finds its own methods by an annotation, by a convention, or by a name or prefix that live code spells. */
  private ifConventional(method: JavaMethod, act: () => void): void {
    const { name, member } = method;
    if (member.annotations.some((each) => !isInert(each)) || CONVENTION.test(name)) act();
    else {
      this.world.whenSpelled(name, act);
      if (name.includes("_")) this.world.whenSpelled(name.replace(/_.*/, "_"), act);
    }
  }

  private fields({ site, type }: Use, parts: readonly string[]): void {
    const { world } = this;
    const seen = new Set<JavaClass>();
    this.eachClass(
      site,
      type,
      `fields ${parts.join("*")}`,
      (from, each) => {
        for (const above of each.ancestors) {
          if (seen.size === seen.add(above).size) continue;
          const found = above.fields.filter(({ name }) => fits(name, parts));
          if (found.length === 0) continue;
          if (found.some(({ access }) => access & Access.static)) world.initialise(from, above, Steps.reflection);
          world.fieldsOf(above).each(({ name, held }) => fits(name, parts) && world.openField(held));
        }
      },
      true,
    );
  }

  private bundle({ site, values, name, callee }: Use): void {
    const { world } = this;
    const base = "java/util/ResourceBundle";
    this.names(callee.name === "getLogger" ? values[1] : name, ([first = "", ...rest]) => {
      if (rest.length > 0) return this.plugIns(site, base);
      const prefix = `${slashed(first)}_`;
      for (const type of world.classes.subtypes(world.classes.named(base)))
        if (`${type.name}_`.startsWith(prefix)) world.construct(site.node, type, Steps.reflection);
    });
  }

  /** The platform creates subtypes of this by names that it finds in its configuration. */
  private plugIns(site: Site, name: string): void {
    const { world, unseen } = this;
    unseen.at(site, "computed-reflection", `lets the platform create a ${dotted(name)} by name`, (spot) => {
      const isNear = unseen.nearness(site);
      const base = world.classes.named(name);
      for (const type of world.classes.subtypes(base))
        if (!type.is(Access.abstract) && isNear(type)) world.construct(spot, type, Steps.reflection);
    });
  }
}
