/** What dependencies load by computed names: unbounded, unless the fact pack or the user says otherwise. */
import { describe, expect, test } from "bun:test";
import { analyse } from "../../support/source.ts";

const SITE = "venv/lib/python3.12/site-packages";
const DECLARED = { assume: ["local-imports"] };
const [OPEN, PROVEN] = ["conditionally_reachable", "present_unreached"];
const PLUGIN_LOADER = "import importlib\ndef load(name): importlib.import_module(name).run()\n";
const FROM_FILE = 'open("/etc/choice").read()';

function report(main, installed, request = {}) {
  const site = Object.entries({ "other.py": "def run(): pass\n", ...installed });
  const files = Object.fromEntries(site.map(([name, text]) => [`${SITE}/${name}`, text]));
  return analyse(
    { "main.py": `${main}\n`, "venv/pyvenv.cfg": "", ...files },
    { entries: ["main.py"], sinks: ["other:run"], ...request },
  );
}

/** The outcome for an installed module that nothing imports. */
const other = async (...given) => (await report(...given)).results[0].outcome;
const assumed = async (...given) => (await report(...given)).assumptions.map(({ code }) => code);

describe.each([
  ["a computed import", PLUGIN_LOADER, "python-computed-names"],
  ["evaluated text", "def load(text): exec(text)\n", "python-computed-names"],
  ["a pickle", "import pickle\ndef load(data): pickle.loads(data)\n", "python-pickles"],
  [
    "a logging file",
    "import logging.config\ndef load(path): logging.config.fileConfig(path)\n",
    "python-computed-names",
  ],
])("%s in a dependency", (_, host, code) => {
  const given = [`import host\nhost.load(${FROM_FILE})`, { "host.py": host }];

  test("could reach any installed module", async () => {
    expect(await other(...given)).toBe(OPEN);
  });

  test("is bounded by the user's declaration, which the proof lists", async () => {
    expect(await other(...given, DECLARED)).toBe(PROVEN);
    expect(await assumed(...given, DECLARED)).toContain(code);
  });
});

test.each([
  ["a name that the program mentions", `import host\nnames = ["other"]\nhost.load(${FROM_FILE})`],
  ["a name from the command line", "import host, sys\nhost.load(sys.argv[1])"],
  ["the target's own import", `import importlib\nimportlib.import_module(${FROM_FILE}).run()`],
])("the declaration does not hide %s", async (_, main) => {
  expect(await other(main, { "host.py": PLUGIN_LOADER }, DECLARED)).toBe(OPEN);
});

describe("a function that loads code", () => {
  const main = "import host, threading\nthreading.local(host).import_module";

  test("is not called merely because its module escapes", async () => {
    const host = 'from importlib import import_module\nimport_module("json")\n';
    expect(await other(main, { "host.py": host })).toBe(PROVEN);
    expect(await other(`import host\ngetattr(host, ${FROM_FILE})(${FROM_FILE}).run()`, { "host.py": host })).toBe(
      PROVEN,
    );
  });

  test.each([
    "from importlib import import_module\nthreading.Thread(target=import_module)",
    "from importlib import import_module as fetch\nthreading.Thread(target=fetch)",
    "import importlib\nfetch = importlib.import_module\nthreading.Thread(target=fetch)",
    'import importlib\nthreading.Thread(target=getattr(importlib, "import_module"))',
    "threading.Thread(target=__import__)",
  ])("is called once it is handed on: %j", async (code) => {
    const files = { "host.py": `import threading\n${code}\n`, "other.py": "def run(): pass\nrun()\n" };
    expect(await other(main, files)).toBe(OPEN);
  });
});

