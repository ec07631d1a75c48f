import { describe, expect, test } from "bun:test";
import * as fs from "node:fs";
import { join } from "node:path";
import { MAX_FILE_BYTES } from "../../lib/host/files.ts";
import { createHost } from "../../lib/host/host.ts";
import { portable } from "../../lib/host/platform.ts";
import { execute } from "../support/assay.ts";
import { thrownBy } from "../support/errors.ts";
import { tempFolder } from "../support/temp.ts";

describe("reading", () => {
  test("gives a file's bytes and a folder's sorted names", () => {
    using folder = tempFolder({ b: Uint8Array.of(0, 255), a: "", "é/c": "" });
    const { files } = createHost({ read: [folder.path] }, portable);
    expect(files.read(folder.join("b"))).toEqual(Uint8Array.of(0, 255));
    expect(files.read(folder.join("a"))).toHaveLength(0);
    expect(files.list(folder.path)).toEqual(["a", "b", "é"]);
  });

  test("kinds and links need no grant", () => {
    using folder = tempFolder({ file: "" });
    fs.symlinkSync("nowhere", folder.join("link"));
    const { files } = createHost({}, portable);
    const kinds = ["file", ".", "link", "missing", "file/below"].map((name) => files.kind(folder.join(name)));
    expect(kinds).toEqual(["file", "directory", "link", undefined, undefined]);
    expect(files.kind("/dev/null")).toBe("other");
    expect(files.readLink(folder.join("link"))).toBe("nowhere");
  });

  test("no spelling of a path leads out of a grant", () => {
    using folder = tempFolder({ "in/file": "", "inside/secret": "", "out/deep/file": "", "out/secret": "" });
    fs.symlinkSync("../out/secret", folder.join("in/link"));
    fs.symlinkSync("../out/deep", folder.join("in/deep"));
    const { files } = createHost({ read: [folder.join("in")] }, portable);
    for (const path of ["inside/secret", "in/../out/secret", "in/link", "in/deep/file", "in/deep/../secret", "gone"]) {
      expect(thrownBy(() => files.read(`${folder.path}/${path}`)).code).toBe("read-denied");
    }
    expect(thrownBy(() => files.list(folder.join("in/deep"))).code).toBe("read-denied");
  });

  test("a grant given through a link covers its target", () => {
    using folder = tempFolder({ "real/file": "x" });
    fs.symlinkSync("real", folder.join("alias"));
    expect(createHost({ read: [folder.join("alias")] }, portable).files.read(folder.join("real/file"))).toHaveLength(1);
  });

  test("the hint can be pasted into a shell", () => {
    expect(thrownBy(() => createHost({}, portable).files.read("/it's here")).hint).toContain(
      "--allow-read '/it'\\''s here'",
    );
  });

  test("what is not a regular file of a fit size is refused without waiting", async () => {
    using folder = tempFolder({ huge: "" });
    await execute(["mkfifo", folder.join("fifo")]);
    fs.truncateSync(folder.join("huge"), MAX_FILE_BYTES + 1);
    fs.symlinkSync("loop", folder.join("loop"));
    fs.symlinkSync("missing", folder.join("dangling"));
    const { files } = createHost({ read: [folder.path, "/dev/zero"] }, portable);
    const code = (path: string) => thrownBy(() => files.read(path)).code;
    for (const path of [folder.join("fifo"), "/dev/zero", folder.path, folder.join("loop")]) {
      expect(code(path)).toBe("file-unreadable");
    }
    expect(code(folder.join("huge"))).toBe("file-too-large");
    expect(code(folder.join("missing"))).toBe("file-missing");
    expect(code(folder.join("dangling"))).toBe("file-missing");
    expect(thrownBy(() => files.list(folder.join("fifo"))).code).toBe("file-unreadable");
  });
});

describe("writing", () => {
  test("creates folders, and replaces a file without touching the old one", () => {
    using folder = tempFolder();
    const path = folder.join("a/b/file");
    const { files } = createHost({ write: [path] }, portable);
    files.write(path, "old");
    fs.linkSync(path, folder.join("earlier"));
    files.write(path, "new", { executable: true });
    expect(fs.readFileSync(path, "utf8")).toBe("new");
    expect(fs.readFileSync(folder.join("earlier"), "utf8")).toBe("old");
    expect(fs.statSync(path).mode & 0o100).toBe(0o100);
    expect(fs.readdirSync(folder.join("a/b"))).toEqual(["file"]);
  });

  test("a grant for a file covers neither its neighbour nor reading", () => {
    using folder = tempFolder({ file: "" });
    const { files } = createHost({ write: [folder.join("file")] }, portable);
    expect(thrownBy(() => files.write(folder.join("neighbour"), "")).code).toBe("write-denied");
    expect(thrownBy(() => files.read(folder.join("file"))).code).toBe("read-denied");
  });

  test("a dangling link does not lead out of a grant", () => {
    using folder = tempFolder({ "in/file": "" });
    fs.symlinkSync("../outside", folder.join("in/link"));
    const { files } = createHost({ write: [folder.join("in")] }, portable);
    for (const path of ["in/link", "in/link/below"]) {
      expect(thrownBy(() => files.write(folder.join(path), "")).code).toBe("write-denied");
    }
  });

  test("only a regular file is replaced", () => {
    using folder = tempFolder({ "folder/file": "" });
    const { files } = createHost({ write: [folder.path] }, portable);
    for (const path of ["folder", "folder/file/below"]) {
      expect(thrownBy(() => files.write(folder.join(path), "")).code).toBe("file-unwritable");
    }
  });
});

describe("temporary folders", () => {
  test("are private, usable, and removed with whatever is in them after a failure", async () => {
    using outside = tempFolder({ kept: "" });
    const { files } = createHost({ temp: true }, portable);
    let lent = "";
    const use = files.withTemporaryFolder((folder) => {
      lent = folder;
      expect(fs.statSync(folder).mode & 0o777).toBe(0o700);
      files.write(join(folder, "locked/file"), "x");
      expect(files.read(join(folder, "locked/file"))).toHaveLength(1);
      fs.chmodSync(join(folder, "locked"), 0o500);
      fs.symlinkSync(outside.path, join(folder, "link"));
      fs.writeFileSync(Buffer.concat([Buffer.from(`${folder}/`), Uint8Array.of(0xff)]), "");
      throw new Error("the job failed");
    });
    await expect(use).rejects.toThrow("the job failed");
    expect(fs.existsSync(lent)).toBe(false);
    expect(fs.readdirSync(outside.path)).toEqual(["kept"]);
    expect(thrownBy(() => files.write(join(lent, "late"), "")).code).toBe("write-denied");
  });

  test("must be declared", async () => {
    const { files } = createHost({}, portable);
    await expect(files.withTemporaryFolder(() => 0)).rejects.toMatchObject({ code: "temp-denied" });
  });
});
