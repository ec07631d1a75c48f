/** Triage, by the command, of a source tree and of an image whose programs are the corpus's. */
import { afterAll, expect, test } from "bun:test";
import { readFileSync, writeFileSync } from "node:fs";
import { imageArchive } from "../../scripts/dev/image.ts";
import { before, record, scored } from "../inventory/documents.ts";
import { assay } from "../support/assay.ts";
import { hardLink, layer, link } from "../support/image.ts";
import { tempFolder } from "../support/temp.ts";
import { sample, withString } from "./samples.ts";

function advisory(id, ecosystem, name, functions, more = {}) {
  const made = record(id, ecosystem, name, before("9.0.0"), more);
  if (functions) made.affected[0].ecosystem_specific = { affects: { functions } };
  return [`feed/${id}.json`, JSON.stringify(made)];
}
const npm = (name, text, version = "1.0.0") => ({
  [`app/node_modules/${name}/package.json`]: JSON.stringify({ name, version }),
  [`app/node_modules/${name}/index.js`]: text,
});

const goTree = (name, more) => ({
  [`${name}/go.mod`]: "module app\ngo 1.22\nrequire example.com/net v1.0.0\n",
  [`${name}/main.go`]: `package main\nimport "example.com/net/url"\n${more}\nfunc main() { url.Parse() }\n`,
  [`${name}/vendor/modules.txt`]: "# example.com/net v1.0.0\n## explicit\nexample.com/net/url\n",
  [`${name}/vendor/example.com/net/url/url.go`]: "package url\nfunc Parse() {}\n",
});
function goAdvisory(id, module, path) {
  const made = record(id, "Go", module, before("9.0.0"));
  made.affected[0].ecosystem_specific = { imports: [{ path, symbols: ["Parse"] }] };
  return [`go-feed/${id}.json`, JSON.stringify(made)];
}

const MUSL = "/lib/ld-musl-x86_64.so.1";
const onMusl = (path) => withString(sample(path), "/lib64/ld-linux-x86-64.so.2", MUSL);
const LIBRARY = sample("basic/gt-0013/librecord.so");
const PACKAGES = {
  musl: { [MUSL.slice(1)]: LIBRARY },
  service: { "usr/bin/service": onMusl("controls/ctl-0004/program") },
  parse: { "usr/lib/libparse.so": sample("controls/ctl-0004/libparse.so") },
  record: { "usr/lib/librecord.so": LIBRARY, "usr/share/doc/record/README": "Text." },
  tool: { "usr/bin/tool": onMusl("basic/gt-0001/program") },
  themes: { "usr/lib/libthemes.so": LIBRARY, "usr/share/themes/plain": "Data." },
  shell: { "usr/bin/dash": onMusl("basic/gt-0001/program") },
};
const database = Object.entries(PACKAGES).map(([name, files]) => {
  const paths = Object.keys(files).map((path) => path.replace(/(.*)\/(.*)/, "F:$1\nR:$2"));
  return [`P:${name}`, "V:1.0-r0", "A:x86_64", `o:${name}-source`, ...paths].join("\n");
});
const ROOT = {
  ...Object.assign({}, ...Object.values(PACKAGES)),
  "etc/os-release": "ID=alpine\nVERSION_ID=3.20.1\n",
  "lib/apk/db/installed": database.join("\n\n"),
};
const image = async (script, files = {}) =>
  imageArchive([await layer({ ...ROOT, "bin/sh": link("/usr/bin/dash"), entry: `#!/bin/sh\n${script}\n`, ...files })], {
    Entrypoint: ["/entry"],
    Cmd: ["service"],
  });

const APP = {
  "app/package.json": JSON.stringify({ bin: "cli.js" }),
  "app/cli.js": 'require("text").escape(process.argv[2]);\n',
  ...npm("text", "exports.escape = (text) => text;\nexports.template = (text) => text;\n"),
  ...npm("unused", "exports.run = () => {};\n"),
  ...npm("fixed", "", "9.0.0"),
};
const INTERPRETED = {
  ...APP,
  "usr/bin/node": PACKAGES.tool["usr/bin/tool"],
  "opt/python3.12": PACKAGES.tool["usr/bin/tool"],
  "srv/main.py": "import used\n",
  ...Object.fromEntries(
    ["used", "idle"].flatMap((name) => [
      [`usr/lib/python3.12/site-packages/${name}.py`, "def run(): pass\n"],
      [`usr/lib/python3.12/site-packages/${name}-1.0.dist-info/METADATA`, `Name: ${name}\nVersion: 1.0\n`],
      [`usr/lib/python3.12/site-packages/${name}-1.0.dist-info/RECORD`, `${name}.py,,\n`],
    ]),
  ),
};

