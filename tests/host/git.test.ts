import { describe, expect, test } from "bun:test";
import { chmodSync, existsSync, readFileSync, rmSync, symlinkSync, utimesSync } from "node:fs";
import { findCheckout, gitPermissions, openRepository, type Repository } from "../../lib/host/git.ts";
import { createHost } from "../../lib/host/host.ts";
import { BUN, execute, ROOT } from "../support/assay.ts";
import { thrownBy } from "../support/errors.ts";
import { scratchRepository } from "../support/repository.ts";
import { tempFolder } from "../support/temp.ts";

const open = (top: string): Repository => openRepository(createHost(gitPermissions(top)), top);
const text = (bytes: Uint8Array | undefined): string | undefined => bytes && Buffer.from(bytes).toString();
const ODD = "dé jà/line\nbreak\t*.txt";

/** Asks from inside the kernel's sandbox, with only `gitPermissions`. */
async function askSandboxed(top: string, env: Record<string, string> = {}): Promise<unknown> {
  const { stdout, stderr } = await execute([...BUN, `${ROOT}/tests/support/git-probe.ts`, top], { env });
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

describe("history", () => {
  test("has no head before the first commit", async () => {
    using repository = scratchRepository();
    expect(await open(repository.path).head()).toBeUndefined();
    expect(await open(repository.path).isDirty()).toBe(false);
  });

  test("resolves commits, and nothing else", async () => {
    using repository = scratchRepository({ file: "one" });
    repository.git("tag", "--annotate", "--message=tag", "v1");
    const git = open(repository.path);
    const head = { commit: repository.git("rev-parse", "HEAD"), tree: repository.git("rev-parse", "HEAD^{tree}") };
    expect([await git.head(), await git.resolve("v1")]).toEqual([head, head]);
    for (const name of ["missing", "--all", "^HEAD", "HEAD:file", head.tree, "0".repeat(40)]) {
      expect(await git.resolve(name)).toBeUndefined();
    }
  });

  test("lists modes, and reads regular files by their literal names", async () => {
    const binary = Uint8Array.of(0, 10, 255, 10);
    using repository = scratchRepository({ [ODD]: "odd", binary, empty: "" });
    repository.write("run", "", 0o755);
    symlinkSync("binary", repository.join("link"));
    repository.commit();
    const git = open(repository.path);
    const tree = await git.listTree("HEAD");
    const modes = { binary: "100644", [ODD]: "100644", empty: "100644", link: "120000", run: "100755" };
    expect(Object.fromEntries(tree.map(({ path, mode }) => [path, mode]))).toEqual(modes);
    const blobs = await git.readBlobs(tree.map(({ object }) => object));
    expect(blobs[0]).toEqual(binary);
    expect(blobs.slice(1).map(text)).toEqual(["odd", "", "binary", ""]);
    expect(text(await git.readFile("HEAD", ODD))).toBe("odd");
    for (const path of ["link", "dé jà", "bin*", "missing"]) expect(await git.readFile("HEAD", path)).toBeUndefined();
    await expect(git.readBlobs(["1".repeat(40)])).rejects.toMatchObject({ code: "git-object-missing" });
    await expect(git.listTree("missing")).rejects.toMatchObject({ code: "git-failed", fault: "instrument" });
  });

  test("shows a rename as a deletion and an addition", async () => {
    using repository = scratchRepository({ old: "the same content", kept: "1" });
    repository.git("config", "diff.renames", "true");
    repository.git("mv", "old", "new");
    repository.commit({ kept: "2" });
    expect(await open(repository.path).changedPaths("HEAD~1", "HEAD")).toEqual([
      { path: "kept", status: "modified" },
      { path: "new", status: "added" },
      { path: "old", status: "deleted" },
    ]);
  });

  test("is read as committed, whatever replacement refs and grafts say", async () => {
    using repository = scratchRepository({ file: "one" });
    const first = repository.git("rev-parse", "HEAD");
    const second = repository.commit({ file: "two" });
    repository.git("config", "core.useReplaceRefs", "true");
    repository.git("replace", second, first);
    repository.write(".git/info/grafts", `${second}\n`);
    const git = open(repository.path);
    expect(text(await git.readFile("HEAD", "file"))).toBe("two");
    expect([await git.isAncestor(first, second), await git.isAncestor(second, first)]).toEqual([true, false]);
    expect([await git.replacementRefs(), git.hasGrafts()]).toEqual([[`refs/replace/${second}`], true]);
  });

  test("comes from a bare repository too", async () => {
    using repository = scratchRepository({ file: "one" });
    using folder = tempFolder();
    repository.git("clone", "--quiet", "--bare", ".", folder.join("bare.git"));
    expect(text(await open(folder.join("bare.git")).readFile("main", "file"))).toBe("one");
  });
});

describe("a checkout", () => {
  test("has the files that exist and are tracked or not ignored", async () => {
    using repository = scratchRepository({ ".gitignore": "*.log", kept: "", removed: "" });
    const git = open(repository.path);
    repository.write("ignored.log", "");
    expect(await git.isDirty()).toBe(false);
    repository.write(ODD, "");
    rmSync(repository.join("removed"));
    expect(await git.workingFiles()).toEqual([".gitignore", ODD, "kept"]);
    expect(await git.uncommitted()).toEqual(["removed", "dé jà/"]);
  });

  test("cannot hide a change through its configuration", async () => {
    using repository = scratchRepository({ file: "" });
    repository.git("config", "status.showUntrackedFiles", "no");
    repository.git("config", "core.fileMode", "false");
    repository.git("config", "core.excludesFile", repository.write(".git/hide", "extra"));
    chmodSync(repository.join("file"), 0o755);
    repository.write("extra", "");
    expect(await open(repository.path).uncommitted()).toEqual(["file", "extra"]);
  });

  test("names what its index and exclude file conceal", async () => {
    using repository = scratchRepository({ assumed: "", skipped: "", plain: "" });
    repository.git("update-index", "--assume-unchanged", "assumed");
    repository.git("update-index", "--skip-worktree", "skipped");
    repository.write(".git/info/exclude", "excluded");
    repository.write("excluded", "");
    expect(await open(repository.path).concealed()).toEqual(["assumed", "skipped", "excluded"]);
  });

  test("includes its submodules", async () => {
    using inner = scratchRepository({ file: "" });
    using repository = scratchRepository();
    repository.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", inner.path, "inner");
    repository.commit();
    expect(await open(repository.path).workingFiles()).toEqual([".gitmodules", "inner/file"]);
    expect(await askSandboxed(repository.path)).toMatchObject({ dirty: false });
    repository.write("inner/file", "changed");
    expect(await open(repository.path).uncommitted()).toEqual(["inner/file"]);
  });

  test("runs no filter, monitor or hook, and is not written to", async () => {
    using repository = scratchRepository({ ".gitattributes": "a filter=one\nb filter=two.x", a: "a", b: "b" });
    using outside = tempFolder();
    const program = repository.write(".git/hooks/post-index-change", `#!/bin/sh\n: > ${outside.join("ran")}\n`, 0o755);
    for (const key of ["filter.one.clean", "filter.two.x.process", "core.fsmonitor"]) {
      repository.git("config", key, program);
    }
    repository.git("config", "filter.one.required", "true");
    for (const name of ["a", "b"]) utimesSync(repository.join(name), 1, 1);
    const index = readFileSync(repository.join(".git/index"));
    const git = open(repository.path);
    expect([await git.isDirty(), await git.concealed(), (await git.workingFiles()).length]).toEqual([false, [], 3]);
    expect(existsSync(outside.join("ran"))).toBe(false);
    expect(readFileSync(repository.join(".git/index"))).toEqual(index);
  });
});

describe("grants", () => {
  test("the checkout is found from any folder beneath it", () => {
    using repository = scratchRepository({ "a/b/file": "" });
    expect(findCheckout(repository.join("a/b"))).toEqual({ top: repository.path });
  });

  test("suffice for a linked worktree of a clone that borrows its objects", async () => {
    using repository = scratchRepository({ file: "one" });
    using folder = tempFolder();
    repository.git("clone", "--quiet", "--shared", ".", folder.join("clone"));
    repository.git("-C", folder.join("clone"), "worktree", "add", "--quiet", folder.join("linked"));
    const env = { GIT_DIR: folder.join("elsewhere"), GIT_INDEX_FILE: folder.join("none") };
    const commit = repository.git("rev-parse", "HEAD");
    expect(await askSandboxed(folder.join("linked"), env)).toEqual({ commit, dirty: false, file: "one" });
  });

  test("do not follow a pointer to anything but a git folder", () => {
    using other = tempFolder({ file: "" });
    using pointing = tempFolder({ ".git": `gitdir: ${other.path}\n` });
    using borrowing = scratchRepository();
    borrowing.write(".git/objects/info/alternates", `${other.path}\n`);
    for (const { path } of [pointing, borrowing]) expect(gitPermissions(path).read).not.toContain(other.path);
  });

  test("are checked without the kernel", () => {
    using repository = scratchRepository();
    expect(thrownBy(() => openRepository(createHost({ run: ["git"] }), repository.path)).code).toBe("read-denied");
  });
});
