/** The methods of NestJS's controllers. */
import { FRAMEWORKS } from "../../facts/frameworks.ts";
import { type Entry, type Input, REQUEST } from "./inputs.ts";
import type { Resolver } from "./resolver.ts";
import { fixed, type Spelling } from "./spelling.ts";
import { type Call, type Fn, NONE, nameOf, positionalOf, type Term, type TermOf, textIn } from "./terms.ts";

const { nest } = FRAMEWORKS;

const lastName = (term: Term): string => nameOf(term).replace(/.*\./, "");

const decoratorsOf = ({ summary }: Fn, nodes: Fn["routine"]["decorators"]): Call[] =>
  (nodes ?? []).map((node) => summary.decorators.get(node)).filter((term) => term?.kind === "call");

export function nestEntry(fn: Fn, resolver: Resolver, spelling: Spelling): Entry | undefined {
  const decorators = decoratorsOf(fn, fn.routine.decorators);
  const route = decorators.find(({ callee }) => nest.routes.test(lastName(callee)));
  if (!route) return undefined;
  const [inputs, answers] = [new Map<Term, Input>(), new Map<Term, string>()];
  for (const parameter of fn.parameters) {
    for (const decorator of decoratorsOf(fn, parameter.declared.decorators)) {
      if (nest.responses.test(lastName(decorator.callee))) answers.set(parameter, "?res");
      const input = inputOf(parameter, decorator, resolver);
      if (input) inputs.set(parameter, input);
    }
  }
  const owner = fn.term.home?.kind === "instance" ? fn.term.home.of : NONE;
  const ofClass = decoratorsOf(fn, resolver.functions(owner)[0]?.routine.decorators);
  const prefix = ofClass.find(({ callee }) => lastName(callee) === "Controller");
  const path = [prefix, route].map((each) => fixed(spelling, each && positionalOf(each)[0]) ?? "").join("/");
  return {
    kind: "nest",
    trust: "request-input",
    inputs,
    answers,
    earlier: [[...ofClass, ...decorators].filter((each) => each !== route && each !== prefix)],
    route: `${lastName(route.callee).toUpperCase()} ${`/${path}`.replace(/\/+/g, "/")}`,
  };
}

/** A pipe, or a class as its type, may validate it. */
function inputOf({ type }: TermOf<"parameter">, decorator: Call, resolver: Resolver): Input | undefined {
  const part = nest.parameters.get(lastName(decorator.callee));
  if (!part) return undefined;
  const given = positionalOf(decorator);
  const pipes = given.filter(({ kind }) => kind !== "constant").map(lastName);
  const isTyped = resolver.paths(type ?? NONE).includes("number");
  const model = resolver.meanings(type ?? NONE).find(({ kind }) => kind === "class");
  const isNumber = pipes.some((name) => nest.numbers.test(name));
  const key = textIn(given[0]);
  const limit = isNumber ? "number" : pipes.length > 0 || isTyped ? "unknown" : undefined;
  return { ...REQUEST, as: key ? [part, key] : [part], limit, model };
}
