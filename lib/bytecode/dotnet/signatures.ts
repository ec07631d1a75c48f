/**
 * Signatures (ECMA-335 II.23.2) as trees. Two are the same if their texts are, so assemblies and custom modifiers are
 * ignored: that can only make more methods match.
 */
import type { Assembly } from "./assembly.ts";
import type { Class } from "./members.ts";
import { type Cursor, Table, tokenOf } from "./metadata.ts";

export interface Shape {
  /** Undefined for a primitive, a variable, an array or a pointer. */
  type?: Class;
  /** A type parameter of the type (`!0`) or of the method (`!!0`) in whose scope it stands. */
  variable?: { index: number; ofMethod: boolean };
  /** Type arguments, or the element. */
  parts: readonly Shape[];
  /** The signature says that it is a value type. */
  isValue?: boolean;
  /** The assembly that it was asked of, if that only forwards it. */
  via?: Assembly | undefined;
  text: string;
}

export interface Signature {
  hasThis: boolean;
  arity: number;
  returns: Shape;
  parameters: Shape[];
  text: string;
}

const NAMES = "- void bool char sbyte byte short ushort int uint long ulong float double string".split(" ");
const PRIMITIVES = new Map<number, Shape>(
  [...NAMES.entries().drop(1), [0x16, "typedref"], [0x18, "nint"], [0x19, "nuint"], [0x1c, "object"]].map(
    ([code, text]) => [code as number, { text: text as string, parts: [] }],
  ),
);
const MAX_DEPTH = 200;
const TYPE_TABLES = [Table.TypeDef, Table.TypeRef, Table.TypeSpec];

export const shapeOf = (type: Class): Shape => ({ type, parts: [], text: type.name });

/** Puts a type's arguments in the place of its parameters. */
export function substitute(text: string, parts: readonly string[]): string {
  if (parts.length === 0 || !text.includes("!")) return text;
  return text.replace(/(?<!!)!(\d+)/g, (whole, index) => parts[Number(index)] ?? whole);
}

export class SignatureReader {
  private depth = 0;

  constructor(
    private readonly cursor: Cursor,
    private readonly resolve: (token: number) => Shape,
  ) {}

  /** A method's or a property's. */
  method(): Signature {
    const flags = this.cursor.byte();
    const arity = flags & 0x10 ? this.cursor.number() : 0;
    const count = this.cursor.number();
    const returns = this.shape();
    const parameters = this.several(count);
    const text = `${arity}(${parameters.map((each) => each.text)})${returns.text}`;
    return { hasThis: (flags & 0x60) === 0x20, arity, returns, parameters, text };
  }

  field(): Shape {
    this.cursor.byte();
    return this.shape();
  }

  /** A method's locals or type arguments. */
  list(): Shape[] {
    this.cursor.byte();
    return this.several(this.cursor.number());
  }

  shape(): Shape {
    if (++this.depth > MAX_DEPTH) throw this.cursor.file.damaged("a signature is nested too deeply");
    const shape = this.element(this.cursor.byte());
    this.depth--;
    return shape;
  }

  private several(count: number): Shape[] {
    const shapes: Shape[] = [];
    while (shapes.length < count) shapes.push(this.shape());
    return shapes;
  }

  private element(code: number): Shape {
    const { cursor } = this;
    switch (code) {
      case 0x0f:
        return this.around("", "*");
      case 0x10:
        return this.around("ref ", "");
      case 0x1d:
        return this.around("", "[]");
      case 0x11:
      case 0x12: {
        const coded = cursor.number();
        const shape = this.resolve(tokenOf(TYPE_TABLES[coded & 3] ?? Table.Module, coded >>> 2));
        return code === 0x11 ? { ...shape, isValue: true } : shape;
      }
      case 0x13:
      case 0x1e: {
        const [index, ofMethod] = [cursor.number(), code === 0x1e];
        return { variable: { index, ofMethod }, parts: [], text: `${ofMethod ? "!!" : "!"}${index}` };
      }
      case 0x14: {
        const [element, rank] = [this.shape(), cursor.number()];
        for (let lists = 2; lists > 0; lists--) for (let left = cursor.number(); left > 0; left--) cursor.number();
        return { parts: [element], text: `${element.text}[${",".repeat(Math.max(0, Math.min(rank, 32) - 1))}]` };
      }
      case 0x15: {
        const [generic, parts] = [this.shape(), this.several(cursor.number())];
        return { ...generic, parts, text: `${generic.text}<${parts.map((each) => each.text)}>` };
      }
      case 0x1b: {
        const { parameters, returns } = this.method();
        const parts = [...parameters, returns];
        return { parts, text: `delegate*<${parts.map((each) => each.text)}>` };
      }
      // Custom modifiers.
      case 0x1f:
      case 0x20:
        cursor.number();
        return this.shape();
      // The start of variable arguments, and a pinned local.
      case 0x41:
      case 0x45:
        return this.shape();
    }
    const primitive = PRIMITIVES.get(code);
    if (!primitive) throw cursor.file.damaged(`a signature has the unknown element type 0x${code.toString(16)}`);
    return primitive;
  }

  private around(before: string, after: string): Shape {
    const element = this.shape();
    return { parts: [element], text: `${before}${element.text}${after}` };
  }
}
