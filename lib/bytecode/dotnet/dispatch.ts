/**
 * Which method answers each virtual call on an object of a given type (ECMA-335 II.10.3 and II.12.2). A call is known
 * by the method that it names and not by its type arguments, which covers variance. Where the rules would choose
 * between several methods, all count.
 */
import { DOTNET } from "../../facts/dotnet.ts";
import type { Class, Routine } from "./members.ts";
import { substitute } from "./signatures.ts";

interface Slot {
  /** The signature, in the terms of the type whose table this is. */
  text: string;
  body: Routine;
  /** The methods whose callers land here. */
  declarations: readonly Routine[];
  /** It overrides a method of a class that was not read. */
  isInherited: boolean;
}

/** Without a declaration, the caller is the framework. */
export interface Answer {
  declaration: Routine | undefined;
  body: Routine;
}

export class Dispatch {
  private readonly tables = new Map<Class, Map<string, readonly Slot[]>>();

  answers(type: Class): Answer[] {
    const { ancestors } = type;
    const table = this.tableOf(type);
    const answers: Answer[] = [];
    const add = (declaration: Routine | undefined, body: Routine): void => {
      const isOutside = declaration && (declaration.type.isOutside || declaration.type.isImported);
      if (!body.isAbstract) answers.push({ declaration: isOutside ? undefined : declaration, body });
    };
    const slots = [...table.values()].flat();
    for (const { declarations, body, isInherited } of slots) {
      for (const declaration of declarations) add(declaration, body);
      if (isInherited) add(undefined, body);
    }
    const explicit = new Set(slots.flatMap(({ declarations }) => declarations));
    const bases = new Set<Class>();
    for (let at: Class | undefined = type; at && !bases.has(at); at = at.base?.type) bases.add(at);
    for (const { type: contract, parts } of ancestors) {
      if (contract.isOutside && !bases.has(contract)) {
        const names = DOTNET.interfaces.get(contract.name);
        const candidates = names ? names.flatMap((name) => table.get(name) ?? []) : slots;
        for (const { body } of candidates) if (body.isPublic) add(undefined, body);
      }
      if (!contract.isInterface) continue;
      for (const method of contract.methods) {
        if (!method.isVirtual || method.isStatic) continue;
        const text = substitute(method.signature.text, parts);
        const found = table.get(method.name)?.filter((slot) => slot.text === text && slot.body.isPublic) ?? [];
        for (const { body } of found) add(method, body);
        // A method of the same name in a class that does not list the interface leaves the default in place.
        const lists = ({ body }: Slot): boolean => body.type.parents.some((parent) => parent.type === contract);
        const isReplaced = parts.length === 0 && (explicit.has(method) || found.some(lists));
        if (!method.isAbstract && !isReplaced) add(method, method);
      }
      for (const { declaration, body } of contract.overrides) if (!body.isStatic) add(declaration, body);
    }
    return answers;
  }

  private tableOf(type: Class): Map<string, readonly Slot[]> {
    const known = this.tables.get(type);
    if (known) return known;
    // This throws if the classes above form a loop.
    void type.ancestors;
    const { base } = type;
    const table = new Map(base?.type ? this.tableOf(base.type) : []);
    const parts = base?.parts.map(({ text }) => text) ?? [];
    const inherit = (slot: Slot): Slot => ({ ...slot, text: substitute(slot.text, parts) });
    if (parts.length > 0) for (const [name, slots] of table) table.set(name, slots.map(inherit));
    const explicit = Map.groupBy(type.overrides, ({ body }) => body);
    for (const body of type.methods) {
      if (!body.isVirtual || body.isStatic) continue;
      const { text } = body.signature;
      const slots = table.get(body.name) ?? [];
      const fitting = body.isNewSlot ? [] : slots.filter((slot) => slot.text === text && slot.body.type !== type);
      const named = explicit.get(body)?.map(({ declaration }) => declaration) ?? [];
      // With a covariant result it names the method that it overrides, and so answers for all that one does.
      const above = named.flatMap(
        (each) =>
          table.get(each.name)?.filter((slot) => slot.declarations.includes(each) && !each.type.isInterface) ?? [],
      );
      const taken = [...fitting, ...above];
      const declarations = [...new Set([...taken.flatMap((slot) => slot.declarations), ...named, body])];
      const isInherited = (!body.isNewSlot && fitting.length === 0) || taken.some((slot) => slot.isInherited);
      const kept = fitting.length === 1 ? slots.filter((slot) => slot !== fitting[0]) : slots;
      table.set(body.name, [...kept, { text, body, declarations, isInherited }]);
    }
    // The body may be an inherited method.
    for (const [body, list] of explicit) {
      if (body.type === type || body.isStatic) continue;
      const named = list.map(({ declaration }) => declaration);
      const widen = (slot: Slot): Slot =>
        slot.declarations.includes(body) ? { ...slot, declarations: [...slot.declarations, ...named] } : slot;
      table.set(body.name, table.get(body.name)?.map(widen) ?? []);
    }
    this.tables.set(type, table);
    return table;
  }
}
