/** Programs of any size, in which every module is loaded, has classes and callbacks, and shares one registry. */
export const numbers = (count: number): number[] => [...Array(count).keys()];

type Files = [string, string][];

const childrenOf = (at: number, count: number): number[] => [2 * at + 1, 2 * at + 2].filter((each) => each < count);
const repeat = (write: (n: number) => string): string => numbers(4).map(write).join("");

function javascript(count: number): Files {
  const module = (at: number): string => {
    const children = childrenOf(at, count);
    return `const { register } = require("./registry");
${children.map((each) => `const m${each} = require("./m${each}");\n`).join("")}
${repeat(
  (n) => `class Item${n} {
  constructor(name) { this.name = name; }
  used(visit) { return [this.name, "m${at}"].map((each) => visit(each + ${n})); }
  unused() { return this.name.length; }
}
function make${n}(name) {
  const item = new Item${n}(name);
  register(name, () => item.used((text) => text.trim()));
  return item;
}
`,
)}
exports.run = function run(name) {
${repeat((n) => `  make${n}(name + "${n}");\n`)}${children.map((each) => `  m${each}.run(name);\n`).join("")}};
`;
  };
  return [
    ["package.json", '{"bin": "main.js"}'],
    ["main.js", 'require("./m0").run(process.argv[2]);\nrequire("./registry").runAll();\n'],
    [
      "registry.js",
      "const all = new Map();\nexports.register = (name, f) => all.set(name, f);\nexports.runAll = () => all.forEach((f) => f());\n",
    ],
    ...numbers(count).map((at): Files[0] => [`m${at}.js`, module(at)]),
  ];
}

function python(count: number): Files {
  const module = (at: number): string => {
    const children = childrenOf(at, count);
    return `from registry import register
${children.map((each) => `import m${each}\n`).join("")}
${repeat(
  (n) => `class Item${n}:
    def __init__(self, name):
        self.name = name
    def used(self, visit):
        return [visit(each + "${n}") for each in (self.name, "m${at}")]
    def unused(self):
        return len(self.name)
def make${n}(name):
    item = Item${n}(name)
    register(name, lambda: item.used(lambda text: text.strip()))
`,
)}
def run(name):
${repeat((n) => `    make${n}(name + "${n}")\n`)}${children.map((each) => `    m${each}.run(name)\n`).join("")}`;
  };
  return [
    ["__main__.py", "import sys, m0, registry\nm0.run(sys.argv[1])\nfor f in registry.known.values():\n    f()\n"],
    ["registry.py", "known = {}\ndef register(name, f):\n    known[name] = f\n"],
    ...numbers(count).map((at): Files[0] => [`m${at}.py`, module(at)]),
  ];
}

function go(count: number): Files {
  const module = (at: number): string => {
    const children = childrenOf(at, count);
    return `package m${at}
import (
\t"example.com/m/registry"
${children.map((each) => `\t"example.com/m/m${each}"\n`).join("")})
${repeat(
  (n) => `type Item${n} struct{ name string }
func (i Item${n}) Used(visit func(string) string) string {
\treturn visit(i.name + "m${at}")
}
func (i Item${n}) Unused() int { return len(i.name) }
func make${n}(name string) {
\tregistry.All[name] = Item${n}{name}
}
`,
)}
func Run(name string) {
${repeat((n) => `\tmake${n}(name + "${n}")\n`)}${children.map((each) => `\tm${each}.Run(name)\n`).join("")}}
`;
  };
  return [
    ["go.mod", "module example.com/m\n\ngo 1.24\n"],
    [
      "main.go",
      'package main\nimport (\n\t"example.com/m/m0"\n\t"example.com/m/registry"\n)\nfunc main() {\n\tm0.Run("a")\n' +
        "\tfor _, each := range registry.All {\n\t\teach.Used(func(text string) string { return text })\n\t}\n}\n",
    ],
    [
      "registry/registry.go",
      "package registry\ntype User interface{ Used(func(string) string) string }\nvar All = map[string]User{}\n",
    ],
    ...numbers(count).map((at): Files[0] => [`m${at}/m.go`, module(at)]),
  ];
}

export const GENERATORS = { JavaScript: javascript, Python: python, Go: go };
