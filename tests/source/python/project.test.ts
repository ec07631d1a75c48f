import { describe, expect, test } from "bun:test";
import { deflateSync } from "node:zlib";
import { analyse, expectOutcomes } from "../../support/source.ts";

const SITE = "venv/lib/python3.12/site-packages";
const MAIN = { entries: ["main.py"] };
const codes = (reasons) => reasons.map(({ code }) => code);
const outcomes = async (files, sinks, request = MAIN) =>
  (await analyse(files, { ...request, sinks })).results.map(({ outcome }) => outcome);

describe("entry points", () => {
  const cli = "def main(): pass  # expect: reachable\ndef idle(): pass  # expect: present_unreached\n";
  test.each([
    ["pyproject.toml", '[project.scripts]\ntool = "tool.cli:main"\n'],
    ["pyproject.toml", '[tool.poetry.scripts]\ntool = "tool.cli:main"\n'],
    ["setup.cfg", "[options.entry_points]\nconsole_scripts =\n    tool = tool.cli:main\n"],
    ["setup.py", 'setup(entry_points={"console_scripts": ["tool = tool.cli:main"]})\n'],
    ["src/tool/__main__.py", "from .cli import main\nmain()\n"],
    ["run.py", 'from tool.cli import main\nif __name__ == "__main__":\n    main()\n'],
    ["bin/tool", "#!/usr/bin/env python3\nfrom tool.cli import main\nmain()\n"],
  ])("%s starts a program", async (name, text) => {
    await expectOutcomes({ [name]: text, "src/tool/__init__.py": "", "src/tool/cli.py": cli });
  });

  test("a library is entered at its public surface, whatever demonstrations it has", async () => {
    await expectOutcomes({
      "lib/__init__.py": "from ._core import offered\ndef _private(): pass  # expect: present_unreached\n",
      "lib/_core.py": "def offered(): pass  # expect: reachable\ndef kept(): pass  # expect: present_unreached\n",
      "lib/more.py":
        'class A:\n    def method(self): pass  # expect: reachable\nif __name__ == "__main__":\n    pass\n',
    });
  });

  test.each([
    ["Procfile", "web: gunicorn service.web:site\n"],
    ["Dockerfile", 'CMD ["uvicorn", "service.web:site"]\n'],
    ["serverless.yml", "functions:\n  a:\n    handler: service/web.site\n"],
  ])("%s names what is served", async (name, text) => {
    await expectOutcomes({
      [name]: text,
      "__main__.py": "",
      "service/__init__.py": "",
      "service/web.py": "def site(): pass  # expect: reachable\ndef idle(): pass  # expect: present_unreached\n",
    });
  });

  test("a server's conventional names and a launcher's scripts are entries", async () => {
    await expectOutcomes({
      "__main__.py": "",
      "run.sh": "python /srv/jobs/nightly.py\n",
      "jobs/nightly.py": "def job(): pass  # expect: reachable\njob()\n",
      "web.py": "def create_app(): pass  # expect: reachable\ndef idle(): pass  # expect: present_unreached\n",
    });
  });

  test("Python inside node_modules is no project", async () => {
    await expect(analyse({ "node_modules/x/build.py": "" })).rejects.toMatchObject({ code: "not-a-program" });
  });
});

describe("sinks", () => {
  const files = {
    "main.py": "import yamlish\nyamlish.safe_load()\n",
    "venv/pyvenv.cfg": "",
    [`${SITE}/Py_Yamlish-1.0.dist-info/RECORD`]: "yamlish/__init__.py,,\n",
    [`${SITE}/yamlish/__init__.py`]: "from .core import safe as safe_load, load, Loader\n",
    [`${SITE}/yamlish/core.py`]:
      "def wrap(f):\n    def inner(): f()\n    return inner\n@wrap\ndef safe(): pass\n@wrap\ndef load(): pass\nclass Loader:\n    def get(self): pass\n",
    [`${SITE}/idle/__init__.py`]: "def run(): pass\n",
  };

  test("an export is found through re-exports, by import name or distribution name", async () => {
    const sinks = [
      "yamlish:safe_load",
      "py-yamlish:safe_load",
      "yamlish:load",
      "yamlish:Loader.get",
      "yamlish.core:Loader",
      "idle:*",
      "yamlish:nothing",
    ];
    const [yes, no] = ["reachable", "present_unreached"];
    expect(await outcomes(files, sinks)).toEqual([yes, yes, no, no, no, no, "no_analysis"]);
  });

  test("a distribution's private extension casts no doubt on what its public package defines", async () => {
    const compiled = {
      ...files,
      [`${SITE}/Py_Yamlish-1.0.dist-info/RECORD`]: "yamlish/__init__.py,,\n_yamlish/__init__.py,,\n",
      [`${SITE}/_yamlish/__init__.py`]: "from .fast import *\n",
      [`${SITE}/_yamlish/fast.abi3.so`]: "",
    };
    expect(await outcomes(compiled, ["py-yamlish:load"])).toEqual(["present_unreached"]);
  });

  test("an alias is not taken for another function of its name", async () => {
    const aliased = { ...files, [`${SITE}/yamlish/old.py`]: "def safe_load(): pass\n" };
    expect(await outcomes(aliased, ["yamlish:safe_load"])).toEqual(["reachable"]);
  });

  test("a decorator's line runs with its module", async () => {
    expect(await outcomes(files, ["yamlish/core.py:6", "yamlish/core.py:7"])).toEqual([
      "reachable",
      "present_unreached",
    ]);
  });

  test("in imports mode a function has the answer of its module", async () => {
    expect(await outcomes(files, ["yamlish:load", "idle:run"], { ...MAIN, mode: "imports" })).toEqual([
      "reachable",
      "present_unreached",
    ]);
  });

  test("in imports mode an import in any function counts", async () => {
    const lazy = { "main.py": "def idle():\n    import late\n", "late.py": "def f(): pass  # expect: reachable\n" };
    await expectOutcomes(lazy, { ...MAIN, mode: "imports" });
  });
});

