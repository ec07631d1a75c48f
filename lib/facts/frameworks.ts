/** What `assay trace` knows of languages, libraries and web frameworks, whatever the family of defects. */
import pack from "./frameworks.json";
import { pathPattern } from "./paths.ts";

export const FRAMEWORK_FACTS = pack;

function mapValues<Key extends string, From, To>(record: Record<Key, From>, change: (value: From) => To) {
  const entries = Object.entries<From>(record).map(([key, value]) => [key, change(value)]);
  return Object.fromEntries(entries) as Record<Key, To>;
}

export const FRAMEWORKS = {
  /**
   * By the way to a function. `keeps` give their argument, `converts` text that holds it, and `decodes` text that may
   * hold what the argument did not. The result of a `neutral` one says nothing of the characters in its argument.
   */
  ...mapValues(pack.calls, pathPattern),
  /** By a method's name, whatever its receiver. `readers` take a part of it, and `same` change no special character. */
  ...mapValues(pack.methods, (names): ReadonlySet<string> => new Set(names.split(" "))),
  names: mapValues(pack.names, (source) => new RegExp(source, "i")),
  /** Which parts of a request its sender chooses, by their members' names. `()` starts what is read through a method. */
  requests: mapValues(pack.requests, (source) => new RegExp(source)),
  /** By package. */
  frameworks: new Map(
    Object.entries(pack.frameworks).flatMap(([name, packages]) =>
      packages.split(" ").map((each) => [each, name] as const),
    ),
  ),
  socketPackages: pack.socketPackages,
  /** These call the function at one position with the arguments from another on. */
  forwarders: pack.forwarders.map((each) => ({ ...each, calls: pathPattern(each.calls) })),
  /** Classes whose instances hold a request: by member, the part of the request that it is. */
  views: pack.views.map(({ bases, kind, members }) => ({
    bases: pathPattern(bases),
    kind,
    members: new Map(Object.entries<string[] | undefined>(members)),
  })),
  /** Python's decorators, as they are written, that make all of a function's parameters input. */
  decorators: mapValues(pack.decorators, pathPattern),
  forms: mapValues(pack.forms, pathPattern),
  nest: {
    routes: new RegExp(pack.nest.routes),
    parameters: new Map(Object.entries(pack.nest.parameters)),
    responses: new RegExp(pack.nest.responses),
    numbers: new RegExp(pack.nest.numbers),
  },
  next: mapValues(pack.next, (source) => new RegExp(source)),
};
