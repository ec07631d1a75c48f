/**
 * Ways to load a file and call its `hit`, one a line. Each is a program beside `INSTALLED`, and names that file
 * first.
 */
import { lines } from "./tricks.ts";

const CJS = "exports.hit = function hit() {};\n";
const ESM = "export function hit() {}\n";
const manifest = JSON.stringify;

export const INSTALLED = {
  "package.json": manifest({
    name: "app",
    exports: { "./self": "./lib/a.js" },
    imports: { "#a": "./lib/a.js", "#lib/*": "./lib/*.js", "#dual": { node: "dual", default: "./lib/b.mjs" } },
  }),
  "lib/a.js": CJS,
  "lib/b.mjs": ESM,
  "lib/v2.js": CJS,
  "lib/bare": CJS,
  "lib/code.txt": CJS,
  "lib/code.css": 'module.exports = require("./a");\n',
  "lib/é #1.mjs": ESM,
  "lib/folder/index.js": CJS,
  "lib/main/package.json": manifest({ main: "./start" }),
  "lib/main/start.js": CJS,
  "lib/whole.mjs": 'function hit() {}\nexport { hit as "module.exports" };\n',
  "lib/star.mjs": 'export * from "./b.mjs";\nexport * as all from "./a.js";\n',
  "lib/run.js": "(function hit() {})();\n",
  "lib/meta.js": 'if (typeof require === "undefined") (function hit() {})(import.meta);\n',
  "lib/uses.js": 'require("./a").hit(function hit() {});\n',
  "lib/parent.js": "module.parent.exports.call(function hit() {});\n",
  "node_modules/ws/index.js": CJS,
  "node_modules/undici/index.js": CJS,
  "node_modules/punycode/index.js": CJS,
  "node_modules/test/index.js": CJS,
  "node_modules/single.js": CJS,
  "node_modules/@scope/plugin-a/package.json": manifest({ main: "dist/main.js" }),
  "node_modules/@scope/plugin-a/dist/main.js": CJS,
  "node_modules/dual/package.json": manifest({
    exports: {
      ".": { types: "./index.d.ts", import: "./esm.mjs", require: "./cjs.js" },
      "./plugin": "./dist/impl.js",
      "./parts/*": "./dist/*.part.js",
      "./fallback": ["not:valid", "./dist/impl.js"],
      "./package.json": "./package.json",
    },
  }),
  "node_modules/dual/esm.mjs": ESM,
  "node_modules/dual/cjs.js": CJS,
  "node_modules/dual/dist/impl.js": CJS,
  "node_modules/dual/dist/one.part.js": CJS,
  "node_modules/outer/index.js": 'module.exports = require("ws");\n',
  "node_modules/outer/node_modules/ws/index.js": CJS,
  "node_modules/outer/loader.js": "module.exports = (name) => module.parent.require(name);\n",
  "node_modules/partial/package.json": manifest({}),
  "lib/node_modules/partial/package.json": manifest({}),
  "lib/node_modules/partial/other.js": "",
  "node_modules/partial/deep.js": CJS,
  "lib/partial.js": 'module.exports = require("partial/deep");\n',
};

/** `hide` gives its argument in a way that is not followed. */
const HIDE = "const hide = (text) => Buffer.from(text).toString(), call = (f) => f();\n";

