import { expect, test } from "bun:test";
import { expectJudgments, express, flask, run } from "./support.ts";

const FAMILY = "command-injection";
const js = (bodies, top) => expectJudgments(FAMILY, express(bodies, top));

test("input is followed through text, objects, closures, callbacks and promises", () =>
  js(
    [
      'const parts = ["ls"]; parts.push(x);\nexec(parts.join(" "));',
      'exec(require("util").format("ls %s", x));',
      'let c = "ls"; for (const each of x.split(",")) c += " " + each;\nexec(c);',
      'const o = { a: { b: x } };\nexec("ls " + o.a.b);',
      'const o = Object.assign({}, req.body);\nexec("ls " + o.a);',
      'const { a, ...rest } = req.body;\nexec("ls " + rest.b);',
      'exec("ls " + same(x));',
      "exec(builder(x)());",
      'withValue(x, (v) => exec("ls " + v));',
      '[x].forEach((v) => exec("ls " + v));',
      'exec("ls " + [x].map((v) => v.trim()).join(" "));',
      'Promise.resolve(x).then((v) => v.trim()).then((v) => exec("ls " + v));',
      'exec("ls " + (await new Promise((resolve) => resolve(x))));',
      'require("util").promisify(exec)("ls " + x);',
      'exec.call(null, "ls " + x);',
      'exec("ls " + new Box(x).value);',
      'let v; try { v = x; risky(); v = "a"; } catch {}\nexec("ls " + v);',
      'for (const key in req.query) exec("ls " + key);',
      'exec("ls NAME".replace("NAME", x));',
    ].map((body) => `${body} // expect: unguarded`),
    "const same = (v) => v, builder = (v) => () => `ls ` + v;\nfunction withValue(v, use) { use(v); }\nclass Box { constructor(v) { this.value = v; } }",
  ));

test("one call's argument is not taken for another's, nor one field for its neighbour", () =>
  js(
    [
      'same(x);\nexec("ls " + same("a")); // expect: discharged',
      'const o = { a: x, b: "b" };\nexec("ls " + o.b); // expect: discharged',
      'x = "a";\nexec("ls " + x); // expect: discharged',
    ],
    "const same = (v) => v;",
  ));

test("a constant that other code could change proves nothing", () =>
  expectJudgments(FAMILY, {
    ...express(
      [
        'const o = { a: "a" }; fill(o, req);\nexec("ls " + o.a); // expect: indeterminate',
        'exec("ls " + settings.folder); // expect: indeterminate',
        'exec("ls " + settings.other); // expect: discharged',
        'let v = "a"; const set = () => { v = x; }; set();\nexec("ls " + v); // expect: indeterminate',
      ],
      'const settings = require("./settings");\nfunction fill(o, from) { o[from.query.k] = from.query.v; }',
    ),
    "settings.js": 'module.exports = { folder: "a", other: "b" };',
    "admin.js": "exports.set = (holder, value) => { holder.folder = value; };",
  }));

test("a function is discharged only if all its callers are known and guarded", () =>
  js(
    ["if (!/^a+$/.test(x)) return;\nclosed(x); kept(x); mixed(x);", "mixed(x);"],
    [
      'function closed(v) { exec("ls " + v); } // expect: discharged',
      'function kept(v) { exec("ls " + v); } // expect: indeterminate',
      'function mixed(v) { exec("ls " + v); } // expect: unguarded',
      'function never(v) { exec("ls " + v); } // expect: indeterminate',
      "globalThis.tools = { kept };",
    ].join("\n"),
  ));

test("each call of a wrapper is an operation of its own", () =>
  expectJudgments(FAMILY, {
    ...express(
      ['shell("ls " + x); // expect: unguarded', 'shell("ls"); // expect: discharged'],
      'const { shell } = require("./lib");',
    ),
    "lib/index.js": 'export * from "./shell";',
    "lib/shell.ts":
      'import cp from "child_process";\nexport const shell = (command: string) => new Promise((done) => cp.exec(command, done)); // expect: unguarded',
  }));

test("prototypes, and Python's classes, modules and keywords", async () => {
  await js(
    ["new Tool(x).run();"],
    `function Tool(name) { this.options = {}; this.options.names = [name]; }
Tool.prototype.run = function () { const self = this;
exec("ls " + self.options.names.join(" ")); // expect: unguarded
};`,
  );
  await expectJudgments(FAMILY, {
    ...flask(
      ["Tool(name=x).run()", 'tools.show("a", **{"flag": x})'],
      "from pkg import tools\nfrom pkg.tools import Tool",
    ),
    "pkg/__init__.py": "",
    "pkg/tools.py": [
      "import os",
      "class Base:",
      "    def __init__(self, name):",
      "        self.name = name",
      "class Tool(Base):",
      "    def run(self):",
      '        os.system(" ".join(["ls", self.name])) # expect: unguarded',
      'def show(name, flag="-l"):',
      '    os.system(f"ls {flag} {name}") # expect: unguarded',
    ].join("\n"),
  });
});

test("a claim's hops lead from the input to the operation", async () => {
  const { findings } = await run({
    "app.js":
      'const { list } = require("./list");\napp.get("/", (req, res) => {\n  const name = req.query.name;\n  list(name);\n});',
    "list.js":
      'exports.list = (name) => {\n  const command = "ls " + name;\n  require("child_process").exec(command);\n};',
  });
  expect(
    findings.find(({ family }) => family === FAMILY).hops.map(({ via, file, line }) => `${via} ${file}:${line}`),
  ).toEqual(["input app.js:3", "call app.js:4", "text list.js:2", "operation list.js:3"]);
});

test("a value that is built in very many ways is judged in bounded work", () => {
  const steps = Array.from({ length: 60 }, (_, at) => `if (/^a$/.test(req.query.a${at})) c += req.query.a${at};`);
  return js([`let c = "ls ";\n${steps.join("\n")}\nexec(c); // expect: indeterminate`]);
});

test("coverage puts each call in one bucket, and names what was not read", async () => {
  const { coverage } = await run({
    "a.js": "function f(use, o) { use(); o.m(); Math.abs(1); g(); }\nfunction g() {}",
    "broken.js": "function (",
    "empty.py": "",
    "a.test.js": "eval(1)",
    "main.go": "",
  });
  expect(coverage.calls).toEqual({ total: 4, own: 1, external: 1, callback: 1, unresolved: 1 });
  expect(coverage.unread.map(({ file, reason }) => `${file} ${reason.code}`)).toEqual([
    "a.test.js test",
    "broken.js unparsed-file",
    "main.go other-language",
  ]);
});
