/** The ways in which a change breaks a Go test. */
import { type Cause, data, type Edits, PLAIN } from "./causes.ts";

const goFile = (name: string, imports: string, body: string): string =>
  `package ${name}\n\nimport (\n${imports
    .split(" ")
    .filter(Boolean)
    .map((path) => `\t${path.replace(/[^=]+$/, '"$&"').replace("=", " ")}\n`)
    .join("")})\n\n${body}\n`;

/** A package whose test passes while `expression`, after `setUp`, is "ok". */
function go(
  name: string,
  imports: string,
  setUp: string,
  expression: string,
  files: Edits,
  change: Edits,
  scope?: Cause["scope"],
): Cause {
  const [body, rest = ""] = setUp.split("\n--\n");
  const test = goFile(
    name,
    `testing ${imports}`,
    `func TestIt(t *testing.T) {\n\t${body}\n\tif got := ${expression}; got != "ok" {\n\t\tt.Fatal(got)\n\t}\n}\n\n${rest}`,
  );
  return { unit: `./${name}`, files: { [`${name}/it_test.go`]: test, ...files }, change, scope };
}
const value = (name: string, text: string, header = ""): string =>
  `${header}package ${name}\n\nfunc Value() string { return "${text}" }\n`;
const reading = (path: string): string => `data, _ := os.ReadFile(${path})`;
const program = (text: string): string => `package main\n\nimport "fmt"\n\nfunc main() { fmt.Print("${text}") }\n`;

export const GO_COMMON: Edits = Object.assign(
  { "go.mod": "module example.com/m\n\ngo 1.24\n", "README.md": "A module.\n" },
  ...PLAIN.map((name) => go(name, "", "", "Value()", { [`${name}/a.go`]: value(name, "ok") }, {}).files),
);