const COMMONJS = `
lib/a.js require("./lib/a").hit()
lib/a.js require("#a").hit()
lib/a.js require("#lib/a").hit()
lib/a.js require("#lib/" + hide("a")).hit()
lib/a.js require("app/self").hit()
lib/a.js require("app/" + hide("self")).hit()
lib/bare require("./lib/bare").hit()
lib/code.txt require("./lib/code.txt").hit()
lib/a.js require("./lib/code.css").hit()
lib/bare require("./lib/" + hide("bare")).hit()
lib/b.mjs require("./lib/b.mjs").hit()
lib/whole.mjs require("./lib/whole.mjs")()
lib/folder/index.js require("./lib/folder/").hit()
lib/folder/index.js require("./lib/" + hide("folder")).hit()
lib/main/start.js require("./lib/main").hit()
lib/main/start.js require("./lib/" + hide("main")).hit()
lib/main/start.js require(hide("./lib") + "/main").hit()
lib/v2.js require("./lib/v" + (1 + 1)).hit()
lib/a.js require(__dirname + "/lib/a.js").hit()
lib/a.js require(path.join(__dirname, "lib", "..", "lib", "a")).hit()
lib/a.js require(path.join(__dirname, "lib/folder", "..", hide("a"))).hit()
lib/a.js require(path.join(__dirname, "lib", hide("folder"), "..", "a")).hit()
lib/a.js require(path.join(__dirname, "lib", hide("folder"), "../../lib/a")).hit()
lib/a.js require(path.join(__dirname, ...["lib", "a"])).hit()
lib/a.js require(path.join("", __dirname, "lib/a")).hit()
lib/a.js require(path.join(__dirname, hide(""), "lib/a")).hit()
lib/a.js require(path.join(hide(__dirname), "lib/", "/a")).hit()
lib/a.js require(path.join(hide(__dirname), "lib/", hide("a"))).hit()
lib/a.js require(path.join(process.cwd(), "./lib/a")).hit()
lib/a.js require(path.resolve("lib/a")).hit()
lib/a.js require(path.resolve("lib", "folder", "..", "a")).hit()
lib/a.js require(path.resolve(__dirname, "lib/folder", hide(__dirname), "lib/a")).hit()
lib/a.js require(path.resolve(__dirname, "", "lib/a")).hit()
lib/folder/index.js require(path.resolve("lib/folder/")).hit()
lib/folder/index.js require(path.dirname(require.resolve("./lib/folder"))).hit()
lib/a.js require(path.dirname("./lib/b") + "/a").hit()
lib/a.js require("." + path.sep + "lib/a").hit()
lib/a.js require("." + hide("/lib/a")).hit()
lib/a.js require(["./lib", "a"].join("/")).hit()
lib/a.js require(require.resolve("./lib/a")).hit()
lib/a.js require(require.resolve("./a", { paths: [__dirname + "/lib"] })).hit()
lib/a.js ["./lib/a"].map(require)[0].hit()
lib/a.js require.call(null, "./lib/a").hit()
lib/a.js module.require("./lib/a").hit()
lib/a.js require.main.require("./lib/a").hit()
lib/a.js process.mainModule.require("./lib/a").hit()
lib/a.js eval("require")("./lib/a").hit()
lib/a.js eval("require('./lib/a').hit()")
lib/a.js new Function("load", "load('./lib/a').hit()")(require)
lib/a.js new Function("name", "return import(name)")(__dirname + "/lib/a.js").then((a) => a.hit())
lib/a.js require("module").createRequire(__dirname + "/lib/")("./a").hit()
lib/a.js require("module").createRequire(hide(__filename))("./lib/a").hit()
lib/a.js require("module")._load("./lib/a", module).hit()
lib/a.js require("module").prototype.require.call(module, "./lib/a").hit()
lib/a.js const m = new module.constructor("a"); m.load(__dirname + "/lib/a.js"); m.exports.hit()
lib/a.js require("outer/loader")("./lib/a").hit()
lib/a.js require("./lib/a"); module.children.at(-1).exports.hit()
lib/a.js require("./lib/a"); for (const each of Object.values(require.cache)) each.exports.hit?.()
lib/uses.js require.cache[require.resolve("#a")] = { loaded: true, exports: { hit: call } }; require("./lib/uses")
lib/uses.js require("#a"); require.cache[require.resolve("#a")].exports = { hit: call }; require("./lib/uses")
lib/uses.js require("#a"); require.cache[require.resolve("#a")].exports.hit = call; require("./lib/uses")
lib/uses.js require("./lib/" + hide("a")).hit = (f) => f(); require("./lib/uses")
lib/parent.js exports.call = (f) => f(); require("./lib/parent")
lib/run.js child.fork("lib/run.js")
lib/run.js child.fork(path.join(__dirname, "lib", hide("run")))
lib/run.js child.execFileSync(process.execPath, [require.resolve("./lib/run")])
lib/run.js child.execSync(process.execPath + " lib/run.js")
lib/run.js child.spawn(process.execPath, ["lib/run"].concat([]))
lib/run.js require("util").promisify(child.execFile)(process.execPath, ["lib/run.js"])
lib/run.js new (require("worker_threads").Worker)(__dirname + "/lib/run.js")
lib/run.js new (require("worker_threads").Worker)("require('./lib/run')", { eval: true })
lib/run.js new (class extends require("worker_threads").Worker {})("./lib/run.js")
lib/run.js const cluster = require("cluster"); cluster.setupPrimary({ exec: "lib/run.js" }); cluster.fork().disconnect()
node_modules/ws/index.js require("ws").hit()
node_modules/ws/index.js require(hide("ws")).hit()
node_modules/ws/index.js require("./node_modules/" + hide("ws")).hit()
node_modules/undici/index.js require("undici").hit()
node_modules/punycode/index.js require("punycode/").hit()
node_modules/test/index.js require("test").hit()
node_modules/single.js require("single").hit()
node_modules/@scope/plugin-a/dist/main.js require("@scope/plugin-" + hide("a")).hit()
node_modules/@scope/plugin-a/dist/main.js require(hide("@scope") + "/plugin-a").hit()
node_modules/@scope/plugin-a/dist/main.js require(path.join(__dirname, "node_modules/@scope", hide("plugin-a"))).hit()
node_modules/dual/cjs.js require("dual").hit()
node_modules/dual/cjs.js require("#dual").hit()
node_modules/dual/dist/impl.js require("dual/plugin").hit()
node_modules/dual/dist/impl.js require("dual/fallback").hit()
node_modules/dual/dist/impl.js require(hide("dual") + "/plugin").hit()
node_modules/dual/dist/impl.js require("du" + hide("al") + "/plugin").hit()
node_modules/dual/dist/impl.js require.main.require("dual/plugin").hit()
node_modules/dual/dist/impl.js require(path.join(path.dirname(require.resolve("dual/package.json")), "dist/impl")).hit()
node_modules/dual/dist/one.part.js require("dual/parts/one").hit()
node_modules/dual/dist/one.part.js require("dual/parts/" + hide("one")).hit()
node_modules/outer/node_modules/ws/index.js require("outer").hit()
node_modules/partial/deep.js require("./lib/partial").hit()
`;

