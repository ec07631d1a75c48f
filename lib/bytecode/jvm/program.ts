/**
 * The JVM front end. In `imports` mode the same analysis runs, and besides, a loaded class loads all that it names and
 * counts with all its methods. No JDK is read: what is known of the platform is in the fact pack.
 */

import { reasonOf } from "../../damage.ts";
import { JVM_FACTS } from "../../facts/jvm.ts";
import { Strength } from "../../graph/solver.ts";
import { type Assumption, distinctReasons, type Reason } from "../../trace/vocabulary.ts";
import type { Container, EntryPoint, FrontEnd, Method, Program, Type, Workspace } from "../front-end.ts";
import { type MethodGraph, type Node, Steps } from "../graph.ts";
import { nameOf } from "../sinks.ts";
import { Access } from "./class-file.ts";
import { ClassPath } from "./class-path.ts";
import { Classes, Copy, JavaMethod } from "./classes.ts";
import { dotted, slashed } from "./descriptors.ts";
import { Entries } from "./entries.ts";
import { followInlined } from "./inlining.ts";
import { Interpreter } from "./interpreter.ts";
import { Linker } from "./linker.ts";
import { Reflection } from "./reflection.ts";
import { Services } from "./services.ts";
import { Skimmer } from "./skim.ts";
import { Unseen } from "./unseen.ts";
import { UNKNOWN } from "./values.ts";
import { Action, World } from "./world.ts";

/** How many of the methods that only blind spots lead to are interpreted, before the rest are skimmed. */
const INTERPRETED_GUESSES = 2000;

const hasCode = (method: JavaMethod): boolean => !method.is(Access.abstract);

class Solution {
  readonly world: World;
  readonly unseen: Unseen;
  readonly services: Services;
  private readonly linker: Linker;
  private readonly skimmer: Skimmer;
  private guesses = 0;

  constructor(
    private readonly graph: MethodGraph,
    classes: Classes,
    private readonly mode: Workspace["mode"],
  ) {
    this.world = new World(graph, classes, mode === "imports");
    this.unseen = new Unseen(this.world);
    this.services = new Services(this.world);
    this.linker = new Linker(this.world);
    this.skimmer = new Skimmer(this.world, this.linker);
    const reflection = new Reflection(this.world, this.unseen, this.services);
    this.world.model = (...call) => reflection.model(...call);
  }

  expand(node: Node): void {
    if (node instanceof JavaMethod) this.run(node);
    else if (node instanceof Copy) this.load(node);
    else if (node instanceof Action) node.run(node);

    this.world.flow.settle();
  }

  private run(method: JavaMethod): void {
    const { graph, world } = this;
    graph.edge(method, method.type, Steps.link);
    if (method.type.of.isLauncher) return;
    // A bridge that differs only in its result cannot be told from its method by name and parameters.
    for (const other of method.type.methods)
      if (
        other.is(Access.bridge) &&
        other.name === method.name &&
        `${other.shape.parameters}` === `${method.shape.parameters}`
      )
        graph.edge(method, other, Steps.reference);
    if (method.is(Access.native)) {
      for (const input of world.inputsOf(method)) world.flow.escape(input);
      world.flow.pipe(UNKNOWN, method.result);
      this.unseen.foreign({ node: method, method, offset: 0 }, "native-code", "is native code");
      return;
    }
    try {
      const mayBeSkimmed = graph.current === Strength.blind && ++this.guesses > INTERPRETED_GUESSES;
      if (!mayBeSkimmed || !this.skimmer.skim(method)) new Interpreter(world, this.linker, method).run();
    } catch (error) {
      graph.blindSpot(method, reasonOf(error, "damaged-class", `${nameOf(method)} in ${method.type.container.name}`));
    }
  }

  private load(copy: Copy): void {
    const { graph, world } = this;
    const { file, damage } = copy;
    graph.edge(copy, copy.container, Steps.link);
    if (damage) graph.blindSpot(copy, damage);
    if (file && file.name !== copy.of.name && graph.current !== Strength.blind) {
      const message = `${copy.name} in ${copy.container.name} cannot be read: its file holds ${dotted(file.name)}`;
      graph.blindSpot(copy, { code: "damaged-class", message });
    }
    world.loaded.add(copy.of);
    followInlined(world, this.unseen, copy);
    for (const above of copy.of.supertypes) world.load(copy, above);
    for (const name of copy.of.mentions) {
      const type = world.classes.find(slashed(name));
      if (type) world.flow.release(type.literal);
    }
    if (this.mode === "semantic" || !file) return;
    for (const method of copy.methods.filter(hasCode)) graph.edge(copy, method, Steps.implicit);
    for (const name of file.named()) world.mention(copy, name);
  }
}

class JavaProgram implements Program {
  readonly containers: readonly Container[];
  private readonly classes: Classes;
  private solution: Solution | undefined;

  constructor(
    private readonly path: ClassPath,
    private readonly workspace: Workspace,
  ) {
    this.containers = path.archives;
    this.classes = new Classes(path.archives);
  }

  solve(graph: MethodGraph): EntryPoint[] {
    const solution = new Solution(graph, this.classes, this.workspace.mode);
    const entries = new Entries(solution.world, solution.unseen, this);
    entries.root(this.path, this.workspace.entries);
    solution.services.start(entries.isHosted);
    for (const reason of this.path.damage) graph.blindSpot(undefined, reason);
    solution.world.flow.settle();
    graph.solve((node) => solution.expand(node));
    this.solution = solution;
    return entries.found;
  }

  types(): Type[] {
    return this.classes.present.flatMap(({ copies }) => copies);
  }

  methodsOf(type: Type): readonly Method[] | Reason {
    return type instanceof Copy ? (type.damage ?? type.methods.filter(hasCode)) : [];
  }

  meanings(type: Type, name: string): Method[] {
    if (!(type instanceof Copy)) return [];
    const declared = [...type.of.ancestors].map((each) => each.called(name));
    const [own = []] = declared;
    const isInherited = ({ member }: JavaMethod) => !own.some((each) => each.member.descriptor === member.descriptor);
    const visible = name.startsWith("<") ? [] : [...own, ...declared.flat().filter(isInherited)];
    return visible.flatMap(({ member, isVirtual }) => {
      const found = (each: typeof type.of) => each.find(name, member.descriptor, isVirtual).methods;
      const meant = found(type.of);
      if (meant.every(hasCode)) return meant.filter((each) => each.type.of !== type.of);
      return this.classes.subtypes(type.of).flatMap(found).filter(hasCode);
    });
  }

  outside(): Iterable<Method> {
    return this.solution?.world.outside.values() ?? [];
  }

  assumptions(): Assumption[] {
    const unseen = this.solution?.unseen;
    unseen?.assumed.add("class-path").add("platform");
    if (JVM_FACTS.inliningRuntimes.some((name) => this.classes.find(name))) unseen?.assumed.add("no-inlined-copies");
    return distinctReasons(unseen?.assumptions() ?? []);
  }
}

export const JVM: FrontEnd = {
  language: "jvm",
  facts: JVM_FACTS,
  open(workspace) {
    const path = ClassPath.of(workspace);
    return path && new JavaProgram(path, workspace);
  },
};