const folder = tempFolder({
  ...APP,
  "versions/package.json": JSON.stringify({ bin: "cli.js" }),
  "versions/cli.js": 'require("text").escape();\nrequire("old").run();\n',
  "versions/node_modules/text/package.json": JSON.stringify({ name: "text", version: "9.0.0" }),
  "versions/node_modules/text/index.js": "exports.escape = () => {};\nexports.template = () => {};\n",
  "versions/node_modules/old/package.json": JSON.stringify({ name: "text", version: "1.0.0" }),
  "versions/node_modules/old/index.js": "function template() {}\nexports.run = () => template();\n",
  "escape.json": advisory("A-7", "npm", "text", ["escape"])[1],
  "rangeless.json": JSON.stringify({ id: "A-8", affected: [{ package: { ecosystem: "npm", name: "text" } }] }),
  "uninstalled/package.json": JSON.stringify({ bin: "cli.js" }),
  "uninstalled/cli.js": APP["app/cli.js"],
  ...goTree("vendored", ""),
  ...goTree("incomplete", 'import _ "example.com/other"'),
  ...Object.fromEntries([
    goAdvisory("G-used", "example.com/net", "example.com/net/url"),
    goAdvisory("G-left-out", "example.com/net", "example.com/net/html"),
    goAdvisory("G-standard", "stdlib", "net/http"),
  ]),
  "node.tar": await image("cd /app\nexec node --no-warnings cli.js", INTERPRETED),
  ...Object.fromEntries([
    advisory("A-1", "npm", "text", ["escape", "template"], {
      summary: "Escapes too little",
      aliases: ["CVE-2020-1"],
      ...scored(),
    }),
    advisory("A-2", "npm", "text", ["template"]),
    advisory("A-3", "npm", "text", ["template", "templat"]),
    advisory("A-4", "npm", "text"),
    advisory("A-5", "npm", "unused"),
    advisory("A-6", "npm", "fixed"),
    advisory("Y-used", "PyPI", "used"),
    advisory("Y-named", "PyPI", "used", ["used.run"]),
    advisory("Y-misspelt", "PyPI", "used", ["Runner.run"]),
    advisory("Y-idle", "PyPI", "idle"),
    ...Object.keys(PACKAGES).map((name) => advisory(`P-${name}`, "Alpine:v3.20", `${name}-source`)),
    advisory("P-other-release", "Alpine:v3.19", "record-source"),
  ]),
  ...Object.fromEntries(Object.entries(ROOT).map(([path, content]) => [`root/${path}`, content])),
  "overlay.json": `\ufeff${JSON.stringify({ advisories: [{ id: "a-4", functions: ["template"] }] }, null, 2).replaceAll("\n", "\r\n")}`,
  "grype.json": JSON.stringify({
    matches: [
      ["A-2", "text", "1.0.0"],
      ["A-5", "unused", "2.0.0"],
    ].map(([id, name, version]) => ({
      vulnerability: { id },
      artifact: { name, version, purl: `pkg:npm/${name}@${version}` },
    })),
  }),
  "trivy.json": JSON.stringify({
    SchemaVersion: 2,
    Results: [
      {
        Vulnerabilities: [
          {
            VulnerabilityID: "CVE-2020-1",
            PkgName: "text",
            InstalledVersion: "1.0.0",
            PkgIdentifier: { PURL: "pkg:npm/text@1.0.0" },
          },
        ],
      },
    ],
  }),
  "osv.json": JSON.stringify({
    results: [
      {
        packages: [
          {
            package: { name: "unused", version: "1.0.0", ecosystem: "npm" },
            groups: [{ ids: ["A-5"] }],
            vulnerabilities: [],
          },
        ],
      },
    ],
  }),
  "image.tar": await image('exec "$@"'),
  "tool.tar": await image('tool\nexec "$@"'),
  "linked.tar": await image("/opt/run", { "opt/run": hardLink("usr/bin/tool") }),
  "own-program.tar": await image("service", {
    "lib/apk/db/installed": ROOT["lib/apk/db/installed"].replace("P:record", "P:record\nF:usr/bin\nR:service"),
  }),
  "store.json": advisory("P-store", "Alpine:v3.20", "record-source", ["store_field"])[1],
  "computed.tar": await image('"$(cat next)"\nexec "$@"'),
  "unknown.tar": await image('exec "$(cat next)"'),
  "rpm.tar": await image('exec "$@"', { "var/lib/rpm/rpmdb.sqlite": "x" }),
});
afterAll(() => folder[Symbol.dispose]());

const reach = (line: string) => assay(["reach", ...line.split(" ")], { cwd: folder.path });

async function idsBy(line: string) {
  const { stdout, stderr } = await reach(`${line} --format json`);
  const { findings } = JSON.parse(stdout || JSON.stringify({ findings: stderr }));
  const ids = (wanted) =>
    findings
      .flatMap(({ status, vulnerability }) => (status === wanted ? [vulnerability.id] : []))
      .sort()
      .join(" ");
  return { affected: ids("affected"), open: ids("under_investigation"), cleared: ids("not_affected") };
}

test.each([
  "app --advisories feed",
  "image.tar --advisories feed",
  "computed.tar --advisories feed",
  "rpm.tar --advisories feed/P-record.json",
  "root --advisories feed/P-record.json",
  "app --findings feed/A-1.json",
  "app --advisories app/cli.js",
  "app --advisories feed --sink escape",
  "app --sink escape --format openvex",
  "image.tar --advisories feed --assume system-boundary",
  "image.tar --sink main",
])("assay reach %s", async (line) => {
  const { status, stdout, stderr } = await reach(line);
  expect(`${stdout}${stderr}exit ${status}`.replaceAll(folder.path, "")).toMatchSnapshot();
});