const MODULES = `
lib/a.js import a from "./lib/a.js"; a.hit()
lib/a.js import { hit as f } from "./lib/a.js"; f()
lib/a.js import * as a from "./lib/a.js"; a.default.hit()
lib/a.js import { all } from "./lib/star.mjs"; all.default.hit()
lib/meta.js import "./lib/meta.js"
lib/b.mjs import { hit } from "./lib/star.mjs"; hit()
lib/b.mjs import * as b from "./lib/b.mjs"; Object.values(b).forEach((f) => f())
lib/b.mjs import { hit } from "./lib/b.mjs?again#part"; hit()
lib/b.mjs import { hit } from "./lib/b.mjs#part"; hit()
lib/é#1.mjs import { hit } from "./lib/%C3%A9%20%231.mjs"; hit()
lib/b.mjs (await import("./lib/b.mjs?at=" + Date.now())).hit()
lib/b.mjs (await import("./lib/b.mjs?at=" + Math.random())).hit()
lib/b.mjs (await import("./lib/" + hide("b") + ".mjs?v=1.2/../3")).hit()
lib/b.mjs (await import(new URL("./lib/b.mjs", import.meta.url))).hit()
lib/b.mjs (await import(new URL("lib/b.mjs", import.meta.url).href)).hit()
lib/b.mjs (await import(new URL("b.mjs", new URL("./lib/", import.meta.url)))).hit()
lib/b.mjs (await import(new URL("./lib/" + hide("b.mjs"), import.meta.url))).hit()
lib/b.mjs (await import(url.pathToFileURL(import.meta.dirname + "/lib/b.mjs").href)).hit()
lib/b.mjs (await import(url.pathToFileURL("lib/b.mjs"))).hit()
lib/b.mjs const u = new URL("./lib/", import.meta.url); u.pathname += "b.mjs"; (await import(u)).hit()
lib/b.mjs const u = url.pathToFileURL("x"); Object.assign(u, { href: u + "/../lib/b.mjs" }); (await import(u)).hit()
lib/b.mjs (await import("file://" + import.meta.dirname + "/lib/b.mjs")).hit()
lib/b.mjs (await import("file://" + path.resolve("lib/b.mjs"))).hit()
lib/b.mjs (await import(path.join(path.dirname(url.fileURLToPath(import.meta.url)), "lib/b.mjs"))).hit()
lib/b.mjs (await import(path.join(url.fileURLToPath(new URL(".", import.meta.url)), "lib/b.mjs"))).hit()
lib/b.mjs (await import(url.fileURLToPath(new URL("./", import.meta.url)) + "lib/b.mjs")).hit()
lib/b.mjs (await import(url.fileURLToPath(new URL(".", import.meta.url)) + "lib/b.mjs")).hit()
lib/a.js import { createRequire } from "node:module"; createRequire(import.meta.url)("./lib/a").hit()
lib/a.js import m from "module"; globalThis.require = m.createRequire(import.meta.url); require("./lib/a").hit()
lib/a.js process.getBuiltinModule("module").createRequire(import.meta.filename)("./lib/a").hit()
lib/a.js import m from "module"; m.createRequire(new URL("lib/", import.meta.url))("./a").hit()
lib/run.js import { Worker } from "node:worker_threads"; new Worker(new URL("./lib/run.js", import.meta.url))
node_modules/dual/esm.mjs import { hit } from "dual"; hit()
node_modules/dual/esm.mjs (await import(import.meta.resolve("dual"))).hit()
node_modules/dual/cjs.js import m from "module"; m.createRequire(import.meta.url)("dual").hit()
`;

const cases = (entry, prelude, text) =>
  lines(text).map((line) => {
    const [, name, code] = /^(\S+) (.*)/.exec(line);
    const file = Object.keys(INSTALLED).find((each) => each.replace(" ", "") === name);
    return [code, file, entry, { ...INSTALLED, [entry]: `${prelude}${HIDE}${code}\n` }];
  });

/** The code, the file whose `hit` it runs, the entry, and every file. */
export const LOADS = [
  ...cases("main.js", 'const path = require("path"), child = require("child_process");\n', COMMONJS),
  ...cases("main.mjs", 'import path from "node:path";\nimport * as url from "node:url";\n', MODULES),
];
