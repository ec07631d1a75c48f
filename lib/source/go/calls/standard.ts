/**
 * Stand-ins for what live code names in the standard library, so that a sink there has a witness. The library's own
 * code is not read, so nothing in it is ever proven unreached.
 */
import type { Exported } from "../../front-end.ts";
import { type Module, newModule, newRoutine, type Routine } from "../../ir.ts";

const PREFIX = "std:";

export class StandardLibrary {
  private readonly modules = new Map<string, Module>();
  private readonly routines = new Map<string, Routine>();

  owns({ path }: Pick<Module, "path">): boolean {
    return path.startsWith(PREFIX);
  }

  /** Takes an import path, or the path of a module that it made. */
  moduleOf(path: string): Module {
    const plain = path.replace(PREFIX, "");
    return this.modules.getOrInsertComputed(plain, () => newModule(PREFIX + plain, `std/${plain}`, 1));
  }

  routineOf(path: string, name: string): Routine {
    return this.routines.getOrInsertComputed(`${path}:${name}`, () => ({
      ...newRoutine(this.moduleOf(path), name, 1, 1, 1),
      isImplicit: true,
    }));
  }

  /** `isImported` says whether the program's own code, or a dependency's, imports it. */
  exported(path: string, name: string | undefined, isImported: boolean): Exported {
    const routine = this.routines.get(`${path}:${name}`);
    const message = `${path} is in Go's standard library, whose own code is not followed`;
    return {
      ...(isImported && { files: [this.moduleOf(path).path] }),
      routines: routine ? [routine] : [],
      doubt: { code: "platform-boundary", message },
      names: [],
    };
  }
}
