/**
 * Finds what a sink names: `[OBJECT:]Type.method[(parameters)]`, a whole type, `package.*`, `OBJECT:*` or
 * `FILE:LINE`. Outer names may be left out, and then all that fits counts.
 */
import type { Reason } from "../trace/vocabulary.ts";
import type { Container, Method, Program, Type } from "./front-end.ts";
import { dotted, parseSink } from "./sink-syntax.ts";

export interface Located {
  /** Any of them counts. */
  nodes: (Method | Type | Container)[];
  /** Why it may also be something that could not be read. */
  doubt?: Reason | undefined;
  /** Names that the user may have meant. */
  nearby: string[];
}

const CONSTRUCTORS = ["<init>", ".ctor"];

const endsWith = (name: string, tail: string): boolean => name === tail || name.endsWith(`.${tail}`);
const lastPart = (name: string): string => name.slice(name.lastIndexOf(".") + 1);

export const nameOf = ({ type, name }: Method): string => `${type.name}.${name}`;

function isCalled({ name, packages }: Container, object: string): boolean {
  const file = name.slice(name.lastIndexOf("/") + 1);
  const names = [
    name,
    file,
    file.replace(/\.\w+$/, ""),
    ...packages.flatMap((each) => [each.name, each.name.replace(/^.*:/, "")]),
  ];
  return names.some((each) => each.toLowerCase() === object.toLowerCase());
}

export class Locator {
  private byLastPart: Map<string, { type: Type; name: string }[]> | undefined;

  constructor(private readonly program: Program) {}

  /** `within` narrows the search to those containers. */
  locate(sink: string, within?: readonly Container[]): Located {
    const [, file, line] = /^([^()]+):(\d+)$/.exec(sink.trim()) ?? [];
    if (file) return this.atLine(file, Number(line), new Set(within ?? this.program.containers));
    const { object, name, parameters } = parseSink(sink);
    const all = within ?? this.program.containers;
    const containers = object === undefined ? all : all.filter((each) => isCalled(each, object));
    if (name === "*" && (object !== undefined || within))
      return { nodes: [...containers], nearby: all.map(({ name }) => `${name}:*`) };

    if (containers.length === 0)
      return { nodes: [], nearby: all.map((each) => sink.replace(`${object}:`, () => `${each.name}:`)) };

    const scope = new Set(containers);
    const typesNamed = (tail: string): Type[] =>
      (this.index().get(lastPart(tail)) ?? []).flatMap(({ type, name }) =>
        scope.has(type.container) && endsWith(name, tail) ? type : [],
      );
    if (name.endsWith(".*")) return this.whole(this.below(name.slice(0, -2), scope));
    const typesOf = (owner: string): Type[] =>
      owner === "" ? [...this.program.types()].filter((type) => scope.has(type.container)) : typesNamed(owner);
    // What a compiler makes, such as `lambda$main$0`, has in its name what otherwise marks nesting.
    const made = /(?:^|[.#:])((?:[a-z_]\w*\$+)+\w*):?(?:\(|$)/.exec(sink.trim())?.[1];
    const isMade = (tail: string): boolean =>
      this.members(typesOf(name.slice(0, -tail.length - 1)), tail, false).methods.length > 0;
    const [, owner = "", member = name] =
      made && isMade(dotted(made))
        ? [name, name.slice(0, -made.length - 1), dotted(made)]
        : (/^(.*?)\.(\.?[^.]+)$/.exec(name) ?? []);
    const fits = (method: Method): boolean => !parameters || hasParameters(method, parameters);

    const types = typesOf(owner);
    const found = this.members(types, member, owner !== "");
    const outside = object === undefined && !within ? [...this.program.outside()] : [];
    const methods = [...found.methods, ...outside.filter((each) => endsWith(dotted(nameOf(each)), name))].filter(fits);
    const named = parameters ? [] : typesNamed(name).flatMap((type) => this.below(dotted(type.name), scope));
    const whole = this.whole(named);
    if (whole.nodes.length === 0 && methods.length === 0 && this.below(name, scope).length > 0)
      return { nodes: [], nearby: [`${sink}.*`] };
    const nearby = types.length > 0 ? found.names : [...this.index().keys()].map((each) => `${each}.${member}`);
    return {
      nodes: [...methods, ...whole.nodes],
      doubt: found.doubt ?? whole.doubt,
      nearby: nearby.map((each) => (types.length > 0 && owner !== "" ? `${owner}.${each}` : each)),
    };
  }

  /** `file` may have more or fewer folders than the compiler recorded. */
  private atLine(file: string, line: number, scope: ReadonlySet<Container>): Located {
    const { methods, doubt } = this.read([...this.program.types()].filter((type) => scope.has(type.container)));
    const asked = `/${file.replaceAll("\\", "/")}`;
    const isIn = ({ source }: Method): boolean =>
      source !== undefined && (asked.endsWith(`/${source.file}`) || `/${source.file}`.endsWith(asked));
    return { nodes: methods.filter((method) => isIn(method) && method.holdsLine?.(line)), doubt, nearby: [] };
  }

  private index(): Map<string, { type: Type; name: string }[]> {
    this.byLastPart ??= Map.groupBy(
      Array.from(this.program.types(), (type) => ({ type, name: dotted(type.name) })),
      ({ name }) => lastPart(name),
    );
    return this.byLastPart;
  }

  /** The types of a package, or a type with those nested in it. */
  private below(outer: string, scope: ReadonlySet<Container>): Type[] {
    return [...this.index().values()]
      .flat()
      .flatMap(({ type, name }) => (scope.has(type.container) && `.${name}.`.includes(`.${outer}.`) ? type : []));
  }

  private members(types: readonly Type[], member: string, isQualified: boolean) {
    const { methods, doubt } = this.read(types);
    const isNamed = ({ name, type }: Method): boolean =>
      dotted(name) === member ||
      endsWith(dotted(name), member) ||
      (CONSTRUCTORS.includes(name) && (CONSTRUCTORS.includes(member) || member === lastPart(dotted(type.name))));
    const meant = isQualified ? types.flatMap((type) => this.program.meanings(type, member)) : [];
    return { methods: [...methods.filter(isNamed), ...meant], doubt, names: methods.map(({ name }) => name) };
  }

  private whole(types: readonly Type[]): Located {
    const { methods, doubt } = this.read(types);
    return { nodes: methods.length > 0 ? methods : [...types], doubt, nearby: [] };
  }

  private read(types: readonly Type[]): { methods: Method[]; doubt: Reason | undefined } {
    const each = types.map((type) => this.program.methodsOf(type));
    return {
      methods: each.flatMap((methods) => ("code" in methods ? [] : methods)),
      doubt: each.find((methods) => "code" in methods),
    };
  }
}

function hasParameters({ parameters }: Method, wanted: readonly string[]): boolean {
  return (
    parameters.length === wanted.length &&
    parameters.every((each, index) => endsWith(dotted(each), wanted[index] as string))
  );
}