test.concurrent.each([
  ["app --advisories feed", { affected: "CVE-2020-1", open: "A-3 A-4", cleared: "A-2 A-5" }],
  ["app --advisories feed --overlay overlay.json", { open: "A-3", cleared: "A-2 A-4 A-5" }],
  // Each version has its own answer, under any name.
  ["versions --advisories feed/A-2.json --advisories escape.json", { affected: "A-2", open: "A-7", cleared: "" }],
  ["app --advisories rangeless.json", { open: "A-8" }],
  ["vendored --advisories go-feed", { affected: "G-used", open: "G-standard", cleared: "G-left-out" }],
  ["incomplete --advisories go-feed", { open: "G-left-out G-standard" }],
  ["app --findings grype.json", { affected: "", open: "A-2 A-5", cleared: "" }],
  ["app --findings grype.json --advisories feed", { affected: "", open: "A-5", cleared: "A-2" }],
  [
    "app --findings trivy.json --findings osv.json --advisories feed",
    { affected: "CVE-2020-1", open: "", cleared: "A-5" },
  ],
  ["image.tar --advisories feed", { open: "P-musl P-parse P-service P-shell P-themes", cleared: "P-record P-tool" }],
  ["tool.tar --advisories feed", { cleared: "P-record" }],
  ["linked.tar --advisories feed", { cleared: "P-parse P-record P-service" }],
  // A package's program may have its own copy of a function in the library that it does not load.
  ["image.tar --advisories store.json", { cleared: "P-store" }],
  ["own-program.tar --advisories store.json", { open: "P-store" }],
  ["computed.tar --advisories feed", { cleared: "" }],
  ["computed.tar --advisories feed --assume no-other-programs", { cleared: "P-record P-tool" }],
  ["unknown.tar --advisories feed --assume no-other-programs", { cleared: "" }],
  ["unknown.tar --advisories feed --entry tool", { cleared: "P-parse P-record P-service P-shell" }],
  ["node.tar --advisories feed", { affected: "CVE-2020-1", cleared: "A-2 A-5" }],
  ["node.tar --advisories feed --entry /opt/python3.12\t/srv/main.py", { affected: "", cleared: "Y-idle Y-named" }],
  ["node.tar --findings osv.json --entry node\t-r\tunused\t/app/cli.js", { open: "A-5", cleared: "" }],
  ["node.tar --findings osv.json --entry node\t/app/cli.js --entry node", { open: "A-5", cleared: "" }],
  ["root --advisories feed", { cleared: "" }],
  ["root --advisories feed --entry /usr/bin/service", { cleared: "P-record P-shell P-tool" }],
  // A proof about one program says nothing of the others.
  ["root/usr/bin/service --root root --advisories feed", { cleared: "P-record" }],
])("%s gives %j", async (line, expected) => {
  expect(await idsBy(line)).toMatchObject(expected);
});

test("a dependency that is not installed is named, and is not taken for clean", async () => {
  expect(await reach("uninstalled --advisories feed")).toMatchObject({
    status: 3,
    stdout: expect.stringContaining("imports text, which is not installed"),
  });
});

test("a statement is about the image, unless it is unscoped", async () => {
  const vex = async (flags = "") => {
    const { stdout, stderr } = await reach(`image.tar --advisories feed/P-record.json --format openvex${flags}`);
    return { stderr, ...JSON.parse(stdout).statements[0] };
  };
  const { target, findings } = JSON.parse(
    (await reach("image.tar --advisories feed/P-record.json --format json")).stdout,
  );
  const purl = { "@id": "pkg:apk/alpine/record@1.0-r0" };
  expect(await vex()).toMatchObject({
    stderr: "",
    status: "not_affected",
    products: [{ hashes: { "sha-256": target.digest.slice(7) }, subcomponents: [purl] }],
    status_notes: expect.stringContaining(findings[0].traces[0]),
    impact_statement: expect.stringContaining("image-configuration: "),
  });
  expect(await vex(" --unscoped")).toMatchObject({
    products: [purl],
    stderr: expect.stringContaining("valid for this target alone"),
  });
});

test("a bundle verifies and reruns, and a changed target or status shows", async () => {
  folder.write("copy.tar", readFileSync(folder.join("image.tar")));
  expect((await reach("copy.tar --advisories feed --output bundle")).status).toBe(3);
  const verify = async (...flags) => (await assay(["verify", "bundle", ...flags], { cwd: folder.path })).status;
  expect([await verify(), await verify("--rerun", "--inputs", ".")]).toEqual([0, 0]);
  folder.write("copy.tar", readFileSync(folder.join("tool.tar")));
  expect(await verify("--rerun", "--inputs", ".")).toBe(4);
  const vex = folder.join("bundle/triage.openvex.json");
  writeFileSync(vex, readFileSync(vex, "utf8").replace("under_investigation", "not_affected"));
  expect(await verify()).toBe(4);
});
