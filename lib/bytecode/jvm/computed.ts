/**
 * A class that is loaded by a computed name. It may be any class that fits the name's constant parts, or any subtype
 * of what its instances are cast to. With neither, it may be any class at all if the use is deliberate, and is otherwise
 * taken to be one that the program or its configuration names.
 */
import { JVM_FACTS } from "../../facts/jvm.ts";
import { type Node, Steps } from "../graph.ts";
import { Access } from "./class-file.ts";
import type { JavaClass } from "./classes.ts";
import { fits, slashed } from "./descriptors.ts";
import type { Unseen } from "./unseen.ts";
import { type Atom, type Computed, Pool } from "./values.ts";
import type { Site, World } from "./world.ts";

export type Act = (from: Node, type: JavaClass) => void;

const FOLLOWED_STEPS = 6;

export class ComputedClass implements Computed {
  readonly type = this.atom("computed-class", FOLLOWED_STEPS);
  readonly instance = this.atom("computed-instance", FOLLOWED_STEPS);
  private readonly candidates = new Pool<JavaClass>();
  /** Its own candidates, and lists that it shares with others. */
  private readonly sources = new Pool<Pool<JavaClass>>();
  private readonly casts = new Set<string>();
  private readonly patterns = new Map<string, readonly string[]>();
  /** The application computed the name, and gave it to a library. */
  isGiven = false;
  /** Live code looks up its methods, which needs no cast. */
  isSearched = false;
  private readonly uses = new Set<string>();
  private isAlwaysCast = false;
  private isKeptUncast = false;
  private isExposed = false;
  private isOpen = false;
  private isFree = false;
  private isBegun = false;

  /** With `isLost`, the class came by a way that is not followed, so only a cast says what it may be. */
  constructor(
    private readonly world: World,
    private readonly unseen: Unseen,
    readonly site: Site,
    private readonly isLost = false,
  ) {}

  /** Live code creates or searches it. The same `what` is done only once. `onGuess` is for a library's class. */
  use(what: string, act: Act, onGuess = act): void {
    if (this.uses.size < this.uses.add(what).size)
      this.each(what, (from, type) => (this.isOpen || type.isOwn ? act : onGuess)(from, type));
  }

  expose(): void {
    if (!this.isExposed)
      this.each(`expose in ${this.site.method.type.container.name}`, (_, type) =>
        this.unseen.exposeAt(this.site, type),
      );
    this.isExposed = true;
  }

  /** Acts on each candidate, behind the blind spot. */
  private each(what: string, act: Act): void {
    this.sources.add(this.candidates);
    this.behind((spot) => this.sources.each((source) => source.once(what, (type) => act(spot, type))));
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
      const isCast = this.isAlwaysCast || (this.casts.size > 0 && !this.isKeptUncast);
      const isBounded = isCast && !this.isSearched;
      this.isOpen ||= !isBounded && this.unseen.isLive(this.site) && (this.isGiven || this.site.method.type.of.isOwn);
      if (isTelling || this.isOpen) {
        const wanted = isTelling ? parts.map(slashed) : ["", ""];
        for (const type of present) if (fits(type.name, wanted)) this.candidates.add(type);
      } else if (!isBounded) for (const names of this.unseen.named(this.site)) this.sources.add(names);
    });
  }

  /** An instance went where it is not followed, so a cast that depends on a test need not be its only use. */
  keepUncast(): void {
    this.isKeptUncast = true;
  }

  narrow(name: string, isTested: boolean): void {
    if (JVM_FACTS.commonTypes.includes(name)) return;
    this.isAlwaysCast ||= !isTested;
    if (this.casts.size < this.casts.add(name).size && (this.isFree || this.isLost)) this.admit(name);
  }

  private admit(name: string): void {
    this.behind(() => {
      this.unseen.assumed.add("cast-types");
      const { classes } = this.world;
      const bound = classes.named(name);
      // Every library has lists and exceptions, and such a cast says too little of a class whose origin is not known.
      if (this.isLost && bound.outside && !this.unseen.isDeliberate(this.site)) return;
      const isNear = this.unseen.nearness(this.site);
      for (const type of classes.subtypes(bound).filter((each) => !bound.outside || isNear(each)))
        if (!type.is(Access.interface | Access.abstract)) this.candidates.add(type);
    });
  }

  private atom(kind: "computed-class" | "computed-instance", steps: number): Atom {
    return { kind, by: this, onward: steps === 0 ? undefined : this.atom(kind, steps - 1) };
  }

  private begin(): void {
    if (this.isBegun) return;
    this.isBegun = true;
    this.each("initialise", (from, type) => this.world.initialise(from, type, Steps.reflection));
  }

  private behind(spread: (spot: Node) => void): void {
    const what = this.isLost ? "creates an object of a computed class" : "loads a class by a computed name";
    this.unseen.at(this.site, "computed-reflection", what, spread);
  }
}
