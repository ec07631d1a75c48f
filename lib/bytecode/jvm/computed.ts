/**
 * A class that is loaded by a computed name. It may be any class that fits the name's constant parts, or any subtype
 * of what its instances are cast to. With neither, it may be any class at all if the use is deliberate, and is otherwise
 * taken to be one that the program or its configuration names.
 */
import { type Node, Steps } from "../graph.ts";
import { Access } from "./class-file.ts";
import type { JavaClass } from "./classes.ts";
import { dotted } from "./descriptors.ts";
import type { Unseen } from "./unseen.ts";
import { type Atom, type Computed, Pool } from "./values.ts";
import type { Site, World } from "./world.ts";

/** Whether a name is these constant parts with anything between them. */
export function fits(name: string, parts: readonly string[]): boolean {
  const [first = "", ...rest] = parts;
  const last = rest.pop();
  if (last === undefined) return name === first;
  let at = name.startsWith(first) ? first.length : -1;
  for (const part of rest) {
    const found = at < 0 ? -1 : name.indexOf(part, at);
    at = found < 0 ? -1 : found + part.length;
  }
  return at >= 0 && name.length - last.length >= at && name.endsWith(last);
}

export class ComputedClass implements Computed {
  readonly type: Atom = { kind: "computed-class", by: this };
  readonly instance: Atom = { kind: "computed-instance", by: this };
  readonly candidates = new Pool<JavaClass>();
  private readonly casts = new Set<string>();
  private readonly patterns = new Map<string, readonly string[]>();
  private isFree = false;
  private isBegun = false;

  /** With `isLost`, the class came by a way that is not followed, so only a cast says what it may be. */
  constructor(
    private readonly world: World,
    private readonly unseen: Unseen,
    readonly site: Site,
    private readonly isLost = false,
  ) {}

  /** Acts on each candidate, behind the blind spot. */
  each(act: (from: Node, type: JavaClass) => void): void {
    this.behind((spot) => this.candidates.each((type) => this.world.flow.later(() => act(spot, type))));
  }

  /** The name may be these parts. */
  allow(parts: readonly string[]): void {
    const isTelling = /\w/.test(parts.join(""));
    if (isTelling ? this.patterns.has(parts.join("*")) : this.isFree) return;
    if (isTelling) this.patterns.set(parts.join("*"), parts);
    else this.isFree = true;
    this.begin();
    if (!isTelling) for (const name of this.casts) this.admit(name);
    this.behind(() => {
      const { present } = this.world.classes;
      const isOpen = this.casts.size === 0 && this.unseen.isDeliberate(this.site);
      if (isTelling || isOpen) {
        for (const type of present)
          if (fits(dotted(type.name), isTelling ? parts : ["", ""])) this.candidates.add(type);
      } else if (this.casts.size === 0) this.unseen.named().each(this.candidates.add);
    });
  }

  narrow(name: string): void {
    if (this.casts.size < this.casts.add(name).size && (this.isFree || this.isLost)) this.admit(name);
  }

  private admit(name: string): void {
    this.behind(() => {
      this.unseen.assumed.add("cast-types");
      const { classes } = this.world;
      for (const type of classes.subtypes(classes.named(name)))
        if (!type.is(Access.interface | Access.abstract)) this.candidates.add(type);
    });
  }

  private begin(): void {
    if (this.isBegun) return;
    this.isBegun = true;
    this.each((from, type) => this.world.initialise(from, type, Steps.reflection));
  }

  private behind(spread: (spot: Node) => void): void {
    const what = this.isLost ? "creates an object of a computed class" : "loads a class by a computed name";
    this.unseen.at(this.site, "computed-reflection", what, spread);
  }
}
