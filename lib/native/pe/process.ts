/**
 * Where Windows would look for a DLL, whatever the case of its name: beside the program, beside the library that asks,
 * in the library path, and in the root's system folder. A relative path is taken from the target's folder.
 */
import { basename, dirname } from "node:path";
import { systemFacts } from "../../facts/systems.ts";
import { identify, notALibrary } from "../identify.ts";
import type { Found } from "../loader/root.ts";
import { type Linked, type Places, TwoLevelProcess } from "../loader/two-level.ts";
import { PeObject } from "./object.ts";

const SYSTEM_FOLDERS = ["/Windows/System32", "/windows/system32"];
const ABSOLUTE = /^([a-z]:)?[\\/]/i;

export class PeProcess extends TwoLevelProcess<PeObject> {
  constructor(target: PeObject, places: Places) {
    super(target, places, systemFacts("pe"));
  }

  /** A name without an extension gets one, unless it ends with a dot. */
  protected override fileName(name: string): string {
    const last = super.fileName(name).toLowerCase();
    return last.includes(".") ? last.replace(/\.$/, "") : `${last}.dll`;
  }

  override isSystemLibrary(name: string): boolean {
    return super.isSystemLibrary(this.fileName(name));
  }

  protected answersTo({ name, path }: PeObject, wanted: string): boolean {
    return !/[\\/]/.test(wanted) && [name, basename(path)].some((each) => each.toLowerCase() === this.fileName(wanted));
  }

  protected *candidates(name: string, requester: Linked<PeObject>): Iterable<Found | undefined> {
    const { root } = this;
    const steps = [...name.replace(ABSOLUTE, "").split(/[\\/]/).slice(0, -1), this.fileName(name)];
    if (ABSOLUTE.test(name)) {
      yield this.descend(root.inside("/")?.path, steps);
      return;
    }
    this.usedWorkingDirectory ||= steps.length > 1;
    for (const folder of [this.targetFolder, dirname(requester.linkable.path), ...this.places.libraryPath])
      yield this.descend(folder, steps);
    for (const folder of SYSTEM_FOLDERS) yield this.descend(root.inside(folder)?.path, steps);
  }

  protected parse(_: string, path: string, bytes: Uint8Array): PeObject | undefined {
    const identity = identify(bytes);
    if (identity.kind === "other-system" && identity.format === "pe") return new PeObject(basename(path), path, bytes);
    if (identity.kind === "unsupported" && !identity.isManaged) return undefined;
    throw notALibrary(basename(path), identity);
  }

  private descend(folder: string | undefined, steps: readonly string[]): Found | undefined {
    const { root } = this;
    let found: Found | undefined = folder === undefined ? undefined : root.from(folder, ".");
    for (const step of steps) {
      if (found?.kind !== "directory") return undefined;
      const { path } = found;
      const names = root.once(`names ${path}`, () => Map.groupBy(root.list(path), (name) => name.toLowerCase()));
      found = root.from(path, names.get(step.toLowerCase())?.toSorted()[0] ?? step);
    }
    return found;
  }
}
