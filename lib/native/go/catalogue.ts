/**
 * Every copy of every source function, by package and name: its own code, its instances for type arguments, its
 * wrappers, and the calls of it that were inlined. A package is known by its path without any `vendor/`.
 */
import { type GoName, isDistributed, parseName, withoutVendor } from "./names.ts";
import type { GoProgram } from "./program.ts";
import { type Copy, OWN } from "./tables.ts";
import type { GoType } from "./types.ts";

/** One name of the function table. It has no copies only if the inlining tables are damaged. */
export interface Linked extends GoName {
  name: string;
  copies: Copy[];
}

export interface GoPackage {
  functions: Map<string, Linked[]>;
  types: Map<string, GoType[]>;
  /** The types that have a method among `functions`. Not all of them have a descriptor. */
  receivers: Set<string>;
}

/** A name that holds one of these was not written by the linker. */
const GARBAGE = /[\p{Cc}\ufffd]/u;

export class Catalogue {
  readonly all: Linked[] = [];
  /** The name of each function of the table. */
  readonly hosts: Linked[] = [];
  readonly packages = new Map<string, GoPackage>();
  /** Closures, by each `Function` and `Type.Method` that their names say may enclose them. */
  readonly closures = new Map<string, Linked[]>();

  constructor(private readonly program: GoProgram) {
    const { functions, types } = program;
    const byOffset = new Map<number, Linked>();
    for (const [offset, name] of functions.names) {
      if (GARBAGE.test(name)) throw functions.damaged("a name is no text");
      if (name !== "") byOffset.set(offset, this.add(name));
    }
    for (let host = 0; host < functions.count; host++) {
      for (let call = OWN, count = functions.inlinedCount(host); call < count; call++) {
        const copy = { host, call };
        const linked = byOffset.get(functions.nameOffset(copy));
        if (!linked) throw functions.damaged("a function has no name");
        linked.copies.push(copy);
        if (call === OWN) this.hosts.push(linked);
      }
    }
    for (const type of types.byAddress.values()) {
      if (type.declared) this.open(type.declared.importPath).types.getOrInsert(type.declared.name, []).push(type);
    }
  }

  /** The linker calls the program's own package `main`, whatever its path. */
  keyOf(importPath: string): string {
    return importPath === this.program.info.mainPackage ? "main" : withoutVendor(importPath);
  }

  find(importPath: string, symbol: string): Linked[] {
    return this.packages.get(this.keyOf(importPath))?.functions.get(symbol) ?? [];
  }

  /** Whether all that the program holds of a package is the Go distribution's vendored copy. */
  isDistributed(key: string): boolean {
    const names = [...(this.packages.get(key)?.functions.values() ?? [])].flat();
    return names.every(({ importPath }) => isDistributed(importPath));
  }

  private add(name: string): Linked {
    const { importPath, symbol, enclosing } = parseName(name);
    const linked: Linked = { name, importPath, symbol, enclosing, copies: [] };
    this.all.push(linked);
    const { functions, receivers } = this.open(importPath);
    functions.getOrInsert(symbol, []).push(linked);
    if (!enclosing && symbol.includes(".")) receivers.add(symbol.slice(0, symbol.indexOf(".")));
    enclosing?.forEach((part, index) => {
      this.closures.getOrInsert(part, []).push(linked);
      if (index > 0) this.closures.getOrInsert(`${enclosing[index - 1]}.${part}`, []).push(linked);
    });
    return linked;
  }

  private open(importPath: string): GoPackage {
    return this.packages.getOrInsertComputed(this.keyOf(importPath), () => ({
      functions: new Map(),
      types: new Map(),
      receivers: new Set(),
    }));
  }
}
