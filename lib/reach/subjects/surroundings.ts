/**
 * What a computed `dlopen` may be for in an image, beyond what the opener's own strings lead to: libraries that belong
 * to no package, those that the configuration names, and plug-ins that were built against the opener.
 */
import { posix } from "node:path";

import type { Contents } from "../../image/contents.ts";
import type { Installed } from "../../inventory/system/installed.ts";
import { DT } from "../../native/elf/dynamic.ts";
import type { ElfObject } from "../../native/elf/object.ts";

import type { ElfLoaded, ElfProcess, Surroundings } from "../../native/loader/elf-process.ts";
import { libraryNamesIn } from "../../native/references/strings.ts";
import { LIBRARY, objectIn } from "./installed.ts";

const MAX_SETTINGS_BYTES = 2 ** 20;
const NAMED_LIBRARY = /[\w+-][\w.+-]{0,200}\.so(?:\.\d+)*\b/g;
/** These name what the loader and PAM find by themselves. */
const OWN_SETTINGS = /^\/etc\/(?:ld\.so|ld-musl|pam\.|security\/|apparmor)/;

export class ImageLibraries implements Omit<Surroundings, "preloads"> {
  private general: string[] | undefined;
  private readonly objects = new Map<string, ElfObject | undefined>();

  /** `settings` is the text of the image's command and environment. */
  constructor(
    private readonly contents: Contents,
    private readonly installed: Installed,
    private readonly settings: string,
  ) {}

  readonly librariesCalled = (name: string): string[] =>
    this.contents.called(name).flatMap((path) => this.contents.fileAt(path) ?? []);

  readonly openedBy = ({ file }: ElfObject): string[] => libraryNamesIn(file).flatMap(this.librariesCalled);

  readonly plugIns = ({ search }: ElfProcess, { elf }: ElfLoaded): string[] => {
    const shared = new Set(search.sharedFolders());
    const isBuiltAgainst = (path: string): boolean => {
      const plugIn = shared.has(posix.dirname(path)) ? undefined : this.objectAt(path);
      if (!plugIn) return false;
      if (!elf.dynamic.isProgram) return plugIn.dynamic.names(DT.NEEDED).includes(elf.dynamic.soname ?? elf.name);
      const { symbols } = plugIn;
      // What a program takes from the C library has a version, even where it keeps a copy.
      const isOwn = (symbol: number): boolean =>
        !symbols.table.isDefined(symbol) &&
        symbols.versions.name(symbol) === undefined &&
        elf.symbols.definitions(symbols.nameOf(symbol)).length > 0;
      return Array.from({ length: symbols.table.count }, (_, symbol) => symbol).some(isOwn);
    };
    this.general ??= [
      ...this.libraries().filter((path) => this.installed.ownersOf(path).length === 0),
      ...this.configured(),
    ];
    return [...this.general, ...this.libraries().filter(isBuiltAgainst)];
  };

  private libraries(): string[] {
    return this.contents.entries.flatMap(({ path, kind }) => (kind === "file" && LIBRARY.test(path) ? [path] : []));
  }

  private configured(): string[] {
    const { contents } = this;
    const texts = contents.entries.flatMap(({ path }) => {
      const real =
        /^(?:\/usr\/local)?\/etc\//.test(path) && !OWN_SETTINGS.test(path) ? contents.fileAt(path) : undefined;
      const bytes = real === undefined ? undefined : contents.read(real);
      return bytes && bytes.length <= MAX_SETTINGS_BYTES && !bytes.includes(0) ? [new TextDecoder().decode(bytes)] : [];
    });
    const names = [this.settings, ...texts].flatMap(
      (text) => (text.includes(".so") && text.replace(/^[ \t]*#.*/gm, "").match(NAMED_LIBRARY)) || [],
    );
    return [...new Set(names)].flatMap(this.librariesCalled);
  }

  private objectAt(path: string): ElfObject | undefined {
    return this.objects.getOrInsertComputed(path, () => objectIn(this.contents.files, path));
  }
}
