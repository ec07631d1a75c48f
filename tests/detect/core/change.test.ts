import { expect, test } from "bun:test";
import { run } from "./support.ts";

const route = (path, body) => `app.get("${path}", (req, res) => {\n  ${body}\n});\n`;
const TOP =
  'const { exec } = require("child_process");\nconst { isName } = require("./checks");\nconst { list } = require("./list");\n';
const BASE = {
  "app.js": 'require("./guarded");\nrequire("./old");\n',
  "checks.js": "exports.isName = (text) => {\n  return /^[a-z]+$/.test(text);\n};\n",
  "guarded.js": TOP + route("/a", 'if (isName(req.query.a)) exec("ls " + req.query.a);'),
  "list.js": 'exports.list = (name) => {\n  require("child_process").exec("ls " + name);\n};\n',
  "old.js": `const { exec } = require("child_process");\n${route("/old", 'exec("ls " + req.query.a);')}`,
};

async function pushed(changes) {
  const head = Object.fromEntries(Object.entries({ ...BASE, ...changes }).filter(([, text]) => text !== undefined));
  const { findings, scope } = await run(head, BASE);
  const claims = findings.filter(({ judgment }) => judgment === "unguarded");
  return {
    scope,
    findings,
    claims: claims.map(({ file, line, change }) => `${file}:${line} by ${change.file}:${change.line}`),
  };
}

test("a weakened guard is claimed at its callers, and nothing else is in scope", async () => {
  const { claims, scope } = await pushed({ "checks.js": BASE["checks.js"].replace("^[a-z]+$", "[a-z]+") });
  expect(claims).toEqual(["guarded.js:5 by checks.js:2"]);
  expect(scope).toMatchObject({ mode: "change", changed: [{ file: "checks.js", regions: [[2, 2]] }], changedLines: 2 });
  expect(scope.files).toEqual(["checks.js", "guarded.js"]);
});

test("a new caller is claimed at the operation that it reaches", async () => {
  const { claims } = await pushed({ "new.js": TOP + route("/b", "list(req.query.b);") });
  expect(claims).toEqual(["list.js:2 by new.js:5"]);
});

test("a guard that is deleted is tied to the line after it", async () => {
  const guarded = TOP + route("/a", 'if (!isName(req.query.a)) return;\n  exec("ls " + req.query.a);');
  const head = { ...BASE, "guarded.js": guarded.replace(/ {2}if.*\n/, "") };
  const { findings } = await run(head, { ...BASE, "guarded.js": guarded });
  expect(findings.find(({ judgment }) => judgment === "unguarded")).toMatchObject({
    line: 5,
    change: { file: "guarded.js", line: 5 },
  });
});

test.each([
  ["lines are added above it", { "old.js": `// a note\n\n${BASE["old.js"]}` }],
  ["its file is moved", { "old.js": undefined, "routes/old.js": BASE["old.js"] }],
  ["it is reformatted", { "old.js": BASE["old.js"].replaceAll('"', "'").replaceAll("\n", "\r\n") }],
])("an old defect is no claim when %s", async (_, changes) => {
  expect((await pushed(changes)).claims).toEqual([]);
});

test("a second defect like an old one is a claim", async () => {
  const { claims, scope } = await pushed({ "old.js": BASE["old.js"] + route("/new", 'exec("ls " + req.query.a);') });
  expect(claims).toEqual(["old.js:6 by old.js:6"]);
  expect(scope.preexisting).toBe(1);
});

test("a change outside the source has an empty scope", async () => {
  const { findings, scope } = await pushed({ "README.md": "" });
  expect([findings, scope.files]).toEqual([[], []]);
});