export const GO_CAUSES: Record<string, Cause> = {
  "a package two imports away": go(
    "deep",
    "example.com/m/lib/mid",
    "",
    "mid.Value()",
    {
      "lib/mid/a.go": goFile("mid", "example.com/m/lib/leaf", "func Value() string { return leaf.Value() }"),
      "lib/leaf/a.go": value("leaf", "ok"),
    },
    { "lib/leaf/a.go": value("leaf", "no") },
  ),
  "a deleted file that registered itself": go(
    "deleted",
    "example.com/m/lib/registry",
    "",
    "registry.Value",
    {
      "lib/registry/a.go": "package registry\n\nvar Value string\n",
      "lib/registry/b.go": 'package registry\n\nfunc init() { Value = "ok" }\n',
    },
    { "lib/registry/b.go": null },
  ),
  "a renamed package": go(
    "renamed",
    "example.com/m/lib/old",
    "",
    "old.Value()",
    { "lib/old/a.go": value("old", "ok") },
    { "lib/old/a.go": null, "lib/new/a.go": value("old", "ok") },
  ),
  "a build tag": go(
    "tagged",
    "example.com/m/lib/tags",
    "",
    "tags.Value()",
    { "lib/tags/a.go": value("tags", "ok"), "lib/tags/b.go": value("tags", "no", "//go:build ignore\n\n") },
    { "lib/tags/a.go": value("tags", "ok", "//go:build ignore\n\n"), "lib/tags/b.go": value("tags", "no") },
  ),
  "an embedded folder": go(
    "embeds",
    "example.com/m/lib/assets",
    'data, _ := assets.Files.ReadFile("web/deep/a b.txt")',
    "string(data)",
    {
      "lib/assets/a.go": goFile("assets", "embed", "//go:embed w*\nvar Files embed.FS"),
      "lib/assets/web/deep/a b.txt": "ok",
    },
    { "lib/assets/web/deep/a b.txt": "no" },
  ),
  "a header outside the package": go(
    "cgo",
    "",
    "",
    "Value()",
    {
      "cgo/a.go":
        'package cgo\n\n// #cgo CFLAGS: -I§{SRCDIR}/../include\n// #include "outer.h"\nimport "C"\n\nfunc Value() string { return C.VALUE }\n'.replaceAll(
          "§",
          "$",
        ),
      "include/outer.h": '#include "inner/value.h"\n',
      "include/inner/value.h": '#define VALUE "ok"\n',
    },
    { "include/inner/value.h": '#define VALUE "no"\n' },
  ),
  "test data with a quoted name": go(
    "own",
    "os",
    reading('"testdata/é \\"x\\".txt"'),
    "string(data)",
    ...data('own/testdata/é "x".txt'),
  ),
  "data in another folder": go(
    "far",
    "os path/filepath",
    reading('filepath.Join("..", "shared", "far.txt")'),
    "string(data)",
    ...data("shared/far.txt"),
  ),
  "data through a helper's parameter": go(
    "helper",
    "os",
    `\n--\nconst dir = "../.hidden/"\n\nfunc load(t *testing.T, name string) string {\n\t${reading("dir + name")}\n\treturn string(data)\n}`,
    'load(t, "a.txt")',
    ...data(".hidden/a.txt"),
  ),
  "a computed name in a known folder": go(
    "named",
    "os fmt",
    reading('fmt.Sprintf("../cases/%d.txt", len(t.Name()))'),
    "string(data)",
    ...data("cases/6.txt"),
  ),
  "a computed part that climbs": go(
    "climbs",
    "os example.com/m/lib/where",
    reading('"sub/" + where.Value()'),
    "string(data)",
    { "climbs/sub/keep": "", "lib/where/a.go": value("where", "../../climbed.txt"), "climbed.txt": "ok" },
    { "climbed.txt": "no" },
    "any",
  ),
  "a read during initialisation": go(
    "early",
    "example.com/m/lib/boot",
    "",
    "string(boot.Data)",
    { "lib/boot/a.go": goFile("boot", "system=os", 'var Data, _ = system.ReadFile("../boot.cfg")'), "boot.cfg": "ok" },
    { "boot.cfg": "no" },
  ),
  "a read by a method behind an interface": go(
    "method",
    "example.com/m/lib/store",
    "",
    "store.New().String()",
    {
      "lib/store/a.go": goFile(
        "store",
        "fmt os",
        `type disk struct{}

func New() fmt.Stringer { return &disk{} }

func (d *disk) String() string {
	${reading('"../store.db"')}
	return string(data)
}`,
      ),
      "store.db": "ok",
    },
    { "store.db": "no" },
  ),
  "a file beside the source": go(
    "caller",
    "os path/filepath runtime",
    `_, file, _, _ := runtime.Caller(0)\n\t${reading('filepath.Join(filepath.Dir(file), "..", "beside.txt")')}`,
    "string(data)",
    ...data("beside.txt"),
  ),
  "a new file in a listed folder": go(
    "listed",
    "path/filepath",
    'names, _ := filepath.Glob("../plugins/*.so")',
    '[]string{"ok", "no"}[len(names)]',
    { "plugins/keep": "" },
    { "plugins/a.so": "" },
  ),
  "a path that only a run knows": go(
    "blind",
    "os strings",
    reading('strings.ToLower("../ANY.TXT")'),
    "string(data)",
    ...data("any.txt"),
    "any",
  ),
  "a program that it runs": go(
    "runs",
    "os/exec",
    'out, _ := exec.Command("go", "run", "../cmd/tool").Output()',
    "string(out)",
    { "cmd/tool/main.go": program("ok") },
    { "cmd/tool/main.go": program("no") },
  ),
  "what a program that it builds reads": go(
    "builds",
    "os/exec path/filepath",
    'bin := filepath.Join(t.TempDir(), "x")\n\texec.Command("go", "build", "-o", bin, "example.com/m/cmd/cat").Run()\n\tout, _ := exec.Command(bin).Output()',
    "string(out)",
    {
      "cmd/cat/main.go": goFile(
        "main",
        "os",
        `func main() {\n\t${reading('"../cat.txt"')}\n\tos.Stdout.Write(data)\n}`,
      ),
      "cat.txt": "ok",
    },
    { "cat.txt": "no" },
  ),
  "what a program in test data reads through a library": go(
    "sample",
    "os/exec example.com/m/lib/notes",
    '_ = notes.Name\n\tout, _ := exec.Command("go", "run", "./testdata/show").Output()',
    "string(out)",
    {
      "lib/notes/a.go": goFile(
        "notes",
        "os",
        `const Name = ""\n\nfunc Show() {\n\t${reading('"../notes.txt"')}\n\tos.Stdout.Write(data)\n}`,
      ),
      "sample/testdata/show/main.go": goFile("main", "example.com/m/lib/notes", "func main() { notes.Show() }"),
      "notes.txt": "ok",
    },
    { "notes.txt": "no" },
  ),
  "a program that is built in one folder and run in another": go(
    "moved",
    "os/exec path/filepath",
    `bin := filepath.Join(t.TempDir(), "x")
	exec.Command("go", "build", "-o", bin, "../cmd/local").Run()
--
func run(bin string) string {
	cmd := exec.Command(bin)
	cmd.Dir = "../examples"
	out, _ := cmd.Output()
	return string(out)
}`,
    "run(bin)",
    {
      "cmd/local/main.go": goFile(
        "main",
        "os",
        `func main() {\n\t${reading('"local.txt"')}\n\tos.Stdout.Write(data)\n}`,
      ),
      "examples/local.txt": "ok",
    },
    { "examples/local.txt": "no" },
  ),
  "a variable that is left empty": go(
    "zero",
    "os",
    `var suffix string\n\tif testing.Short() {\n\t\tsuffix = ".short"\n\t}\n\t${reading('"../zero.txt" + suffix')}`,
    "string(data)",
    ...data("zero.txt"),
  ),
  "each file that a pattern finds": go(
    "globbed",
    "os path/filepath",
    `names, _ := filepath.Glob("../samples/*.txt")\n\tall := ""\n\tfor _, name := range names {\n\t\t${reading("name")}\n\t\tall += string(data)\n\t}`,
    "all",
    ...data("samples/a.txt"),
  ),
  "a package that becomes a module": go(
    "split",
    "example.com/m/parts/one",
    "",
    "one.Value()",
    { "parts/one/a.go": value("one", "ok") },
    { "parts/go.mod": "module example.com/parts\n" },
  ),
  "a script that it starts": go(
    "script",
    "os/exec",
    'out, _ := exec.Command("sh", "../tools/say.sh").Output()',
    "string(out)",
    { "tools/say.sh": "cat ../said.txt\n", "said.txt": "ok" },
    { "said.txt": "no" },
    "any",
  ),
  "the target of a linked source": go(
    "linked",
    "",
    "",
    "Value()",
    { "linked/a.go": { link: "../templates/a.txt" }, "templates/a.txt": value("linked", "ok") },
    { "templates/a.txt": value("linked", "no") },
  ),
  "linked test data": go(
    "through",
    "os",
    reading('"testdata/v/a.txt"'),
    "string(data)",
    { "through/testdata/v": { link: "../../current" }, current: { link: "v1" }, "v1/a.txt": "ok", "v2/a.txt": "no" },
    { current: { link: "v2" } },
  ),
  "the language version": go(
    "loops",
    "",
    'var all []*string\n\tfor _, each := range []string{"ok", "no"} {\n\t\tall = append(all, &each)\n\t}',
    "*all[0]",
    {},
    { "go.mod": "module example.com/m\n\ngo 1.21\n" },
    "full",
  ),
};
