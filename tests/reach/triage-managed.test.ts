/** Triage of Maven and NuGet packages, in programs and in images. The programs are the corpus's. */
import { afterAll, expect, test } from "bun:test";
import { unzipSync, zipSync } from "fflate";
import { before, record } from "../inventory/documents.ts";
import { assay } from "../support/assay.ts";
import { tempFolder } from "../support/temp.ts";
import { sample, withString } from "./samples.ts";

function advisory(id, ecosystem, name, fixed, functions = []) {
  const made = record(id, ecosystem, name, before(fixed));
  made.affected[0].ecosystem_specific = { affects: { functions } };
  return [`feed/${id}.json`, JSON.stringify(made)];
}

const jar = (path) => sample(`jvm/jvm-imports-02/app/${path}`);
function packaged(name, entries) {
  const properties = Buffer.from(`groupId=org.example\r\nartifactId=${name}\r\nversion=2.0-rc1\r\n`);
  return zipSync({ ...entries, [`META-INF/maven/org.example/${name}/pom.properties`]: properties });
}
const assemblies = ["App.dll", "App.deps.json", "App.runtimeconfig.json", "Forms.dll", "Records.dll"];
const MUSL = "/lib/ld-musl-x86_64.so.1";
/** It stands for the runtimes' launchers. */
const PROGRAM = withString(sample("basic/gt-0001/program"), "/lib64/ld-linux-x86-64.so.2", MUSL);

const folder = tempFolder({
  "root/etc/os-release": "",
  [`root${MUSL}`]: sample("basic/gt-0013/librecord.so"),
  ...Object.fromEntries(["usr/bin/java", "usr/bin/dotnet", "net/App"].map((path) => [`root/${path}`, PROGRAM])),
  "root/java/app.jar": jar("app.jar"),
  "root/java/app.zip": jar("app.jar"),
  "root/java/lib/forms.jar": packaged("forms", unzipSync(jar("lib/forms.jar"))),
  "root/java/lib/records.jar": packaged("records", unzipSync(jar("lib/records.jar"))),
  "root/java/lib/styles.jar": packaged("styles", { "META-INF/resources/site.js": Buffer.from("run()") }),
  ...Object.fromEntries(assemblies.map((name) => [`root/net/${name}`, sample(`dotnet/dotnet-imports-02/app/${name}`)])),
  ...Object.fromEntries([
    advisory("M-called", "Maven", "org.example:forms", "2.0", ["forms.Forms#submitForm"]),
    advisory("M-in-use", "Maven", "org.example:forms", "2.0"),
    advisory("M-fixed", "Maven", "org.example:forms", "2.0-beta9"),
    advisory("M-elsewhere", "Maven", "org.example:forms", "2.0", ["Store.storeField"]),
    advisory("M-idle", "Maven", "org.example:records", "2.0"),
    advisory("M-served", "Maven", "org.example:styles", "2.0"),
    advisory("N-called", "NuGet", "forms", "1.0.0.1", ["Forms.Form::SubmitForm"]),
    advisory("N-fixed", "NuGet", "Forms", "1.0.0-RC.1"),
    advisory("N-idle", "NuGet", "Records", "1.1"),
  ]),
});
afterAll(() => folder[Symbol.dispose]());

async function triage(target, ...flags) {
  const words = ["reach", target, "--advisories", "feed", "--format", "json", ...flags];
  const { stdout, stderr } = await assay(words, { cwd: folder.path });
  if (!stdout) throw new Error(stderr);
  const { findings, unlisted } = JSON.parse(stdout);
  const statuses = Object.fromEntries(findings.map(({ vulnerability, status }) => [vulnerability.id, status]));
  return {
    statuses,
    unlisted: unlisted.filter(({ code }) => code === "unlisted-packages").map(({ message }) => message),
  };
}

const OPEN = "under_investigation";
const JAVA = { "M-called": "affected", "M-in-use": OPEN, "M-elsewhere": OPEN, "M-idle": "not_affected" };
const DOTNET = { "N-called": "affected", "N-idle": "not_affected" };

test.concurrent.each([
  ["root/java/app.jar", JAVA],
  ["root/java/app.zip", JAVA],
  ["root/net/App.dll", DOTNET],
  ["root/net", DOTNET],
])("%s", async (target, expected) => {
  expect((await triage(target)).statuses).toEqual(expected);
});

test.concurrent.each([
  ["java -Xmx1g -Dserver.port=80 -jar /java/app.jar serve", JAVA],
  ["java -cp java/app.jar:/missing:/java/lib/* app.Main", { ...JAVA, "M-served": OPEN }],
  ["dotnet /net/App.dll", DOTNET],
  ["/net/App", DOTNET],
  ["java -javaagent:/java/lib/records.jar -jar /java/app.jar", {}],
  ["java -Djava.util.logging.manager=records.Store -jar /java/app.jar", {}],
  ["java -Djava.util.logging.manager=Manager -jar /java/app.jar", {}],
  ["java -Djava.util.logging.config.file=/etc/logging.properties -jar /java/app.jar", {}],
  ["java -Dlog4j.configurationFile=/etc/log4j2.xml -jar /java/app.jar", {}],
  ["java -Djava.protocol.handler.pkgs=records -jar /java/app.jar", {}],
  ["java -Djava.security.egd=file:/dev/./urandom -Dfile.encoding=UTF-8 -jar /java/app.jar", JAVA],
  ["java @options -jar /java/app.jar", {}],
])("a root that runs %s", async (command, expected) => {
  const { statuses, unlisted } = await triage("root", "--entry", command);
  expect(statuses).toEqual(expected);
  const isUnlisted = (place) => unlisted.some((message) => message.includes(`in ${place} are`));
  expect([isUnlisted("/java"), isUnlisted("/net")]).toEqual([!("M-idle" in expected), !("N-idle" in expected)]);
});
