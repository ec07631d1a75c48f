/**
 * When a name that the tables lack is a function that the program lacks. The tables list every function that has an
 * instruction, inlined or not. Each check here is a way in which code can be there all the same.
 *
 * One way cannot be checked, and is an assumption: an inlined call that the compiler folds wholly into its caller.
 */
import type { Assumption, Reason } from "../../trace/vocabulary.ts";
import type { Catalogue } from "./catalogue.ts";
import type { Folders } from "./folders.ts";
import { isUnder } from "./names.ts";
import type { GoProgram } from "./program.ts";
import type { GoType } from "./types.ts";

/** Packages with functions that the compiler replaces by instructions or constants: see `ssagen/intrinsics.go`. */
const INTRINSICS = [
  ...["runtime", "runtime/internal", "internal/runtime", "internal/abi", "sync", "sync/atomic", "unsafe", "simd"],
  ...["math", "math/bits", "crypto/internal/constanttime"],
];
const WITH_SUBPACKAGES = ["runtime/internal", "internal/runtime", "simd"];
const SINGLE_INTRINSICS = ["math/big.mulWW", "crypto/subtle.constantTimeBoolToUint8", "hash/maphash.escapeForHash"];
/** Every program has these. Without them its names were changed, or its runtime lies in a shared library. */
const RUNTIME = ["main", "goexit", "newproc", "mallocgc"];

const TABLES: Assumption[] = [
  {
    code: "intact-go-tables",
    message: "The build information and the function and inlining tables are as the Go linker wrote them.",
  },
  {
    code: "advisory-names",
    message: "The advisory names functions or methods, and by the names that they have in the linked version.",
  },
  {
    code: "own-executable",
    message: "Other Go code is not covered: that of programs that the target starts, and of libraries that it loads.",
  },
];

const NO_FOLDED_COPIES: Assumption = {
  code: "no-folded-copies",
  message:
    "The function was not inlined without a trace, as one that only returns a constant, a field or a simple expression can be.",
};

export class Absence {
  readonly assumptions = [...TABLES, NO_FOLDED_COPIES];
  /** Why nothing at all is absent. */
  readonly blindSpots: Reason[] = [];
  private readonly byPackage = new Map<string, Reason[]>();

  constructor(
    private readonly program: GoProgram,
    private readonly catalogue: Catalogue,
    private readonly folders: Folders,
  ) {
    const { elf, info } = program;
    const missing = RUNTIME.find((symbol) => catalogue.find("runtime", symbol).length === 0);
    const unexplained = info.main || info.dependencies.length > 0 ? folders.unexplained : undefined;
    const unplaced = catalogue.all.find(({ copies }) => copies.length === 0);
    const doubt = [
      missing && `lack runtime.${missing}, so its names were changed or its packages lie in a shared library`,
      unexplained && `name the package ${unexplained}, which belongs to none of its modules`,
      unplaced && `name ${unplaced.name}, and do not say where its code is`,
    ].find(Boolean);
    if (doubt) this.blindSpots.push({ code: "go-tables-incomplete", message: `the tables of ${elf.name} ${doubt}` });
    if (catalogue.find("plugin", "lastmoduleinit").length > 0) {
      const message = `${elf.name} can open Go plug-ins, which bring their own copy of any function that it lacks`;
      this.blindSpots.push({ code: "go-plugin", message });
    }
    const protects = ["syscall", "golang.org/x/sys/unix"].some((path) => catalogue.find(path, "Mprotect").length > 0);
    if (protects || elf.file.loads.some(({ writable, executable }) => writable && executable))
      this.blindSpots.push({ code: "writable-code", message: `${elf.name} can rewrite its code, or run its data` });
  }

  /** Why a function, or with `*` a package, may be in the program although no copy bears its name. */
  doubtsAbout(importPath: string, symbol: string): Reason[] {
    const key = this.catalogue.keyOf(importPath);
    const doubts = [...this.blindSpots, ...this.byPackage.getOrInsertComputed(key, () => this.doubtsAboutPackage(key))];
    if (SINGLE_INTRINSICS.includes(`${key}.${symbol}`)) doubts.push(intrinsic(key));
    const other = this.otherMeaning(key, symbol);
    if (other) doubts.push({ code: "not-a-function", message: other });
    return doubts;
  }

  private doubtsAboutPackage(key: string): Reason[] {
    if (INTRINSICS.includes(key) || WITH_SUBPACKAGES.some((prefix) => isUnder(key, prefix))) return [intrinsic(key)];
    const renamed = this.folders.renamedIn(key);
    if (renamed === undefined) return [];
    return [
      {
        code: "renamed-function",
        message: `code of ${key} is linked as ${renamed}, which hides the name that it has there`,
      },
    ];
  }

  private otherMeaning(key: string, symbol: string): string | undefined {
    const found = this.catalogue.packages.get(key);
    if (symbol === "*")
      return found || this.folders.hasCode(key) ? `the program holds types or lines of ${key}` : undefined;
    // Initial values may be worked out by the compiler, and then there is no code.
    if (symbol === "init") return `the initialisation of ${key} may have been done when it was compiled`;
    const [typeName = "", member] = symbol.split(".");
    const types = found?.types.get(typeName) ?? [];
    if (member === undefined)
      return types.length > 0 || found?.receivers.has(symbol) ? `${key}.${symbol} is a type` : undefined;
    if (found?.functions.has(member) && key.split("/").at(-1) === typeName)
      return `${symbol} may mean ${key}.${member}`;
    return this.hasMember(types, member)
      ? `${key}.${symbol} is a field, an interface's method or a promoted method`
      : undefined;
  }

  /** A call of a promoted method goes straight to the embedded type's, and leaves no function of the outer name. */
  private hasMember(types: GoType[], member: string): boolean {
    const seen = new Set(types);
    for (const type of seen) {
      const { declared } = type;
      if (declared && this.catalogue.find(declared.importPath, `${declared.name}.${member}`).length > 0) return true;
      for (const { name, embeds } of this.program.types.members(type)) {
        if (name === member) return true;
        if (embeds) seen.add(embeds);
      }
    }
    return false;
  }
}

function intrinsic(key: string): Reason {
  return {
    code: "intrinsic",
    message: `the compiler replaces some functions of ${key} by instructions, which bear no name`,
  };
}
