/**
 * Gathers the containers of a target: itself, what is nested in it, the library path, and all that `Class-Path` leads
 * to. Their order decides nothing, since every copy of a class counts. A library that cannot be read is `damage`.
 */

import { basename, dirname } from "node:path";
import { Damage, reasonOf } from "../../damage.ts";
import { AssayError } from "../../error.ts";
import { bufferOf } from "../../reader.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import { Budget, type Entry, readZip } from "../../zip.ts";
import type { Container, Disk, Found, Package, Workspace } from "../front-end.ts";
import { ClassFile, isClassFile } from "./class-file.ts";
import { type Manifest, packagesOf, parseManifest } from "./metadata.ts";

const MAX_NESTING = 4;
const ARCHIVE = /\.[jwe]ar$/i;
/** What comes before a class's name in an archive. */
const CLASS_ROOT = /^(?:(?:BOOT|WEB)-INF\/classes\/)?(?:META-INF\/versions\/\d+\/)?/;
/** macOS keeps a file's attributes beside it, under such a name. */
const APPLE_DOUBLE = /(?:^|\/)\._[^/]*$/;
/** What a build leaves that is no part of the program. */
const NOT_SHIPPED = /(?:^|\/)(?:\.git|\.gradle|\.mvn|node_modules|gradle\/wrapper|test-classes|classes\/\w+\/test)$/;

export class Archive implements Container {
  readonly kind = "container";
  readonly classes: { name: string; entry: Entry }[] = [];
  readonly resources: Entry[] = [];
  manifest: Manifest = new Map();
  packages: readonly Package[] = [];
  /** It holds the application's code, and not a library's. */
  isOwn = false;
  isWeb = false;
  /** Its `Class-Path` names a file that is not there. */
  lacksLibrary = false;

  constructor(
    readonly name: string,
    readonly path: string | undefined,
    /** Its classes are files of their own. */
    readonly isLoose = false,
  ) {}
}

export class ClassPath {
  readonly archives: Archive[] = [];
  readonly damage: Reason[] = [];
  /** The target, and the archives in it. */
  ofTarget: Archive[] = [];
  private readonly seen = new Set<string>();
  private readonly budget = new Budget();
  private readonly referred: { found: Found; folder: string }[] = [];

  private constructor(private readonly disk: Disk) {}

  /** Undefined if the target holds no JVM code. */
  static of({ disk, target, libraryPath }: Workspace): ClassPath | undefined {
    const path = new ClassPath(disk);
    if (target.kind === "file" ? !isCompiled(disk, target.path) : target.kind !== "directory") return undefined;
    path.add(target, dirname(target.path));
    const [damage] = path.damage;
    if (damage && path.archives.every(({ classes }) => classes.length === 0))
      throw new AssayError(damage.code, { message: damage.message, hint: "Build or fetch the file again." });
    if (target.kind !== "file" && path.archives.every(({ classes }) => classes.length === 0)) return undefined;
    path.ofTarget = [...path.archives];
    for (const found of libraryPath) path.add(found, dirname(found.path));
    for (const { found, folder } of path.referred) path.add(found, folder);
    return path;
  }

  /** `folder` is where it was named, which for a link is not where it lies. */
  private add({ path, kind }: Found, folder: string): void {
    if (this.seen.has(path)) return;
    this.seen.add(path);
    const name = basename(path);
    this.guard(name, () => {
      if (kind === "directory") this.addFolder(path);
      else if (kind !== "file") throw new Damage("it is not a regular file");
      else if (name.endsWith(".class") || isClassFile(this.disk.read(path))) this.addClass(path);
      else this.addArchive(new Archive(name, path), this.disk.read(path), [dirname(path), folder], 0);
    });
  }

  private guard(name: string, read: () => void): void {
    try {
      read();
    } catch (error) {
      this.damage.push(reasonOf(error, name.endsWith(".class") ? "damaged-class" : "damaged-archive", name));
    }
  }

  /** A class file brings the classes under its package's root, as `java` would find them. */
  private addClass(path: string): void {
    const { name } = new ClassFile(this.disk.read(path));
    const archive = new Archive(basename(path), path, true);
    archive.classes.push({ name, entry: { name: basename(path), read: () => this.disk.read(path) } });
    this.archives.push(archive);
    const root = path.endsWith(`/${name}.class`) ? path.slice(0, -name.length - ".class".length - 1) : dirname(path);
    this.referred.push({ found: { path: root || "/", kind: "directory" }, folder: root });
  }

