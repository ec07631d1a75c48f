/**
 * Where musl's loader differs from glibc's (`ldso/dynlink.c`). It is the C library too. It has no cache, no
 * `ld.so.preload` and no builds for particular processors, and it ignores symbol versions and sonames.
 */
import { posix } from "node:path";
import { ELF_FACTS } from "../../facts/elf.ts";
import { DT } from "../elf/dynamic.ts";
import type { ElfObject } from "../elf/object.ts";
import type { Root } from "./root.ts";

const DEFAULT_FOLDERS = "/lib:/usr/local/lib:/usr/lib";

/** The later stages of its start-up, which it finds by name. */
export const MUSL_STAGES = ["__dls2b", "__dls3"];

/** The path of musl's loader, if that is what loads the object. */
export function muslLoaderOf({ file, dynamic }: ElfObject): string | undefined {
  const { musl } = ELF_FACTS.platforms[file.architecture];
  const loader = `ld-musl-${musl.loader}.so.1`;
  if (file.interpreter !== undefined) return posix.basename(file.interpreter) === loader ? file.interpreter : undefined;
  return dynamic.names(DT.NEEDED).includes(`libc.musl-${musl.library}.so.1`) ? `/lib/${loader}` : undefined;
}

/** Whether the loader answers a request for this library with itself. */
export function isPartOfMusl(name: string): boolean {
  return /^lib(c|pthread|rt|m|dl|util|xnet)\./.test(name);
}

/** The folders that every program searches. A path file replaces the defaults. */
export function readMuslFolders(root: Root, loader: string): string[] {
  const found = root.inside(posix.join(posix.dirname(loader), `../etc/${posix.basename(loader, ".so.1")}.path`));
  const text = found?.kind === "file" ? new TextDecoder().decode(root.read(found.path)) : DEFAULT_FOLDERS;
  return text.split(/[:\r\n]+/).filter(Boolean);
}
