/**
 * Where dyld would look for a library: in the library path by its file name, and then where its install name says.
 * `@rpath` tries the run paths of the requester and of those that loaded it. `@executable_path` is the target's folder,
 * and so is the working directory.
 */
import { dirname, posix } from "node:path";
import { systemFacts } from "../../facts/systems.ts";
import { Reader } from "../../reader.ts";
import { identify, notALibrary } from "../identify.ts";
import type { Found } from "../loader/root.ts";
import { type Linked, type Places, TwoLevelProcess } from "../loader/two-level.ts";
import { LC } from "./file.ts";
import { MachObject } from "./object.ts";
import { readSlices } from "./slices.ts";

const RELATIVE = /^@(loader|executable)_path(?=\/|$)/;
const RUN_PATH = "@rpath/";
const FALLBACK_FOLDERS = ["/usr/local/lib", "/usr/lib"];

export class MachProcess extends TwoLevelProcess<MachObject> {
  constructor(target: MachObject, places: Places) {
    super(target, places, systemFacts("macho"));
    for (const setting of target.file.names(LC.DYLD_ENVIRONMENT)) {
      const message = `${target.name} sets ${setting.split("=")[0]} for dyld, and that is not modelled`;
      this.target.unavailable.push({ code: "unknown-loader", message });
    }
  }

  /** Headers choose among the system's builds of a function by a suffix, as in `stat$INODE64`. */
  override importOf(from: Linked<MachObject>, symbol: number): { name: string; library: string | undefined } {
    const { name, library } = super.importOf(from, symbol);
    return { name: name.replace(/^(\w+)(\$[A-Z][A-Z\d_]*)+$/, "$1"), library };
  }

  protected answersTo({ installName }: MachObject, name: string): boolean {
    return installName === name && !RELATIVE.test(name);
  }

  protected *candidates(name: string, requester: Linked<MachObject>): Iterable<Found | undefined> {
    const { root } = this;
    const leaf = posix.basename(name);
    for (const folder of this.places.libraryPath) yield root.from(folder, leaf);
    if (name.startsWith(RUN_PATH) || name === leaf) {
      for (let owner: typeof requester | undefined = requester; owner; owner = owner.loadedBy) {
        for (const path of owner.linkable.file.names(LC.RPATH))
          yield this.expand(`${path}/${name.replace(RUN_PATH, "")}`, owner);
      }
    }
    if (!name.startsWith(RUN_PATH)) yield this.expand(name, requester);
    for (const folder of FALLBACK_FOLDERS) yield root.inside(`${folder}/${leaf}`);
  }

  /** In a universal target's analysis, every object is named with its slice. */
  protected parse(name: string, path: string, bytes: Uint8Array): MachObject | undefined {
    const identity = identify(bytes);
    if (identity.kind === "unsupported") return undefined;
    if (identity.kind !== "other-system" || identity.format !== "macho") throw notALibrary(name, identity);
    const { file, name: targetName } = this.target.linkable;
    const fitting = readSlices(new Reader(name, bytes)).filter(
      ({ architecture }) => architecture === file.architecture,
    );
    const chosen = fitting.find(({ label }) => label === file.label) ?? fitting[0];
    const suffix = targetName.endsWith(`@${file.label}`) ? `@${file.label}` : "";
    return chosen && new MachObject(name + suffix, path, chosen.bytes);
  }

  private expand(path: string, owner: Linked<MachObject>): Found | undefined {
    if (path.startsWith("/")) return this.root.inside(path);
    const [prefix = "", kind] = RELATIVE.exec(path) ?? [];
    this.usedWorkingDirectory ||= kind === undefined;
    return this.root.from(
      kind === "loader" ? dirname(owner.linkable.path) : this.targetFolder,
      path.slice(prefix.length),
    );
  }
}
