/** What the body of one function can bring to life, and what is known of a value in it. */
import type { DynamicCall } from "../../../facts/go.ts";
import type { GoRoutine, GoVariable } from "../read/unit.ts";
import type { Type, TypeOf } from "./types.ts";

export type Use = { line: number } & (
  | { kind: "call" | "reference"; routines: readonly GoRoutine[] }
  /** It reads or writes a package-level variable. With `isLost`, the variable's type was not worked out. */
  | { kind: "variable"; variable: GoVariable; isLost?: true }
  /** A value of this type may be stored in an interface. */
  | { kind: "escape"; type: Type }
  /** It asks a value for a method. With no interface, any type may be the value's. */
  | { kind: "ask"; key: string; through?: TypeOf<"interface"> }
  /** It names a function, a type or `Type.Method` of the standard library. */
  | { kind: "standard"; path: string; name: string; isCalled: boolean }
  /**
   * It finds code by name. `subject` is the one type that it looks in, and `name` the one name, where those are known.
   */
  | { kind: "dynamic"; call: DynamicCall; what: string; subject?: Type; name?: string }
);

export interface Operand {
  type: Type;
  /** It is the type itself, and no value of it. */
  isType?: true;
  /** A generic function, whose type arguments may be inferred from wherever it goes. */
  isGeneric?: true;
  builtin?: string;
  /** The functions that it is known to be. */
  routines?: readonly GoRoutine[];
  /** For a `reflect.Value` or `reflect.Type`, the type that it is known to describe. */
  reflects?: Type;
}

export interface Body {
  uses: Use[];
  /** It calls something, so running it may have an effect. */
  hasCall: boolean;
}
