/** Classes and code that the platform finds for a program, starting from others that the program holds. */
import { Steps } from "../graph.ts";
import { Access } from "./class-file.ts";
import type { JavaClass } from "./classes.ts";
import { classesIn } from "./descriptors.ts";
import type { Unseen } from "./unseen.ts";
import { Pool, type Value } from "./values.ts";
import type { Site, World } from "./world.ts";

const REBUILDING = ["()V", "(Ljava/lang/Throwable;)V"];

export class Related {
  /** The classes that ask for a `MethodHandles.Lookup`. */
  readonly lookups = new Pool<JavaClass>();
  /** The classes, known by name, whose members live code looks up. */
  private readonly inspected = new Pool<JavaClass>();
  /** The types of the application's properties, and of theirs in turn. */
  private readonly bound = new Set<JavaClass>();

  constructor(
    private readonly world: World,
    private readonly unseen: Unseen,
  ) {}

  inspect(type: Value): void {
    this.world.flow.pipe(type, (atom) => atom.kind === "class" && this.inspected.add(atom.of));
  }

  /** Which member it asks about is not followed. `type` is the class, if it asks about one. */
  askForTypes(site: Site, type: Value): void {
    const { world, unseen } = this;
    this.inspect(type);
    unseen.at(site, "computed-reflection", "asks for the types of members", () => {
      this.inspected.once("types", (each) => world.flow.later(() => this.memberTypes(each, true)));
      unseen.within(site, "member-types", (each) => this.memberTypes(each));
    });
  }

  /** As a data binder goes from a class to those of its properties. */
  memberTypes(type: JavaClass, isInspected = false): void {
    const { world, unseen } = this;
    const isWhole = isInspected || type.isOwn;
    const isBound = type.isOwn || world.handled.has(type) || this.bound.has(type);
    if (!unseen.isFirst(`member types ${isWhole} ${isBound} ${type.name}`)) return;
    for (const { file } of [...type.ancestors].flatMap(({ copies }) => copies)) {
      const properties = file?.propertyTypes().flatMap(classesIn) ?? [];
      for (const name of isWhole ? (file?.allTypes().flatMap(classesIn) ?? []) : properties) {
        const found = world.classes.find(name);
        if (!found) continue;
        unseen.exposed.add(found);
        if (!isBound || !(isInspected || properties.includes(name))) continue;
        unseen.shared.add(found);
        if (this.bound.size < this.bound.add(found).size) world.flow.later(() => this.memberTypes(found));
      }
    }
  }

  /** Reading an annotation makes a proxy of its type, and looks up the constants that it names. */
  readAnnotations({ node }: Site): void {
    const { world, unseen } = this;
    const read = ({ annotations, mentions }: JavaClass): void => {
      for (const name of [...annotations, ...mentions]) {
        const type = world.classes.find(name);
        if (type?.is(Access.annotation | Access.enum)) world.initialise(node, type, Steps.reflection);
      }
    };
    for (const types of [world.loaded, unseen.exposed]) types.once("annotations", read);
  }

  /** A fork-join task throws, in the thread that waits for it, a new exception of the class that it met. */
  rebuildExceptions({ node }: Site): void {
    const { world } = this;
    world.classes.named("java/lang/Throwable").escaped.once("rebuild", (type) => {
      for (const method of type.called("<init>"))
        if (method.is(Access.public) && REBUILDING.includes(method.member.descriptor))
          world.open(node, method, Steps.callback, type.instance);
    });
  }

  /** A stylesheet's extension functions are methods of the classes that it names. */
  runStylesheets(site: Site): void {
    const { world, unseen } = this;
    if (!unseen.isFirst("stylesheets")) return;
    for (const archive of world.classes.archives)
      for (const entry of archive.resources.filter(({ name }) => /\.xslt?$/i.test(name)))
        for (const type of unseen.namedIn(archive, entry))
          unseen.at(site, "computed-reflection", "runs a stylesheet", (spot) => unseen.everything(spot, type));
  }
}
