/** Source files as editors and generators save them: the same answer, or a named blind spot. */
import { expect, test } from "bun:test";
import { tokensOf } from "../../lib/source/go/tokens.ts";
import { isTooDeep } from "../../lib/source/js/depth.ts";
import { lowerScript } from "../../lib/source/js/lower/lower.ts";
import { referencesOf } from "../../lib/source/js/references.ts";
import { analyse } from "../support/source.ts";
import { APPS, outcomeOfHit } from "./samples.ts";

const utf16 = (text: string): Buffer => Buffer.from(`\ufeff${text}`, "utf16le");
const MIDDLE = { javascript: "middle.ts", python: "app/middle.py", go: "middle/middle.go" };

test.each(Object.keys(APPS))("%s with byte-order marks and CRLF has the same functions and lines", async (language) => {
  const functionsOf = async (save: (text: string) => string) => {
    const files = Object.entries<string>(APPS[language]).map(([name, text]) => [name, save(text)]);
    return (await analyse(Object.fromEntries(files))).functions;
  };
  const plain = await functionsOf((text) => text);
  expect(plain).toContainEqual(expect.objectContaining({ name: "hit", outcome: "reachable", line: 3 }));
  expect(await functionsOf((text) => `\ufeff${text.replaceAll("\n", "\r\n")}`)).toEqual(plain);
});

test.each(Object.entries(MIDDLE))(
  "%s in UTF-16, or past the size limit, clears nothing that it calls",
  async (language, name) => {
    const files = APPS[language];
    for (const saved of [utf16(files[name]), `${files[name]}${" ".repeat(2 ** 24)}`])
      expect(await outcomeOfHit({ ...files, [name]: saved })).toBe("conditionally_reachable");
  },
);

test.each(["tsconfig.json", "base.json", "node_modules/dep/package.json"])(
  "an unreadable %s is named",
  async (name) => {
    const files = { ...APPS.javascript, [name]: utf16(APPS.javascript[name]) };
    const { results, blindSpots } = await analyse(files, { sinks: ["hit"] });
    expect(results[0].outcome).toBe("conditionally_reachable");
    expect(blindSpots).toContainEqual({ code: "bad-manifest", message: expect.stringContaining(name) });
  },
);

test.each([
  ["packages/cli/package.json", APPS.javascript],
  ["pyproject.toml", APPS.python],
])("%s names entries, so it is refused when it is cut short", (name, files) =>
  expect(outcomeOfHit({ ...files, [name]: files[name].slice(0, -3) })).rejects.toMatchObject({ code: "bad-manifest" }),
);

test("a tsconfig of comments alone, and a generator's template, are not damage", async () => {
  const others = { "tsconfig.test.json": "// Nothing yet.\n", "packages/new/package.json": '{ "name": {{name}} }' };
  expect((await analyse({ ...APPS.javascript, ...others })).blindSpots).toEqual([]);
});

test("a script's module may have any letters", async () => {
  const { "app/middle.py": middle, "pyproject.toml": manifest, ...rest } = APPS.python;
  const files = { ...rest, "app/café.py": middle, "pyproject.toml": manifest.replace("middle", "café") };
  expect(await outcomeOfHit(files)).toBe("reachable");
});

const CHAINS = [
  ...["!", "a = ", "new ", "a ** ", "'a' +\n", "a.", "a => ", "a ? b : ", "if (a) ", "if (a) b, c;\nelse ", "l: "].map(
    (link) => [link, ""],
  ),
  ...["()", "[0]", "``", "\n.b()"].map((link) => ["", link]),
  ["(')', /\\)/, ", ")"],
  ["<a>", "</a>"],
  ["`${", "}`"],
];

test.each(CHAINS)("%j a %j repeated is read up to the limit, and refused past it", (before, after) => {
  const repeated = (count: number): string => `${before.repeat(count)}a${after.repeat(count)}`;
  const faultOf = (text: string) => lowerScript("/a.tsx", "a", text, () => ({ factories: [], sources: [] })).fault;
  let count = 12_000;
  while (isTooDeep(repeated(count))) count = Math.floor(count * 0.9);
  expect(count).toBeGreaterThan(700);
  expect(faultOf(repeated(count))).toBeUndefined();
  expect(faultOf(repeated(50_000))).toBe("is nested too deeply to read");
  expect(referencesOf("/a.tsx", `require("x");${repeated(50_000)}`).effects).toMatchObject([{ kind: "unknown" }]);
});

test.each([
  "a.b()\n",
  "a = 1, ",
  "function f() {}",
  "if (a) b(); else c();",
  "case 1: ",
  '<p a="1">it</p>',
  "<br />",
  "/(/;",
])("%j repeated is flat", (item) => expect(isTooDeep(item.repeat(15_000))).toBe(false));

test("Go's tokens go on after a string or comments of any length", () => {
  for (const middle of [`"${"\\0".repeat(5e6)}"`, "//\n".repeat(5e6)])
    expect([...tokensOf(`a ${middle} last`)].at(-1)?.text).toBe("last");
});

test("a line of a Python string that looks like a comment is read, and real ones are passed over", async () => {
  const code = ['f"""', "# {hit()}", '# """', "'''", "# it '''", "'a\\", "# b'", ...Array(30_000).fill("# a")];
  expect(await outcomeOfHit({ "__main__.py": `def hit(): pass\n${code.join("\n")}\n` })).toBe("reachable");
});

test("strings that repeat each other are unknown before they fill the memory", () => {
  const steps = Array.from({ length: 5 }, (_, at) => `const a${at + 1} = ${Array(8).fill(`a${at}`).join(" + ")};`);
  const text = `const a0 = "${"x".repeat(1000)}"; ${steps.join("")} require("fs").readFileSync(a5);`;
  const [effect] = referencesOf("/a.js", text).effects;
  expect(effect).toMatchObject({ kind: "read", path: [expect.stringContaining("\0")] });
  expect(JSON.stringify(effect).length).toBeLessThan(200_000);
});

const LONG = 100_000;
const DIAMONDS = Array.from({ length: 40 }, (_, at) => [
  `tsconfig.${at}.json`,
  JSON.stringify({ extends: Array(2).fill(`./tsconfig.${at + 1}.json`) }),
]);

test.each([
  ["settings that each extend the next twice", APPS.javascript, Object.fromEntries(DIAMONDS)],
  ["a huge glob", APPS.javascript, { "lerna.json": JSON.stringify({ packages: ["a".repeat(LONG)] }) }],
  [
    "a script that is no text",
    APPS.javascript,
    { "package.json": '{"main":"middle.ts","scripts":{"a":{"toString":1}}}' },
  ],
  ["a long test of __name__", APPS.python, { "x.py": `if ${"__name__ ".repeat(LONG)}` }],
  ["a long line of settings", APPS.python, { "setup.cfg": `[options.entry_points]\na${" ".repeat(LONG)}b\n` }],
  ["a long import path", APPS.go, { "x.go": `package main\nimport _ "${"a/".repeat(LONG)}b"` }],
])("%s changes nothing", async (_, files, more) => expect(await outcomeOfHit({ ...files, ...more })).toBe("reachable"));

test("an import that may be an alias from a missing tsconfig could lead to any file", async () => {
  const { "base.json": _, ...files } = APPS.javascript;
  expect(await outcomeOfHit(files)).toBe("conditionally_reachable");
});
