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
  const { results } = await check(
    "computed-import",
    { ...files, "node_modules/a/index.js": TAINTED },
    { sinks: ["a:run"] },
  );
  expect(results[0].reasons[0].message).toMatch(/^main.js:1 .*--assume local-imports/);
  const local = { ...files, "node_modules/a/index.js": IDLE.replace("idle", "run") };
  const { assumptions } = await check("computed-import", local, { assume: ["local-imports"] });
  expect(assumptions.map(({ code }) => code)).toContain("local-imports");
});

test.each([
  ['"./" + name', IDLE.replace("idle", "run")],
  ['"./node_modules/" + name', TAINTED],
  ['"./node_modules/a/" + name', TAINTED],
  ['"./" + name + "/node_modules/a"', TAINTED],
])("with local imports, only what is written leads into a package: %s", (specifier, installed) =>
  check(
    "computed-import",
    {
      "main.js": `const name = process.argv[2];\nrequire(${specifier}).run();\n`,
      "node_modules/a/index.js": installed,
    },
    { assume: ["local-imports"] },
  ),
);

test.each([
  ["{}", IDLE.replace("idle", "run"), true],
  ["{ transport: process.argv[2] }", TAINTED, false],
])("a library's fact bounds its loads until code wakes it: %s", async (options, installed, isRelied) => {
  const { assumptions } = await check("computed-import", {
    "main.js": `require("pino")(${options});\nrequire("./plugins/" + process.argv[3]);\n`,
    "node_modules/pino/index.js": "module.exports = (options) => require(process.env[options.transport]).run();\n",
    "node_modules/a/index.js": installed,
  });
  expect(assumptions.some(({ code }) => code === "javascript-libraries")).toBe(isRelied);
});

test.each([
  ["index.js", "exports.parse = () => {};\nexports.init = () => (exports.parse = fast)();\n"],
  ["index.mjs", "export let parse = () => {};\nexport const init = () => (parse = fast)();\n"],
])("an export that is replaced after start-up is not proven unreached: %s", async (main, text) => {
  const files = {
    "index.js": 'require("kit").init();\n',
    "node_modules/kit/package.json": json({ main }),
    [`node_modules/kit/${main}`]: `${text}function fast() {}\n`,
  };
  const { results } = await analyse(files, { sinks: ["kit:parse"] });
  expect(results[0]).toMatchObject({ outcome: "conditionally_reachable", reasons: [{ code: "export-not-resolved" }] });
});

test.each([
  ["mongoose", IDLE],
  ["other", TAINTED],
])("a method named require may be a module's, unless the facts say otherwise: %s", (name, installed) =>
  expectOutcomes({
    "index.js": `require("${name}");\n`,
    [`node_modules/${name}/index.js`]: "process.paths.require(process.argv[2]).run();\n",
    "node_modules/a/index.js": installed,
  }),
);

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
const HEIRS = Array.from({ length: DEPTH }, (_, at) => `let a${at + 1} = { __proto__: a${at} };`);

test.each([
  ["brackets", `x = ${"[".repeat(DEPTH)}hit()${"]".repeat(DEPTH)}`],
  ["parentheses", `${"(".repeat(DEPTH)}hit()${")".repeat(DEPTH)}`],
  ["functions", `${"(() => {".repeat(DEPTH / 10)}hit()${"})()".repeat(DEPTH / 10)}`],
  ["conditions", `${"if (x) x(); else ".repeat(DEPTH / 10)}hit()`],
  ["alternative statements", `${"if (x) x(); else ".repeat(2 * DEPTH)}hit()`],
  ["alternative blocks", `${"if (x) { x(); }\nelse ".repeat(2 * DEPTH)}hit()`],
  ["conditional values", `${"x ? f(1, 2) : ".repeat(2 * DEPTH)}hit()`],
  ["arrows", `(${"x => ".repeat(2 * DEPTH)}1)(hit())`],
  ["calls", `x${".f()".repeat(DEPTH / 4)}.g(hit)`],
  ["alternatives", `${"x || ".repeat(DEPTH / 4)}hit()`],
  ["terms", `${"x + ".repeat(DEPTH)}hit()`],
  ["elements", `[${"x, ".repeat(10 * DEPTH)}hit()]`],
  ["prototypes", `let a0 = { hit };${HEIRS.join("")}a${DEPTH}.hit()`],
])("very many %s suppress nothing", async (_, code) => {
  const files = { "index.js": `const { hit } = require("./lib");\n${code}\n`, "lib.js": "exports.hit = () => {};\n" };
  const { results } = await analyse(files, { sinks: ["lib.js:hit"], all: false });
  expect(results[0].outcome).toMatch(/reachable$/);
});

test("many short chains are no long one", () =>
  expectOutcomes({
    "index.js": IDLE.replace("exports.", "let ") + "if (x) y = x ? 1 : 2; else y = 3;\n".repeat(DEPTH / 4),
  }));