  private addFolder(root: string): void {
    const entries: Entry[] = [];
    const nested: { found: Found; folder: string }[] = [];
    const visit = (folder: string, prefix: string): void => {
      for (const file of this.disk.list(folder).toSorted()) {
        const found = this.disk.from(folder, file);
        const name = prefix + file;
        if (!found || APPLE_DOUBLE.test(file) || this.seen.has(found.path)) continue;
        if (found.kind === "directory" && !NOT_SHIPPED.test(name)) {
          this.seen.add(found.path);
          visit(found.path, `${name}/`);
        } else if (found.kind === "file" && ARCHIVE.test(file)) nested.push({ found, folder });
        else if (found.kind === "file") entries.push({ name, read: () => this.disk.read(found.path) });
      }
    };
    visit(root, "");
    const archive = new Archive(basename(root), root, true);
    this.fill(archive, entries, [root]);
    for (const { found, folder } of nested) this.add(found, folder);
  }

  private addArchive(archive: Archive, bytes: Uint8Array, folders: string[], depth: number): void {
    if (depth > MAX_NESTING) throw new Damage(`it is nested more than ${MAX_NESTING} deep`);
    const entries = readZip(bytes, this.budget).filter(({ name }) => !APPLE_DOUBLE.test(name));
    const plain = entries.filter(({ name }) => !ARCHIVE.test(name));
    this.fill(archive, plain, folders);
    for (const entry of entries.filter(({ name }) => ARCHIVE.test(name))) {
      const inner = new Archive(`${archive.name}!/${entry.name}`, archive.path);
      this.guard(inner.name, () => this.addArchive(inner, entry.read(), folders, depth + 1));
    }
  }

  private fill(archive: Archive, entries: Entry[], folders: string[]): void {
    archive.manifest = parseManifest(entries.find(({ name }) => name.toUpperCase() === "META-INF/MANIFEST.MF"));
    const place = archive.name.includes("!/") ? archive.name : (archive.path ?? "");
    archive.packages = packagesOf(place, entries, archive.manifest);
    archive.isWeb = /\.war$/i.test(archive.name) || entries.some(({ name }) => /(?:^|\/)WEB-INF\//.test(name));
    for (const entry of entries) {
      if (!entry.name.endsWith(".class")) archive.resources.push(entry);
      else if (!archive.isLoose) archive.classes.push({ name: entry.name.replace(CLASS_ROOT, "").slice(0, -6), entry });
      // A folder may hold several roots at any depth, so only the file can tell its name.
      else this.guard(entry.name, () => archive.classes.push({ name: new ClassFile(entry.read()).name, entry }));
    }
    this.archives.push(archive);
    for (const url of archive.manifest.get("class-path")?.split(/\s+/) ?? []) this.refer(url, folders, archive);
  }

  /** The JVM passes over an entry that is not there, and so does this. Its classes are missing ones. */
  private refer(url: string, folders: string[], archive: Archive): void {
    if (url === "") return;
    if (/^(?!file:)[a-z][a-z+.-]+:/i.test(url)) {
      this.damage.push({ code: "remote-class-path", message: `${archive.name} loads code from ${url}` });
      return;
    }
    const path = url
      .replace(/^file:(?:\/\/(?:localhost)?(?=\/))?/i, "")
      .replace(/(?:%[0-9a-f]{2})+/gi, (run) => Buffer.from(run.replaceAll("%", ""), "hex").toString("utf8"));
    if (path.includes("\0")) return;
    const known = this.referred.length;
    for (const folder of new Set(folders)) {
      const find = (part: string) => (path.startsWith("/") ? this.disk.inside(part) : this.disk.from(folder, part));
      const found = find(path);
      if (found) this.referred.push({ found, folder: find(dirname(path))?.path ?? folder });
    }
    archive.lacksLibrary ||= this.referred.length === known;
  }
}

function isCompiled(disk: Disk, path: string): boolean {
  if (ARCHIVE.test(path) || path.endsWith(".class")) return true;
  if (/\.(?:dll|exe|json|\w+proj)$/i.test(path)) return false;
  const bytes = bufferOf(disk.read(path));
  const start = bytes.toString("latin1", 0, 2);
  return (
    isClassFile(bytes) ||
    ((start === "PK" || start === "#!") && bytes.includes(".class") && bytes.includes("PK\x01\x02"))
  );
}
