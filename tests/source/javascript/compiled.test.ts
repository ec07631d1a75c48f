/** What a compiler turns into JavaScript first: TypeScript's own constructs, path aliases, JSX and decorators. */
import { expect, test } from "bun:test";
import { analyse, expectOutcomes } from "../../support/source.ts";

const json = JSON.stringify;
const check = (files) => expectOutcomes({ "package.json": json({ bin: Object.keys(files)[0] }), ...files });

test("enumerations, namespaces and parameter properties", () =>
  check({
    "main.ts": `
function size() { return 1 } // expect: reachable
enum Kind { Json = "json", Xml = "xml", Size = size() }
enum Kind { Text = "text" }
const readers = {
  json() {}, // expect: reachable
  xml() {}, // expect: present_unreached
  text() {}, // expect: reachable
};
readers[Kind.Json](readers[Kind.Text]());
namespace Outer.Inner {
  export function used() { shared() } // expect: reachable
  export function unused() {} // expect: present_unreached
}
namespace Outer.Inner {
  export function shared() {} // expect: reachable
}
namespace Outer {
  export const start = () => Inner.used(); // expect: reachable
  export namespace Other { export function deep() {} } // expect: reachable
  export import alias = Other.deep;
}
namespace Outer.Other { export const again = () => alias() } // expect: reachable
import start = Outer.start;
start(Outer.Other.again());
function merged() {} // expect: present_unreached
namespace merged { export function extra() {} } // expect: reachable
merged.extra();
class Service {
  constructor(private readonly done = () => {}) {} // expect: reachable
  run() { this.done() }
}
new Service(
  () => {}, // expect: reachable
).run();
`,
  }));

test("what a namespace exports is seen by its other parts", () =>
  check({
    "main.ts": `
namespace A.B { export const f = (g) => g() }
namespace A.C { B.f(
  () => {}, // expect: reachable
) }
namespace A { export namespace D { export const h = (g) => g() } }
namespace A.D { h(
  () => {}, // expect: reachable
) }
`,
  }));

test("import = and export =", () =>
  check({
    "main.cts": 'import tool = require("./tool.cjs");\nimport other from "./other";\ntool.run(other());\n',
    "tool.cts": "export = {\n  run() {}, // expect: reachable\n  stop() {}, // expect: present_unreached\n};\n",
    "other.ts": "function other() {} // expect: reachable\nexport = other;\n",
  }));

test("a constant enumeration that is only declared may name anything", () =>
  check({
    "main.ts": `
import { Kind } from "./kinds";
const readers = { json() {} }; // expect: conditionally_reachable
readers[Kind.Json]();
`,
    "kinds.d.ts": 'export const enum Kind { Json = "json" }\n',
  }));

test("path aliases, through the settings that are extended", () =>
  check({
    "src/main.ts": 'import { a } from "@lib/a";\nimport { b } from "src/lib/b.js";\nimport "~";\na(b());\n',
    "tsconfig.json": '{\n  // Shared.\n  "extends": "./config/base",\n}',
    "config/base.json": json({
      compilerOptions: { baseUrl: "..", paths: { "@lib/*": ["gone/*", "src/lib/*"], "~": ["src/c"] } },
    }),
    "src/lib/a.ts":
      "export function a() {} // expect: reachable\nexport function z() {} // expect: present_unreached\n",
    "src/lib/b.ts": "export function b() {} // expect: reachable\n",
    "src/c/index.tsx": "(() => {})(); // expect: reachable\n",
  }));

test("JSX runs its components, their properties and its factory", () =>
  check({
    "main.jsx": `
import * as ui from "./ui";
const Used = ({ render }) => render(); // expect: reachable
const Unused = () => <ui.Hidden />; // expect: present_unreached
const div = () => {}; // expect: present_unreached
const click = () => {}; // expect: reachable
class Page { render() { return <ui.Button /> } } // expect: reachable
export default <div onClick={click}><Used {...{ render: ui.spread }} /><Page />{ui.child}</div>;
`,
    "ui.tsx": `
export const Button = () => <></>; // expect: reachable
export const Hidden = () => null; // expect: present_unreached
export const spread = () => null; // expect: reachable
export const child = () => null; // expect: reachable
`,
    "node_modules/react/jsx-runtime.js": `
exports.jsx = (Type, props) => new Type(props).render(props.render); // expect: reachable
exports.other = () => {}; // expect: present_unreached
`,
  }));

test("a JSX factory may be named by a pragma or by the settings", () =>
  check({
    "main.tsx": '/** @jsx make */\nimport { make, dom } from "./dom";\n<a />;\n',
    "tsconfig.json": json({ compilerOptions: { jsxFactory: "dom.create" } }),
    "dom.ts": `
export function make() {} // expect: reachable
export const dom = {
  create() {}, // expect: reachable
  destroy() {}, // expect: present_unreached
};
`,
  }));

test("decorators run, and may use what they decorate", () =>
  check({
    "main.ts": `
const route = (path: string) =>
  (target, key) => {}; // expect: reachable
function inject() {} // expect: reachable
function tracked() {} // expect: reachable
function spare() {} // expect: present_unreached
class Store { constructor() {} } // expect: reachable
class Idle { constructor() {} } // expect: present_unreached
class Controller {
  constructor(@inject store: Store) {} // expect: reachable
  @route("/") list() {} // expect: reachable
  @tracked accessor count = 1;
  helper() {} // expect: conditionally_reachable
}
`,
  }));

test.each([
  "function wrap(C) { return class extends C { f(g) { g() } } } @wrap class A { f(g) {} } new A().f(hit)",
  "function wrap() { return (g) => g() } class A { @wrap f(g) {} } new A().f(hit)",
  "function wrap() { return (g) => g() } class A { @wrap static f(g) {} } A.f(hit)",
  "function init() { return (f) => f() } class A { @init f = hit } new A()",
  "function init() { return (f) => f() } class A { @init static f = hit }",
  "function wrap(f) { f() } class A { @wrap #f() { hit() } }",
  "function wrap(f) { f() } class A { @wrap get a() { return hit() } }",
  "class A { accessor f = hit } new A().f()",
  "class A { declare f: () => void; constructor() { this.f() } } A.prototype.f = hit; new A()",
  "enum E { A = 1, B = A + hit() }",
  "enum E { A } ({ A: hit })[E[0]]()",
  "namespace N { export let f } N.f = hit; namespace N { f() }",
  "namespace N { export var f = hit } namespace N { f() }",
  "namespace N { const hit = 1 } namespace N { hit() }",
  "class A {} namespace A { export const f = hit } A.f()",
  "interface hit {} type T = typeof hit; (<any>hit)<1>()",
  "declare function f(): void; globalThis.f = hit; f()",
  "import type { f } from './none'; globalThis.f = hit; globalThis.f()",
])("never suppresses %s", async (code) => {
  const { functions } = await analyse({ "index.ts": `function hit() {}\n${code}\n` });
  expect(functions[0]).toMatchObject({ name: "hit", outcome: expect.stringMatching(/reachable$/) });
});
