/** Triage of real programs, and wrapper scripts and musl's loader against real execution. */
import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { PROGRAMS, SCRIPTS } from "../image/scripts.ts";
import { before, record } from "../inventory/documents.ts";
import { distAssay, execute } from "../support/assay.ts";
import { openVexErrors, sarifErrors } from "../support/schemas.ts";
import { tempFolder } from "../support/temp.ts";

function advisory(id, ecosystem, name, functions) {
  const made = record(id, ecosystem, name, before("9:9"));
  made.affected[0].ecosystem_specific = { affects: { functions } };
  return [`feed/${id}.json`, JSON.stringify(made)];
}

const statuses = (stdout) =>
  Object.fromEntries(JSON.parse(stdout).findings.map(({ vulnerability, status }) => [vulnerability.id, status]));

test("git reaches zlib's inflate, and not inflateGetHeader", async () => {
  const named = {
    live: ["inflate"],
    dead: ["inflateGetHeader"],
    misspelt: ["inflateGetHeadr"],
    partly: ["inflateGetHeader", "noSuchFunction"],
    none: [],
  };
  using folder = tempFolder(
    Object.fromEntries(Object.entries(named).map(([id, functions]) => advisory(id, "Debian", "zlib", functions))),
  );
  const as = async (format) =>
    (await distAssay(["reach", "/usr/bin/git", "--advisories", folder.join("feed"), "--format", format])).stdout;
  expect(statuses(await as("json"))).toEqual({
    live: "affected",
    dead: "not_affected",
    misspelt: "under_investigation",
    partly: "under_investigation",
    none: "under_investigation",
  });
  expect(openVexErrors(JSON.parse(await as("openvex")))).toBeNull();
  const log = JSON.parse(await as("sarif"));
  expect(sarifErrors(log)).toBeNull();
  expect(log.runs[0].results.map(({ kind }) => kind)).toEqual(["fail", "open", "open", "open"]);
});

test.each(["dash", "bash"])("%s starts no program that a script without blind spots was not said to", async (shell) => {
  let ran = 0;
  for (const [script, programs] of SCRIPTS.filter(([, , blindSpot]) => !blindSpot)) {
    using folder = tempFolder({ log: "" });
    for (const name of PROGRAMS)
      folder.write(`bin/${name}`, `#!/bin/sh\necho ${name} >> '${folder.join("log")}'\n`, 0o755);
    const entry = folder.write("entry", `#!/bin/${shell}\n${script}\n`, 0o755);
    await execute([entry, "serve", "-p", "80"], {
      cwd: folder.path,
      env: { PATH: `${folder.join("bin")}:/usr/bin:/bin` },
    });
    const started = readFileSync(folder.join("log"), "utf8").split("\n").filter(Boolean);
    expect([script, started.filter((name) => !programs.split(" ").includes(name))]).toEqual([script, []]);
    ran += started.length;
  }
  expect(ran).toBeGreaterThan(SCRIPTS.filter(([, , blindSpot]) => !blindSpot).length);
});

test("in a root with musl, the libraries and programs that run are the ones that stay open", async () => {
  const say = (name) =>
    `#include <unistd.h>\n__attribute__((constructor)) static void say(void) { write(1, "${name} ", sizeof "${name}"); }\n`;
  const owners = {
    inherited: "opt/lib/libinner.so",
    shadowed: "usr/lib/libinner.so",
    outer: "srv/lib/libouter.so",
    unsearched: "usr/lib/libouter.so",
    child: "usr/bin/child",
    idle: "usr/bin/idle",
  };
  const paragraphs = Object.entries(owners).map(
    ([name, path]) => `P:${name}\nV:1-r0\n${path.replace(/(.*)\/(.*)/, "F:$1\nR:$2")}\n`,
  );
  using folder = tempFolder({
    ...Object.fromEntries(
      Object.keys(owners).flatMap((name) => [[`${name}.c`, say(name)], advisory(name, "Alpine", name, [])]),
    ),
    "empty.c": "int main(void) { return 0; }",
    "main.c": '#include <unistd.h>\nint main(void) { return execl("/usr/bin/child", "child", (char *)0); }',
    "root/etc/os-release": "ID=alpine\n",
    "root/etc/ld-musl-x86_64.path": "/srv/lib\n",
    "root/lib/apk/db/installed": paragraphs.join("\n"),
    "root/lib/ld-musl-x86_64.so.1": readFileSync("/lib/ld-musl-x86_64.so.1"),
  });
  // Unlike glibc's, musl's loader gives a library the RUNPATH of what loaded it.
  const build = `chmod +x root/lib/ld-* && mkdir -p root/opt/lib root/srv/lib root/usr/lib root/usr/bin
    cc() { musl-gcc -Wl,--no-as-needed,--enable-new-dtags,-rpath-link,root/opt/lib "$@"; }
    cc -shared -fPIC inherited.c -o root/opt/lib/libinner.so && cc -shared -fPIC shadowed.c -o root/usr/lib/libinner.so
    cc -shared -fPIC outer.c -Lroot/opt/lib -linner -o root/srv/lib/libouter.so && cc -shared -fPIC unsearched.c -o root/usr/lib/libouter.so
    cc child.c empty.c -o root/usr/bin/child && cc idle.c empty.c -o root/usr/bin/idle
    cc main.c -Lroot/srv/lib -louter -Wl,-rpath,/opt/lib -o root/usr/bin/service`;
  expect(await execute(["sh", "-ec", build], { cwd: folder.path })).toMatchObject({ status: 0 });
  const ran = (await execute(["chroot", folder.join("root"), "/usr/bin/service"])).stdout.trim().split(" ");
  expect(ran).toEqual(["inherited", "outer", "child"]);
  const { stdout } = await distAssay(
    ["reach", "root", "--entry", "service", "--advisories", "feed", "--format", "json"],
    { cwd: folder.path },
  );
  expect(statuses(stdout)).toEqual(
    Object.fromEntries(
      Object.keys(owners).map((name) => [name, ran.includes(name) ? "under_investigation" : "not_affected"]),
    ),
  );
});
