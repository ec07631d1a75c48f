/** Each blind spot is named, and taints only what it could reach. */
import { expect, test } from "bun:test";
import { analyse, expectOutcomes } from "../../support/source.ts";

const json = JSON.stringify;
const IDLE = "exports.idle = () => {}; // expect: present_unreached\n";
const TAINTED = "exports.run = () => {}; // expect: conditionally_reachable\n";

async function check(code, files, request) {
  const { blindSpots, ...report } = await expectOutcomes(
    { "package.json": json({ bin: "main.js" }), ...files },
    request,
  );
  expect(blindSpots.map((spot) => spot.code)).toContain(code);
  return report;
}

test("eval reaches the variables in its scope", () =>
  check("eval", {
    "main.js": `
function evaluate(text) {
  function near() {} // expect: conditionally_reachable
  eval(text);
}
function elsewhere() {
  function far() {} // expect: present_unreached
}
evaluate(process.argv[2], elsewhere());
`,
  }));

test("eval of known text reaches only what that names", () =>
  check("eval", {
    "main.js": `
function named() {} // expect: conditionally_reachable
function other() {} // expect: present_unreached
eval("named()");
`,
    "lib.js": IDLE,
  }));

test("generated code reaches what it is given", () =>
  check("generated-code", {
    "main.js": `
const given = { f() {} }; // expect: conditionally_reachable
function local() {} // expect: present_unreached
new Function("given", process.argv[2])(given);
`,
    "lib.js": IDLE,
  }));

test("a computed property reaches the members of its object", () =>
  check("computed-property", {
    "main.js": `
const commands = {
  onStart() {}, // expect: conditionally_reachable
  helper() {}, // expect: present_unreached
};
const others = { onStop() {} }; // expect: present_unreached
commands["on" + process.argv[2]]();
`,
  }));

test("a computed require reaches the files that fit", () =>
  check("computed-import", {
    "main.js": 'require("./plugins/" + process.argv[2]).run();\nrequire("tool-" + process.argv[3]).run();\n',
    "plugins/a.js": TAINTED + IDLE,
    "plugins/b/index.js": TAINTED,
    "other.js": IDLE,
    "node_modules/tool-a/index.js": TAINTED,
    "node_modules/other/index.js": IDLE.replace("idle", "run"),
  }));

test("a name that is wholly computed reaches packages, unless imports are declared local", async () => {
  const files = { "main.js": "require(process.argv[2]).run();\n", "plugin.js": TAINTED };
  await check("computed-import", { ...files, "node_modules/a/index.js": TAINTED });
  const local = { ...files, "node_modules/a/index.js": IDLE.replace("idle", "run") };
  const { assumptions } = await check("computed-import", local, { assume: ["local-imports"] });
  expect(assumptions.map(({ code }) => code)).toContain("local-imports");
});

test("a native add-on reaches what it is given", () =>
  check("native-addon", {
    "main.js": `
const given = { f() {} }; // expect: conditionally_reachable
function kept() {} // expect: present_unreached
require("./addon").start(given);
`,
    "addon.node": "\u007fELF",
    "lib.js": IDLE,
  }));

test("a missing dependency reaches what it is given, and the packages that it is locked to", () =>
  check("missing-dependency", {
    "package.json": json({ bin: "main.js", dependencies: { gone: "1" } }),
    "package-lock.json": json({ packages: { "node_modules/gone": { dependencies: { needed: "1" } } } }),
    "main.js": `
const given = { f() {} }; // expect: conditionally_reachable
function kept() {} // expect: present_unreached
require("gone")(given);
`,
    "node_modules/needed/index.js": TAINTED,
    "node_modules/other/index.js": IDLE,
  }));

test("without a lock file, a missing dependency may need any package", () =>
  check("missing-dependency", {
    "package.json": json({ bin: "main.js", dependencies: { gone: "1" } }),
    "main.js": 'require("gone");\n',
    "lib.js": IDLE,
    "node_modules/other/index.js": TAINTED,
  }));

test("a file that does not parse reaches what it seems to import", async () => {
  const files = { "main.js": 'require("./bad");\n', "bad.js": 'require("./a"); function lost( {', "a.js": TAINTED };
  const { results } = await check("unparsed-file", { ...files, "b.js": IDLE }, { sinks: ["bad.js:1", "lost"] });
  expect(results.map(({ outcome, reasons }) => [outcome, reasons[0].code])).toEqual([
    ["no_analysis", "unparsed-file"],
    ["no_analysis", "unparsed-file"],
  ]);
});

test.each([
  { main: "dist/bundle.js", scripts: { build: "node build.js" } },
  { scripts: { build: "node build.js", start: "framework start" } },
])("an entry that is not found may use anything: %j", (manifest) =>
  check("missing-entry", {
    "package.json": json(manifest),
    "build.js": "",
    "src/server.js": TAINTED,
  }),
);

test("a blind spot in dead code taints nothing", async () => {
  const { blindSpots } = await expectOutcomes({
    "index.js": "function dead(text) { eval(text); require(text) } // expect: present_unreached\n",
    "server.js": "(function (text) { return; eval(text) })(process.argv[2]); // expect: reachable\n",
    "lib.js": IDLE,
  });
  expect(blindSpots).toEqual([]);
});

const DEPTH = 20_000;
const HEIRS = Array.from({ length: DEPTH / 4 }, (_, at) => `let a${at + 1} = { __proto__: a${at} };`);

test.each([
  ["brackets", `x = ${"[".repeat(DEPTH)}hit()${"]".repeat(DEPTH)}`],
  ["parentheses", `${"(".repeat(DEPTH)}hit()${")".repeat(DEPTH)}`],
  ["functions", `${"(() => {".repeat(DEPTH / 10)}hit()${"})()".repeat(DEPTH / 10)}`],
  ["conditions", `${"if (x) x(); else ".repeat(DEPTH / 10)}hit()`],
  ["calls", `x${".f()".repeat(DEPTH / 4)}.g(hit)`],
  ["alternatives", `${"x || ".repeat(DEPTH / 4)}hit()`],
  ["terms", `${"x + ".repeat(DEPTH)}hit()`],
  ["elements", `[${"x, ".repeat(10 * DEPTH)}hit()]`],
  ["prototypes", `let a0 = { hit };${HEIRS.join("")}a${DEPTH / 4}.hit()`],
])("very many %s suppress nothing", async (_, code) => {
  const files = { "index.js": `const { hit } = require("./lib");\n${code}\n`, "lib.js": "exports.hit = () => {};\n" };
  const { results } = await analyse(files, { sinks: ["lib.js:hit"], all: false });
  expect(results[0].outcome).toMatch(/reachable$/);
});
