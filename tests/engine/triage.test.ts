/** A real image of Debian with nginx, an advisory for each of its packages, real scanners and a tracer. */
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: dpkg-query's own format
import { afterAll, beforeAll, expect, test } from "bun:test";
import { mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { grype } from "../../lib/determinism/scanners/grype.ts";
import { trivy } from "../../lib/determinism/scanners/trivy.ts";
import { before, feedOf, record } from "../inventory/documents.ts";
import { distAssay, execute, ROOT } from "../support/assay.ts";
import { openVexErrors } from "../support/schemas.ts";
import { freePort, startEngine, startRegistry, until } from "./engine.ts";

const ENTRY = `#!/bin/sh
set -e
if [ "\${1#-}" != "$1" ]; then set -- nginx "$@"; fi
mkdir -p /run/service
exec "$@"
`;
const COMMAND = ["/entry.sh", "-g", "daemon off;"];

const port = freePort();
let engine: Awaited<ReturnType<typeof startEngine>>;
let registry: Awaited<ReturnType<typeof startRegistry>>;
let reference: string;
let root: string;
let packages: string[][];

const succeed = async (running) => {
  const result = await running;
  expect(result).toMatchObject({ status: 0 });
  return result.stdout;
};

beforeAll(async () => {
  engine = await startEngine();
  registry = await startRegistry(engine.folder);
  reference = `${registry.address}/service:1`;
  root = engine.folder.join("root");
  mkdirSync(root);
  await succeed(execute(["tar", "-xf", join(ROOT, "out/debian.tar"), "-C", root]));

  engine.folder.write("root/entry.sh", ENTRY, 0o755);
  engine.folder.write(
    "root/etc/nginx/sites-available/default",
    `server { listen 127.0.0.1:${port}; root /var/www/html; index index.nginx-debian.html; }`,
  );

  const script =
    'tar -C "$1" -c . | docker import --change "ENTRYPOINT $2" - "$3" && docker push "$3" && docker save --output "$4" "$3"';
  await succeed(engine.cli(script, root, JSON.stringify(COMMAND), reference, engine.folder.join("image.tar")));

  const listed = await succeed(
    execute(["dpkg-query", "--root", root, "--show", "--showformat", "${Package} ${source:Package}\n"]),
  );
  packages = listed
    .trim()
    .split("\n")
    .map((line) => line.split(" "));
  const records = [...new Set(packages.map(([, source]) => source))].map((name, at) =>
    record(`CVE-2099-${1000 + at}`, "Debian:12", name, before("99:1")),
  );
  for (const each of records) engine.folder.write(`feed/${each.id}.json`, JSON.stringify(each));
  for (const [name, scanner] of Object.entries({ grype, trivy }))
    for (const [path, content] of scanner.database(feedOf(...records))) engine.folder.write(`${name}/${path}`, content);
}, 600_000);

afterAll(async () => {
  await registry?.stop();
  await engine.stop();
}, 120_000);

const triage = async (format: string, ...flags: string[]) =>
  JSON.parse(
    (
      await distAssay(["reach", "image.tar", "--assume", "no-other-programs", "--format", format, ...flags], {
        cwd: engine.folder.path,
      })
    ).stdout,
  );

const SCANNERS = {
  grype: {
    command: (fromArchive) => [
      "grype",
      fromArchive ? "docker-archive:image.tar" : `registry:${reference}`,
      "--output",
      "json",
    ],
    found: ({ matches }) => matches.map(({ vulnerability, artifact }) => `${vulnerability.id} ${artifact.name}`),
  },
  trivy: {
    command: (fromArchive) => [
      ...["trivy", "image", ...(fromArchive ? ["--input", "image.tar"] : ["--image-src", "remote", reference])],
      ...[
        "--scanners",
        "vuln",
        "--cache-dir",
        "trivy",
        "--format",
        "json",
        ...trivy.command.filter((flag) => /^--(skip|offline|disable)/.test(flag)),
      ],
    ],
    found: ({ Results }) =>
      Results.flatMap(({ Vulnerabilities = [] }) =>
        Vulnerabilities.map((each) => `${each.VulnerabilityID} ${each.PkgName}`),
      ),
  },
};

test.each([
  ["grype", "a registry", []],
  ["trivy", "a registry", []],
  ["grype", "an archive", ["--unscoped"]],
  ["trivy", "an archive", ["--unscoped"]],
])("%s, scanning %s again with the VEX, hides exactly what was proven", async (name, source, flags) => {
  const { command, found } = SCANNERS[name];
  const env = { ...grype.env, GRYPE_DB_CACHE_DIR: "grype", GRYPE_REGISTRY_INSECURE_USE_HTTP: "true", ...engine.env };
  const scan = (...more) =>
    succeed(execute([...command(source === "an archive"), ...more], { cwd: engine.folder.path, env }));
  const first = await scan();
  const inputs = ["--findings", engine.folder.write("findings.json", first), ...flags];
  const [{ findings, warnings }, vex] = [await triage("json", ...inputs), await triage("openvex", ...inputs)];
  expect([openVexErrors(vex), warnings]).toEqual([null, []]);
  const named = (wanted) =>
    findings
      .filter(wanted)
      .map(({ vulnerability, package: each }) => `${vulnerability.id} ${each.name}`)
      .sort();
  expect(named(() => true)).toEqual(found(JSON.parse(first)).sort());
  expect(findings).toHaveLength(packages.length);

  const left = found(JSON.parse(await scan("--vex", engine.folder.write("vex.json", JSON.stringify(vex))))).sort();
  expect(left).toEqual(named(({ status }) => status !== "not_affected"));
  expect(left.length).toBeLessThan(findings.length);
});

test("a third of the packages are cleared, and the running service touches none of them", async () => {
  const { findings } = await triage("json", "--advisories", "feed");
  const cleared = findings.filter(({ status }) => status === "not_affected").map((finding) => finding.package.name);
  expect(findings).toHaveLength(packages.length);
  expect(3 * cleared.length).toBeGreaterThanOrEqual(packages.length);

  const log = engine.folder.join("strace.log");
  const traced = [
    "strace",
    "--follow-forks",
    "--trace=%file",
    "--successful-only",
    "--output",
    log,
    "chroot",
    root,
    ...COMMAND,
  ];
  const tracer = Bun.spawn(traced, { env: { PATH: "/usr/sbin:/usr/bin" } });
  try {
    await until(async () => (await fetch(`http://127.0.0.1:${port}/`).catch(() => ({}))).ok, 60);
  } finally {
    process.kill(Number(readFileSync(join(root, "run/nginx.pid"), "utf8")));
    await tracer.exited;
  }
  const inRoot = (paths) => succeed(execute(["chroot", root, "realpath", "--canonicalize-missing", "--", ...paths]));
  const calls = readFileSync(log, "utf8").replace(/^.*?chroot\(/s, "");
  const touched = new Set((await inRoot(Array.from(calls.matchAll(/"(\/[^"]*)"/g), ([, path]) => path))).split("\n"));
  const usesAny = async (name) => {
    const sums = (await succeed(execute(["dpkg-query", "--root", root, "--control-show", name, "md5sums"]))).trim();
    return (await inRoot(sums.split("\n").map((line) => `/${line.slice(34)}`)))
      .trim()
      .split("\n")
      .some((path) => touched.has(path));
  };
  const used = async (names) =>
    (await Promise.all(names.map(async (name) => ((await usesAny(name)) ? [name] : [])))).flat();
  expect(await used(["coreutils", "libssl3", "nginx"])).toHaveLength(3);
  // The kernel opens a script's interpreter, with no call to trace.
  expect(cleared).not.toContain("dash");
  expect(await used(cleared)).toEqual([]);
});
