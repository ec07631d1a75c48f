/** One small application in each language. Only by way of every manifest in it is `hit` found to be called. */
import { analyse } from "../support/source.ts";

const SITE = ".venv/lib/python3.12/site-packages";

export const APPS: Record<"javascript" | "python" | "go", Record<string, string>> = {
  javascript: {
    "package.json": JSON.stringify({
      name: "app",
      bin: { app: "./other.js" },
      scripts: { start: "node -r ./other.js other.js", build: "tsc && node other.js" },
      workspaces: ["packages/*", "!packages/old"],
      imports: { "#middle": { node: "./middle.ts" } },
      dependencies: { dep: "1.0.0" },
    }),
    "package-lock.json": JSON.stringify({ packages: { "node_modules/dep": { dependencies: { inner: "1" } } } }),
    "pnpm-workspace.yaml": "packages:\n  - 'packages/*'\n  - '!**/test/**'\n",
    "packages/cli/package.json": JSON.stringify({ name: "cli", bin: "./start.js", directories: { bin: "bin" } }),
    "packages/cli/start.js": 'require("../../middle.ts");\n',
    "tsconfig.json": JSON.stringify({ extends: "./base.json", compilerOptions: { outDir: "dist", rootDir: "." } }),
    "base.json": JSON.stringify({ compilerOptions: { baseUrl: ".", paths: { "@lib/*": ["lib/*"] } } }),
    "other.js": "",
    "middle.ts": 'import { relay as relay0 } from "@lib/relay";\nrelay0();\n',
    "lib/relay.ts": 'import dep from "dep";\nexport const relay = () => dep();\n',
    "node_modules/dep/package.json": JSON.stringify({
      name: "dep",
      version: "1.0.0",
      main: "real.js",
      exports: { ".": { default: "./real.js" }, "./*": ["./*.js"] },
    }),
    "node_modules/dep/index.js": "module.exports = () => {};\n",
    "node_modules/dep/real.js": "// é\n\nmodule.exports = function hit() {};\n",
  },
  python: {
    "pyproject.toml": '[project]\nname = "app"\n\n[project.scripts]\napp = "app.middle:start0"\n',
    "setup.cfg": "[options.entry_points]\nconsole_scripts =\n  other = other:main\n",
    Procfile: "web: gunicorn other:main\nworker: python other.py\n",
    "other.py": 'def main(): pass\nif __name__ == "__main__":\n    main()\n',
    "app/__init__.py": "",
    "app/middle.py": "import dep as dep0\ndef start0():\n    dep0.hit()\n",
    ".venv/pyvenv.cfg": "home = /usr/bin\n",
    [`${SITE}/dep.pth`]: "# editable\n../../../src\nimport os; os.getcwd()\n",
    [`${SITE}/dep-1.0.dist-info/METADATA`]: "Metadata-Version: 2.1\nName: dep\nVersion: 1.0\n",
    [`${SITE}/dep-1.0.dist-info/RECORD`]: "dep.py,sha256=AAAA,10\n../../../bin/dep,,\n",
    [`${SITE}/dep-1.0.dist-info/entry_points.txt`]: "[console_scripts]\ndep = dep:hit [extra]\n",
    ".venv/src/dep.py": "# é\n\ndef hit(): pass\n",
  },
  go: {
    "go.work": "go 1.22\n\nuse (\n\t.\n)\n",
    "go.mod":
      'module example.com/app\n\ngo 1.22\n\nrequire (\n\texample.com/dep v1.0.0 // indirect\n)\n\nreplace example.com/dep => "./_dep"\n',
    "main.go": 'package main\n\nimport "example.com/app/middle"\n\nfunc main() { middle.Start0() }\n',
    "middle/middle.go":
      '//go:build linux\n\npackage middle\n\nimport dep0 "example.com/dep"\n\nfunc Start0() { dep0.Run() }\n',
    "_dep/go.mod": "module example.com/dep\n\ngo 1.22\n",
    "_dep/dep.go": "// é\npackage dep\nfunc hit() {}\nfunc Run() { hit() }\n",
  },
};

export async function outcomeOfHit(files: Record<string, string | Uint8Array>): Promise<string> {
  const { results } = await analyse(files, { sinks: ["hit"], all: false });
  return results[0].outcome;
}