describe("blind spots", () => {
  const installed = (outcome) => ({
    "venv/pyvenv.cfg": "",
    [`${SITE}/other.py`]: `def f(): pass  # expect: ${outcome}\n`,
  });

  test("a missing dependency may use what it is handed, and any installed one", async () => {
    const main =
      "import gone\ndef given(): pass  # expect: reachable\ndef kept(): pass  # expect: present_unreached\ngone.run(given)\n";
    const report = await expectOutcomes({ "main.py": main, ...installed("conditionally_reachable") }, MAIN);
    expect(codes(report.blindSpots)).toContain("missing-dependency");
  });

  test("a missing framework may load what the target's settings name", async () => {
    const files = {
      "main.py": 'import gone\ngone.start("site_.settings")\n',
      "site_/settings.py": 'APPS = ["shop"]\n',
      "shop/models.py": "def save(): pass  # expect: conditionally_reachable\n",
      "unnamed/models.py": "def save(): pass  # expect: present_unreached\n",
    };
    await expectOutcomes(files, MAIN);
  });

  test("an optional import that is missing is an assumption", async () => {
    const main = "try:\n    import gone\nexcept ImportError:\n    pass\n";
    const report = await expectOutcomes({ "main.py": main, ...installed("present_unreached") }, MAIN);
    expect(codes(report.assumptions)).toContain("python-absent-modules");
  });

  test.each([
    ["unparsed-file", "part.py", "import named\ndef broken(:\n"],
    ["native-extension", "part.cpython-312-x86_64-linux-gnu.so", "\x7fELF\0named\0"],
  ])("%s reaches the modules that it names", async (code, name, text) => {
    const files = {
      "main.py": "import part\n",
      [name]: text,
      "named.py": "def f(): pass  # expect: conditionally_reachable\n",
    };
    const report = await expectOutcomes({ ...files, ...installed("present_unreached") }, MAIN);
    expect(codes(report.blindSpots)).toContain(code);
  });

  test.each([
    ["zlib", deflateSync("Errornamed__name__", { level: 9 }), "present_unreached"],
    ["something else", Buffer.from("\x01\x02"), "conditionally_reachable"],
  ])("an extension whose strings Cython has compressed with %s", async (_, table, other) => {
    const files = {
      "main.py": "import part\n",
      "part.abi3.so": Buffer.concat([Buffer.from("\x7fELF\0CYTHON_COMPRESS_STRINGS\0"), table, Buffer.from("\0rest")]),
      "named.py": "def f(): pass\n",
      ...installed(other),
    };
    expect(await outcomes(files, ["named:f", "other:f"])).toEqual(["conditionally_reachable", other]);
  });

  test("a file that does not parse may use the main module", async () => {
    const main = "import part\ndef f(): pass  # expect: conditionally_reachable\n";
    await expectOutcomes({ "main.py": main, "part.py": "import __main__\ndef broken(:\n" }, MAIN);
  });

  test("a changed search path may hide the standard library, or open a dependency's inner folder", async () => {
    const used = "def f(): pass  # expect: reachable\n";
    const files = {
      "main.py": 'import sys\nsys.path.insert(0, "lib")\nimport colorsys, host\ncolorsys.f()\n',
      "lib/colorsys.py": used,
      [`${SITE}/host/__init__.py`]: "def run():\n    import inner\n    inner.f()\nrun()\n",
      [`${SITE}/host/libs/inner.py`]: used,
    };
    await expectOutcomes({ ...files, ...installed("present_unreached") }, MAIN);
  });

  test("a path file adds its folder and runs its imports", async () => {
    await expectOutcomes(
      {
        "main.py": "pass\n",
        "venv/pyvenv.cfg": "",
        [`${SITE}/hook.pth`]: "extra\nimport hook; hook.install()\n",
        [`${SITE}/extra/hook.py`]:
          "def install(): pass  # expect: reachable\ndef idle(): pass  # expect: present_unreached\n",
      },
      MAIN,
    );
  });

  test("deep nesting is a named fault, and long chains are read", async () => {
    const deep = await analyse({ "main.py": `x = ${"[".repeat(20_000)}${"]".repeat(20_000)}\n` }, MAIN);
    expect(codes(deep.blindSpots)).toContain("unparsed-file");
    const arms = Array.from({ length: 5000 }, (_, at) => `elif x == ${at}: pass\n`).join("");
    const classes = Array.from({ length: 5000 }, (_, at) => `class C${at + 1}(C${at}): pass\n`).join("");
    const base = "class C0:\n    def f(self): pass  # expect: reachable\n";
    await expectOutcomes(
      { "main.py": `${base}${classes}x = 1${" + 1".repeat(600)}\nif x: pass\n${arms}else: C5000().f()\n` },
      MAIN,
    );
  });
});
