/** Programs that Node can run from `main.js`, `main.mjs` or `main.ts`. What is expected to be reachable does run. */
const manifest = JSON.stringify;

export const PROGRAMS = {
  "closures and callbacks": {
    "main.js": `
function used() {} // expect: reachable
function unused() { onlyFromUnused() } // expect: present_unreached
function onlyFromUnused() {} // expect: present_unreached
const held = () => {}; // expect: present_unreached
const wrap = (f) =>
  () => f(); // expect: reachable
function first() {} // expect: reachable
function second() {} // expect: present_unreached
wrap(first)();
wrap(second);
const handlers = {
  json() {}, // expect: reachable
  xml() {}, // expect: present_unreached
};
handlers.json([held], used());
[1].forEach(() => {}); // expect: reachable
setTimeout(() => {}); // expect: reachable
console.log(typeof held, { held }, \`\${held}\`);
`,
  },
  "classes and their heirs": {
    "main.js": `
class Shape {
  constructor() { this.#check() } // expect: reachable
  #check() {} // expect: reachable
  area() {} // expect: present_unreached
  describe() { return this.area() } // expect: reachable
  get size() {} // expect: reachable
  set size(value) {} // expect: present_unreached
  static of() { return new this() } // expect: reachable
  static parse() {} // expect: present_unreached
}
class Square extends Shape {
  #check() {} // expect: present_unreached
  area() {} // expect: reachable
  describe() { return super.describe() } // expect: reachable
  scale() {} // expect: present_unreached
}
class Circle extends Shape {
  constructor() { super() } // expect: present_unreached
  area() {} // expect: present_unreached
}
const square = Square.of();
square.describe(square.size);
`,
  },
  "prototypes and mixins": {
    "main.js": `
function Base() {} // expect: reachable
Base.prototype.open = function () {}; // expect: reachable
Base.prototype.close = function () {}; // expect: present_unreached
function Heir() { Base.call(this) } // expect: reachable
require("util").inherits(Heir, Base);
Object.assign(Heir.prototype, {
  read() {}, // expect: reachable
  seek() {}, // expect: present_unreached
});
Object.defineProperty(Heir.prototype, "size", {
  get() {}, // expect: reachable
  set(value) {}, // expect: present_unreached
});
const heir = new Heir();
heir.open(heir.read(), heir.size);
`,
  },
  "an emitter's heir": {
    "main.js": `
class Job extends require("events") {
  start() { this.emit("done", tasks) } // expect: reachable
  cancel() {} // expect: present_unreached
}
const tasks = {
  clean() {}, // expect: reachable
  purge() {}, // expect: present_unreached
};
new Job().on("done", (given) => given.clean()).start();
`,
  },
  "promises and generators": {
    "main.js": `
const api = {
  get() {}, // expect: reachable
  put() {}, // expect: reachable
  list() {}, // expect: reachable
  drop() {}, // expect: present_unreached
};
async function connect() { return api } // expect: reachable
function* each() { yield api } // expect: reachable
async function* never() {} // expect: present_unreached
connect().then((client) => client.get());
Promise.all([connect()]).then(([client]) => client.put());
for (const client of each()) client.list();
`,
  },
  "CommonJS packages": {
    "main.js": 'const { parse } = require("outer");\nparse();\nrequire("./data.json");\n',
    "data.json": "{}",
    "node_modules/outer/package.json": manifest({ main: "lib/main" }),
    "node_modules/outer/lib/main.js": `
const inner = require("inner");
exports.parse = () => inner.read(); // expect: reachable
exports.print = () => require("./printer")(); // expect: present_unreached
`,
    "node_modules/outer/lib/printer.js": "module.exports = () => {}; // expect: present_unreached\n",
    "node_modules/outer/node_modules/inner/index.js": `
module.exports = {
  read() {}, // expect: reachable
  write() {}, // expect: present_unreached
};
`,
    "node_modules/inner/index.js": "exports.read = () => {}; // expect: present_unreached\n",
  },
  "ES modules and their re-exports": {
    "main.mjs": `
import run, { renamed, space } from "./barrel.mjs";
import * as dual from "dual";
run(renamed(), space.one(), dual.go());
(await import("./lazy.mjs")).wake();
`,
    "barrel.mjs": 'export * from "./a.mjs";\nexport { default } from "./a.mjs";\nexport * as space from "./b.mjs";\n',
    "a.mjs": `
export default function () {} // expect: reachable
function original() {} // expect: reachable
export function other() {} // expect: present_unreached
export { original as renamed };
`,
    "b.mjs":
      "export const one = () => {}; // expect: reachable\nexport const two = () => {}; // expect: present_unreached\n",
    "lazy.mjs":
      "export function wake() {} // expect: reachable\nexport function sleep() {} // expect: present_unreached\n",
    "node_modules/dual/package.json": manifest({
      exports: { browser: "./web.js", import: "./a.mjs", default: "./b.js" },
    }),
    "node_modules/dual/a.mjs": "export function go() {} // expect: reachable\n",
    "node_modules/dual/b.js": "exports.go = () => {}; // expect: present_unreached\n",
    "node_modules/dual/web.js": "exports.go = () => {}; // expect: present_unreached\n",
  },
  "what compilers write around modules": {
    "main.js":
      'require("./tsc").one();\nrequire("./esbuild").one();\nrequire("./babel").one();\nrequire("./umd").one();\n',
    "tsc.js": `
var __createBinding = function (o, m, k) { Object.defineProperty(o, k, { enumerable: true, get: () => m[k] }) };
var __exportStar = (this && this.__exportStar) || function (m, exports) {
  for (var p in m) if (p !== "default") __createBinding(exports, m, p);
};
__exportStar(require("./a"), exports);
`,
    "a.js": "exports.one = () => {}; // expect: reachable\nexports.two = () => {}; // expect: present_unreached\n",
    "esbuild.js": `
var __defProp = Object.defineProperty, __getOwnPropNames = Object.getOwnPropertyNames;
var __export = (target, all) => { for (var name in all) __defProp(target, name, { get: all[name], enumerable: true }) };
var __copyProps = (to, from, except, desc) => {
  for (let key of __getOwnPropNames(from)) if (key !== except) __defProp(to, key, { get: () => from[key] });
  return to;
};
var __toCommonJS = (mod) => __copyProps(__defProp({}, "__esModule", { value: true }), mod);
var index_exports = {};
__export(index_exports, { one: () => one, two: () => two });
module.exports = __toCommonJS(index_exports);
function one() {} // expect: reachable
function two() {} // expect: present_unreached
`,
    "babel.js": `
var _b = require("./b");
Object.keys(_b).forEach(function (key) {
  Object.defineProperty(exports, key, { enumerable: true, get: function () { return _b[key] } });
});
`,
    "b.js": "exports.one = () => {}; // expect: reachable\nexports.two = () => {}; // expect: present_unreached\n",
    "umd.js": `
(function (global, factory) {
  typeof exports === "object" && typeof module !== "undefined" ? factory(exports) :
  typeof define === "function" && define.amd ? define(["exports"], factory) : factory((global.umd = {}));
})(this, function (exports) {
  exports.one = () => {}; // expect: reachable
  exports.two = () => {}; // expect: present_unreached
});
`,
  },
  "TypeScript that Node runs": {
    "package.json": manifest({ type: "module" }),
    "main.ts": `
import type { Unused } from "./types.ts";
import { type Options, make } from "./make.ts";
function pick(value: string): void;
function pick(value: unknown) {} // expect: reachable
pick(make<Options>()!.run() as string satisfies unknown);
`,
    "types.ts": "export type Unused = 1;\n(() => {})(); // expect: present_unreached\n",
    "make.ts": `
export interface Options {}
abstract class Base {
  abstract step(): void;
  run(this: Base) { this.step() } // expect: reachable
}
class Real extends Base {
  step() {} // expect: reachable
  private spare(): void {} // expect: present_unreached
}
export function make<T>() { return new Real() } // expect: reachable
`,
  },
  "files as other systems save them": {
    "main.js": '#!/usr/bin/env node\r\nrequire("./a folder/größe 𝒳");\r\n() => {}; // expect: present_unreached\r\n',
    "a folder/größe 𝒳.js": `// 𝒳 é
const größe = () => "𝒳"; // expect: reachable
const \\u0061b = () => {}; // expect: reachable
const 𝒳 = () => {}; // expect: present_unreached
größe(ab());
if (größe) return;
`.replaceAll("\n", "\r\n"),
  },
};

export const entryOf = (files) => Object.keys(files).find((name) => name.startsWith("main."));
