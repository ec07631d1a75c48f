/** The methods of the built-in containers and of text. One that has no model here hands its object to the platform. */
import { PYTHON } from "../../../facts/python.ts";
import { fixedText } from "../../flow/keys.ts";
import { Cell, ELEMENT, type Value } from "../../flow/values.ts";
import { passing } from "./calls.ts";
import type { PythonMachine } from "./machine.ts";
import { type Arguments, type Container, isSpecial, type PythonCall } from "./objects.ts";

/** The field of a generator that holds what is sent to it. */
export const SENT = "sent";

const CHANGES: Record<string, (text: string) => string> = {
  lower: (text) => text.toLowerCase(),
  upper: (text) => text.toUpperCase(),
  strip: (text) => text.trim(),
};

export const hasMember = (name: string): boolean => PYTHON.containerMethods.has(name) || isSpecial(name);

export function callContainerMethod(
  m: PythonMachine,
  container: Container,
  name: string,
  call: PythonCall,
  given: Arguments,
): void {
  if (!hasMember(name)) return;
  const { cells, containers, calls, heap } = m;
  const argument = (at: number): Cell | undefined => calls.argument(given, at, undefined, call);
  const give = (cell: Cell | undefined): void => cells.flow(cell, call.result);
  const self = cells.only(container);
  const values = (): Cell => containers.valuesOf(container, call);
  const isDict = container.form === "dict";
  const iterator = (elements: () => Cell | undefined): Cell =>
    containers.view(container, `.${name}`, (result) => cells.add(result, containers.create("iterator", elements())));
  const pair = (): Cell =>
    containers.view(container, " pair", (result) =>
      cells.flow(containers.tuple(containers.keysOf(container, call), values()), result),
    );
  call.targets ||= 1;
  switch (PYTHON.containerMethods.get(name)) {
    case "append":
      if (container.form === "set") m.operators.hash(argument(0), call);
      return void heap.store(container, ELEMENT, calls.rest(given, 0, call));
    case "extend":
      if (!isDict) return void heap.store(container, ELEMENT, containers.iterate(calls.rest(given, 0, call), call));
      for (const [key, value] of given.named ?? []) containers.putAt(container, key, value, call);
      return void containers.include(container, cells.union(argument(0), given.mappings), call);
    case "combine":
      return void containers.result(
        call,
        "set",
        cells.union(values(), containers.iterate(calls.rest(given, 0, call), call)),
      );
    case "setdefault":
      containers.put(container, argument(0), argument(1), call);
      return void containers.read(container, argument(0), call, call.result);
    case "get":
      give(argument(1));
      return void containers.read(container, argument(0), call, call.result);
    case "set":
      return void containers.put(container, argument(0), argument(1), call);
    case "next":
      return void give(values());
    case "send":
      heap.store(container, SENT, argument(0));
      return void give(values());
    case "throw":
      calls.handOver(given, call);
      return void give(values());
    case "keys":
      return void give(iterator(() => containers.keysOf(container, call)));
    case "values":
      return void give(iterator(values));
    case "items":
      return void give(iterator(pair));
    case "iterate":
      return void give(iterator(() => containers.iterate(self, call)));
    case "pair":
      return void give(pair());
    case "copy":
      if (isDict) containers.include(containers.result(call, "dict"), self, call);
      else containers.result(call, container.form === "tuple" ? "list" : container.form, values());
      return;
    case "sort":
      return void m.operators.order(values(), calls.argument(given, undefined, "key", call), call);
    case "search":
      return void m.operators.compare("==", containers.iterate(self, call), argument(0), call);
    case "inspect":
      return void containers.iterate(argument(0), call);
    default:
      m.escape(self, call);
      calls.unseen(call, given);
  }
}

export function callTextMethod(m: PythonMachine, text: Value, name: string, call: PythonCall, given: Arguments): void {
  const { cells, containers, calls } = m;
  const model = PYTHON.textMethods.get(name);
  if (!model && !isSpecial(name)) return;
  call.targets ||= 1;
  const known = text.kind === "text" ? text.text : undefined;
  const [first, second] = given.positional.map(fixedText);
  const change = given.positional.length === 0 && !given.spread && !given.loose ? CHANGES[name] : undefined;
  if (known !== undefined && change) return void cells.flow(cells.text(change(known)), call.result);
  if (
    known !== undefined &&
    name === "replace" &&
    given.positional.length === 2 &&
    first &&
    second !== undefined &&
    !second.includes(first)
  )
    return void cells.flow(cells.text(known.split(first).join(second)), call.result);
  switch (model) {
    case "test":
      return;
    case "same":
      return void cells.add(call.result, text);
    case "split": {
      const separator = given.positional.length === 0 ? /\s+/ : first;
      const isWhole = name === "split" && given.positional.length < 2 && !given.named && !given.spread && !given.loose;
      const parts = isWhole && separator ? known?.split(separator).map((part) => cells.text(part)) : undefined;
      const list = containers.result(call, "list");
      for (const part of parts ?? [m.anyText]) m.heap.store(list, ELEMENT, part);
      return;
    }
    case "join":
      containers.iterate(calls.argument(given, 0, undefined, call), call);
      break;
    case "format":
      // A field such as `{0.name}` reads any attribute.
      if (known === undefined || /\{[^}]*[.[]/.test(known)) calls.handOver(given, call);
      else {
        const mapping = name === "format" ? given.mappings : given.positional[0];
        m.operators.write(
          cells.union(calls.rest(given, 0, call), ...(given.named?.values() ?? []), containers.values(mapping, call)),
          call,
        );
      }
      if (known !== undefined) return void cells.add(call.result, templateOf(m, known, /[{}].*[{}]|[{}]/s));
      break;
    case "translate":
      containers.item(calls.argument(given, 0, undefined, call), new Cell(), call);
      break;
    case undefined:
      calls.handOver(passing(calls.rest(given, 0, call)), call);
  }
  cells.flow(m.anyText, call.result);
}

/** Text that starts and ends as a template does, around what `fields` matches. */
export function templateOf(m: PythonMachine, template: string, fields: RegExp): Value {
  return m.templates.getOrInsertComputed(`${fields.source}\0${template}`, () => {
    const [before = "", after = ""] = template.split(fields);
    return { kind: "joined", parts: [m.cells.text(before), m.cells.unknown, m.cells.text(after)] };
  });
}
