/** What is mounted into a container: checked, hashed, and with its small documents copied where any user can read them. */
import { chmodSync } from "node:fs";
import { join } from "node:path";
import { AssayError } from "../lib/error.ts";
import { type Digest, digestBytes } from "../lib/evidence/digest.ts";
import { formatDocument } from "../lib/evidence/document.ts";
import type { Files } from "../lib/host/files.ts";
import { inspect, realPath } from "../lib/host/paths.ts";
import { Profile } from "../lib/selection/driver/profile.ts";
import type { Mount } from "./confinement.ts";
import { mountSource } from "./host-paths.ts";
import { type ContainerProfile, driverProfile } from "./profile.ts";
import { TRUSTED_EXECUTABLES } from "./request.ts";
import { DOCUMENTS, GIT_SETTINGS, TRUSTED, type Work } from "./work.ts";

const LINUX_X86_64 = /^7f454c4602.{26}3e00/;

export function hashExecutables(files: Files, trusted: string): Record<string, Digest> {
  const digestOf = (name: string): Digest => {
    const path = join(realPath(trusted), name);
    const bytes = files.kind(path) === "file" ? files.read(path) : undefined;
    if (bytes && LINUX_X86_64.test(bytes.subarray(0, 20).toHex())) return digestBytes(bytes);
    throw new AssayError("trusted-missing", {
      message: `${path} ${bytes ? "is not a Linux x86-64 executable" : "is missing, or is not an ordinary file"}`,
      hint: `Put ${TRUSTED_EXECUTABLES.join(", ")} from \`make dist TARGET=linux-x64\` in that folder.`,
    });
  };
  return Object.fromEntries(TRUSTED_EXECUTABLES.map((name) => [name, digestOf(name)]));
}

/** Only the clone's own folder is mounted, so all its objects must lie within it. */
export function requireClone(root: string): void {
  const top = realPath(root);
  const dotGit = inspect(join(top, ".git"));
  const objects = join(top, dotGit ? ".git" : "", "objects");
  const faults: [boolean, string][] = [
    [dotGit?.isDirectory() === false, "keeps its git folder elsewhere, as a linked work tree or a submodule does"],
    [!inspect(objects)?.isDirectory(), "is not the top folder of a git clone that you can read"],
    [Boolean(inspect(join(objects, "info", "alternates"))?.size), "borrows objects from another repository"],
  ];
  const [, why] = faults.find(([holds]) => holds) ?? [];
  if (why === undefined) return;
  throw new AssayError("clone-unfit", {
    message: `${top} ${why}`,
    hint: "Give --root a clone of its own, such as `git clone --no-local` makes.",
  });
}

/** `staging` is an empty temporary folder. */
export function mountsFor(
  files: Files,
  { folders, documents }: Work,
  profile: ContainerProfile,
  trusted: string,
  staging: string,
): Mount[] {
  for (const folder of folders.values()) {
    if (files.kind(realPath(folder)) !== "directory")
      throw new AssayError("file-missing", { message: `${folder} is not a folder`, hint: "Check the path." });
  }
  const contents = [
    ["gitconfig", GIT_SETTINGS],
    ["profile.json", formatDocument(Profile, driverProfile(profile))],
    ...[...documents].map(([name, path]) => [name, files.read(path)] as const),
  ] as const;
  const copies = join(staging, "documents");
  for (const [name, content] of contents) {
    files.write(join(copies, name), content, { scratch: true });
    chmodSync(join(copies, name), 0o644);
  }
  chmodSync(copies, 0o755);
  const all = [
    ...folders,
    [DOCUMENTS, copies],
    ...TRUSTED_EXECUTABLES.map((name) => [`${TRUSTED}/${name}`, join(trusted, name)]),
  ] as [string, string][];
  return all.map(([target, path]) => ({ source: mountSource(realPath(path)), target }));
}
