import { expect, test } from "bun:test";
import { basename } from "node:path";
import { Contents } from "../../lib/image/contents.ts";
import { Starts } from "../../lib/image/starts.ts";
import { filesOf, link } from "../support/image.ts";
import { PROGRAMS, SCRIPTS } from "./scripts.ts";

const BINARY = "\x7fELF\0";
const TOOLS = [
  "dash",
  "env",
  "nice",
  "timeout",
  "xargs",
  "cat",
  "busybox",
  "gosu",
  "tini",
  "su",
  "ld-linux-x86-64.so.2",
];

async function follow(command: string[], files = {}, environment = []) {
  const programs = Object.fromEntries([...PROGRAMS, ...TOOLS].map((name) => [`usr/bin/${name}`, BINARY]));
  const contents = new Contents(
    await filesOf({ ...programs, bin: link("usr/bin"), "usr/bin/sh": link("dash") }, files),
  );
  const launches = [];
  const starts = new Starts(contents, (launch) => {
    launches.push(launch);
    return launch.path.endsWith("/su") ? [{ ...launch.command, words: [undefined], isSuccessor: false }] : [];
  });
  starts.follow([command], environment, "/srv");
  const names = new Set(launches.map(({ path }) => basename(path)));
  const codes = [...new Set(starts.blindSpots.values().map(({ code }) => code))].join(" ");
  return {
    launches,
    used: [...starts.used.keys()],
    programs: PROGRAMS.filter((name) => names.has(name))
      .sort()
      .join(" "),
    codes,
  };
}

test.each(SCRIPTS.map(([script, programs, codes = ""]) => [script, programs, codes]))(
  "%j starts %j",
  async (script, programs, codes) => {
    expect(await follow(["/entry.sh", "serve", "-p", "80"], { "entry.sh": `#!/bin/sh\n${script}\n` })).toMatchObject({
      programs,
      codes,
    });
  },
);

test.each([
  [["serve"], "serve", ""],
  [["/bin/sh", "-c", "migrate && serve"], "migrate serve", ""],
  [["tini", "-g", "--", "gosu", "nobody", "serve"], "serve", ""],
  [["busybox", "sh", "-ec", "serve"], "serve", ""],
  [["nice", "--unheard-of", "serve"], "serve", "unknown-program"],
  [["ld-linux-x86-64.so.2", "/usr/bin/serve"], "serve", ""],
  [["ld-linux-x86-64.so.2", "--preload", "/a.so", "/usr/bin/serve"], "serve", "unknown-program"],
  [["su", "-c", "migrate;serve -p 80", "nobody"], "migrate serve", "computed-start"],
  [["sh", "-c", "exec -cl -a idle serve"], "serve", ""],
  [["sh"], "", "computed-start"],
  [["sh", "-lc", "serve"], "serve", "computed-start"],
  [["missing"], "", "missing-program"],
])("the command %j starts %j", async (command, programs, codes) => {
  expect(await follow(command)).toMatchObject({ programs, codes });
});

test("interpreters, sourced files, relative paths and the links on the way are followed", async () => {
  const { programs, used, codes } = await follow(["./start"], {
    "srv/start": '#!/usr/bin/env sh\n. /etc/defaults\ncd "$(cat place)"\n./next\nexec "$APP"\n',
    "etc/defaults": "APP=serve\n",
    "opt/deep/next": "tool\n",
  });
  expect([programs, codes]).toEqual(["serve tool", ""]);
  expect(used).toEqual(
    expect.arrayContaining(["/srv/start", "/etc/defaults", "/opt/deep/next", "/bin", "/usr/bin/sh"]),
  );
});

test("a script's exports and the image's environment reach the loader", async () => {
  const script = '#!/bin/sh\nexport LD_LIBRARY_PATH="/opt/lib:$LD_LIBRARY_PATH"\nexec "$APP"\n';
  const { launches } = await follow(["/entry.sh"], { "entry.sh": script }, ["APP=serve", "LD_PRELOAD=/a.so /b.so"]);
  expect(launches.at(-1)).toMatchObject({
    path: "/usr/bin/serve",
    libraryPath: ["/opt/lib", "/srv"],
    preloads: ["/a.so", "/b.so"],
  });
});

test.each([
  ["LD_LIBRARY_PATH=/opt/lib", "exec serve", ["/opt/lib"]],
  ["LD_LIBRARY_PATH=/opt/lib", "exec env -i serve", ["/opt/lib", ""]],
  ["LD_LIBRARY_PATH=/opt/lib", "exec -c serve", ["/opt/lib", ""]],
  ["LD_LIBRARY_PATH=my lib", "exec serve", ["/srv/my lib"]],
  ["LD_PRELOAD=./a.so b.so", "exec serve", ["/srv/./a.so b.so"]],
])("with %s, %j gives the loader %j", async (variable, script, expected) => {
  const { launches } = await follow(["sh", "-c", script], {}, [variable]);
  const own = launches.filter(({ path }) => path.endsWith("/serve"));
  expect(own.map(({ preloads, libraryPath }) => [...preloads, ...libraryPath].join(" "))).toEqual(expected);
});

test("a relative path for the loader is a blind spot where the working folder is not known", async () => {
  const { codes } = await follow(["sh", "-c", 'cd "$(cat place)"; LD_PRELOAD=./a.so serve']);
  expect(codes).toBe("loader-environment");
});

test("a script that runs computed names may run the hooks in the folders that it names", async () => {
  const files = {
    "entry.sh": '#!/bin/sh\n# /unused.d\nfor hook in /entry.d/*; do "$hook"; done\nexec "$@"\n',
    "entry.d/10-migrate": "#!/bin/sh\nmigrate\n",
    "entry.d/20-tool.envsh": "tool\n",
    "entry.d/README": "idle\n",
    "unused.d/a.sh": "idle\n",
  };
  expect(await follow(["/entry.sh", "serve"], files)).toMatchObject({
    programs: "migrate serve tool",
    codes: "computed-start",
  });
});

test.each([
  ["nests too deeply", `echo $((${"1+".repeat(200_000)}1))`],
  ["reads itself without end", `. /entry.sh; . /entry.sh\n${"# A comment.\n".repeat(30_000)}`],
])("a script that %s is a blind spot", async (_, script) => {
  expect((await follow(["/entry.sh"], { "entry.sh": script })).codes).toBe("unread-script");
});

test("a multi-call program is what its name says", async () => {
  const files = { "usr/bin/ash": link("busybox"), "usr/bin/mkdir": link("busybox"), "usr/bin/find": link("busybox") };
  const { launches } = await follow(["ash", "-c", "mkdir a; find ."], files);
  expect(launches.map(({ command, isFollowed }) => [command.words[0], isFollowed])).toEqual([
    ["ash", true],
    ["mkdir", true],
    ["find", false],
  ]);
});