describe("the fact pack's bounds", () => {
  const yaml = {
    "yaml/__init__.py": "from .constructor import load\ndef safe_load(text): load(text)\nunsafe_load = load\n",
    "yaml/constructor.py": PLUGIN_LOADER,
  };
  const markdown = {
    "markdown/__init__.py": "from .core import load\ndef markdown(text, **options): load(open(text).read())\n",
    "markdown/core.py": PLUGIN_LOADER,
  };

  test("hold for safe uses, and the proof lists them", async () => {
    const main = `import yaml\nyaml.safe_load(${FROM_FILE})`;
    expect(await other(main, yaml)).toBe(PROVEN);
    expect(await assumed(main, yaml)).toContain("python-library-facts");
  });

  test.each(["yaml.unsafe_load(text)", "yaml.load(text)"])("are lifted by %s, in a dependency too", async (use) => {
    const code = `import yaml\ntext = ${FROM_FILE}\n${use}`;
    expect(await other(code, yaml)).toBe(OPEN);
    expect(await other("import host", { ...yaml, "host.py": code })).toBe(OPEN);
  });

  test.each([
    ['extensions=["tables", "toc"]', PROVEN],
    ['extensions=["tables", "other"]', OPEN],
    ['extensions=["tables"] + more', OPEN],
    ["extensions=more", OPEN],
    ["**options", OPEN],
  ])("follow the names in %s", async (option, outcome) => {
    expect(await other(`import markdown\nmarkdown.markdown("a", ${option})`, markdown)).toBe(outcome);
  });

  test.each([
    [{}, OPEN],
    [{ "PyYAML-6.dist-info/RECORD": "yaml/constructor.py,,\n" }, PROVEN],
  ])("hold among the target's files only for what an installer recorded", async (record, outcome) => {
    const files = { "main.py": `import yaml\nyaml.safe_load(${FROM_FILE})\n`, "other.py": "def run(): pass\n" };
    const { results } = await analyse({ ...files, ...yaml, ...record }, { entries: ["main.py"], sinks: ["other:run"] });
    expect(results[0].outcome).toBe(outcome);
  });

  test("let generated code use what any of the library's literals import", async () => {
    const files = {
      "jinja2/__init__.py": "from . import compiler, environment\n",
      "jinja2/compiler.py": 'HEADER = "from jinja2.runtime import "\n',
      "jinja2/environment.py": `exec(${FROM_FILE}, {})\n`,
      "jinja2/runtime.py": "def macro(): pass\n",
    };
    const { results } = await report("import jinja2", files, { sinks: ["other:run", "jinja2.runtime:macro"] });
    expect(results.map(({ outcome }) => outcome)).toEqual([PROVEN, OPEN]);
  });

  test("let a vendored copy import its own modules, and no others", async () => {
    const files = {
      "host/__init__.py": "",
      "host/_vendor/pygments/__init__.py": "",
      "host/_vendor/pygments/lexers/__init__.py": PLUGIN_LOADER,
      "host/_vendor/pygments/lexers/c.py": "def run(): pass\n",
    };
    const main = `from host._vendor.pygments.lexers import load\nload(${FROM_FILE})`;
    const { results } = await report(main, files, { sinks: ["other:run", "lexers/c.py:1"] });
    expect(results.map(({ outcome }) => outcome)).toEqual([PROVEN, OPEN]);
  });
});

test.each([
  "import pkgutil\nfor finder, name, _ in pkgutil.iter_modules(): finder.find_spec(name).loader.load_module()",
  "import pkgutil\nfor finder, name, _ in pkgutil.iter_modules(): finder.find_module(name).load_module(name)",
  'import importlib, queue\nq = queue.Queue()\nq.put(importlib)\nq.get().import_module("other")',
  `import pickle, queue\nq = queue.Queue()\nq.put(pickle)\nq.get().loads(${FROM_FILE})`,
  'from unittest import mock\nmock.patch.multiple("other", run=None)',
  'import multiprocessing\nmultiprocessing.set_forkserver_preload(["other"])',
  '__builtins__["exec"]("import other")',
  '__builtins__.__dict__["__import__"]("other")',
  "import moved.other",
])("%j may load a module", async (main) => {
  const { results } = await report(main, { "moved/__init__.py": '__path__ = [".."]\n' }, { sinks: ["other:*"] });
  expect(results[0].outcome).toMatch(/^(?:conditionally_)?reachable$/);
});

describe("what data names", () => {
  const plugins = { "other-1.dist-info/entry_points.txt": "[tool.plugins]\nx = other:run\n" };
  const logging = (maker) => `import logging.config\nlogging.config.dictConfig({"handlers": {"h": {"()": ${maker}}}})`;

  test.each([
    ['from importlib.metadata import entry_points\nentry_points(group="tool.plugins")', OPEN],
    ['from importlib.metadata import entry_points\nentry_points(group="elsewhere")', PROVEN],
    [`from importlib.metadata import entry_points\nentry_points(group=${FROM_FILE})`, OPEN],
    ['from importlib.metadata import distribution\ndistribution("other").version', PROVEN],
    ['from importlib.metadata import distribution\ndistribution("other").entry_points', OPEN],
    ['from importlib.metadata import EntryPoint\nEntryPoint("x", "other:run", "g").load()()', OPEN],
    [logging('"logging.StreamHandler"'), PROVEN],
    [logging('"other.run"'), OPEN],
    [logging(FROM_FILE), OPEN],
    ["import xml.sax\nxml.sax.make_parser()", PROVEN],
    ['import xml.sax\nxml.sax.make_parser(["other"])', OPEN],
  ])("%j", async (main, outcome) => {
    const found = await other(main, plugins);
    expect(found === "reachable" ? OPEN : found).toBe(outcome);
  });

  test("zoneinfo loads the installed time zones", async () => {
    const { results } = await report("import zoneinfo", { "tzdata/__init__.py": "" }, { sinks: ["tzdata:*"] });
    expect(results[0].outcome).toMatch(/^(?:conditionally_)?reachable$/);
  });
});
