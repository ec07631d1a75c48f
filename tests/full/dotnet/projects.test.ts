/** A project as the SDK builds and publishes it, with a package from a folder that the test fills. */
import { afterAll, beforeAll, expect, test } from "bun:test";
import { copyFileSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { before, record } from "../../inventory/documents.ts";
import { assay, execute } from "../../support/assay.ts";
import { reach } from "../../support/bytecode.ts";
import { tempFolder } from "../../support/temp.ts";
import { compile, dotnet, RUNTIME_CONFIG, SDK } from "./sdk.ts";

const project = (more = ""): string =>
  `<Project Sdk="Microsoft.NET.Sdk"><PropertyGroup><TargetFramework>net8.0</TargetFramework></PropertyGroup>${more}</Project>`;

const folder = tempFolder({
  "nuget.config":
    '<configuration><packageSources><clear/><add key="own" value="packed"/></packageSources></configuration>',
  "packed/.keep": "",
  "Spare/Spare.csproj": project(),
  "Spare/Api.cs": "namespace Spare; public class Api { public static void Go() { } }",
  "Used/Used.csproj": project(),
  "Used/Api.cs": "namespace Used; public class Api { public static void Go() { } public static void Idle() { } }",
  "Shop/Shop.csproj": project(`<PropertyGroup><OutputType>Exe</OutputType></PropertyGroup><ItemGroup>
    <ProjectReference Include="../Used/Used.csproj"/><PackageReference Include="Spare" Version="1.0.0"/></ItemGroup>`),
  "Shop/Program.cs": "Used.Api.Go();",
  "feed/A.json": JSON.stringify(record("A", "NuGet", "Spare", before("2.0"))),
  "packer/Packer.runtimeconfig.json": RUNTIME_CONFIG,
  "packer/Packer.cs": `using System; using System.IO; using System.Linq; using Microsoft.NET.HostModel.Bundle;
    new Bundler("Shop", args[1], BundleOptions.EnableCompression, targetFrameworkVersion: new Version(8, 0))
      .GenerateBundle(Directory.GetFiles(args[0]).Select(path => new FileSpec(path, Path.GetFileName(path))).ToList());`,
});
afterAll(() => folder[Symbol.dispose]());

beforeAll(async () => {
  const env = { DOTNET_CLI_HOME: folder.join("home"), NUGET_PACKAGES: folder.join("cache") };
  const run = (verb: string, name: string, ...flags: string[]) =>
    dotnet([verb, folder.join(name), "--disable-build-servers", ...flags], env);
  await run("pack", "Spare", "-o", folder.join("packed"));
  await run("publish", "Shop", "-c", "Debug", "-o", folder.join("published"));
  const single = [
    "--use-current-runtime",
    "--no-self-contained",
    "-p:PublishSingleFile=true",
    "-p:EnableSingleFileAnalyzer=false",
  ];
  await run("publish", "Shop", ...single, `-p:BaseOutputPath=${folder.join("other")}/`, "-o", folder.join("single"));
  copyFileSync(folder.join("published/Shop"), folder.join("published/renamed"));

  // The SDK compresses only self-contained programs, whose runtime it would have to download.
  const [packer, model] = [folder.join("packer/Packer.dll"), "Microsoft.NET.HostModel.dll"];
  copyFileSync(join(SDK, model), join(dirname(packer), model));
  await compile(packer, folder.join("packer/Packer.cs"), `-r:${join(SDK, model)}`);
  await dotnet([packer, folder.join("published"), folder.join("compressed")]);
});

const LAUNCHERS = ["published/Shop", "published/renamed", "single/Shop"];

test.each([...LAUNCHERS, "Shop", "Shop/Shop.csproj", "published", "single", "compressed/Shop"])(
  "%s means the program",
  async (name) => {
    const outcomes = async (mode: string, ...sinks: string[]): Promise<string[]> => {
      const { results } = await reach(folder.join(name), "--mode", mode, ...sinks.flatMap((sink) => ["--sink", sink]));
      return results.map(({ outcome }) => outcome);
    };
    expect(await outcomes("semantic", "Used.Api.Go", "Used.Api.Idle")).toEqual(["reachable", "present_unreached"]);
    expect(await outcomes("imports", "Used:*", "Spare:*")).toEqual(["reachable", "present_unreached"]);
  },
);

test.each(LAUNCHERS)("%s runs, and its unused package is cleared", async (name) => {
  const { status } = await execute([folder.join(name)], { env: { DOTNET_ROOT: join(SDK, "../..") } });
  const { stdout } = await assay(["reach", name, "--advisories", "feed", "--format", "json"], { cwd: folder.path });
  expect([status, JSON.parse(stdout).findings]).toMatchObject([0, [{ status: "not_affected" }]]);
});

test("a single file is the application of a root that runs it", async () => {
  folder.write("root/etc/os-release", "");
  folder.write("root/app/Shop", readFileSync(folder.join("single/Shop")));
  const words = ["reach", "root", "--entry", "/app/Shop", "--advisories", "feed", "--format", "json"];
  const { stdout } = await assay(words, { cwd: folder.path });
  // Only the C libraries, which this root lacks, keep the unused package open.
  const [finding] = JSON.parse(stdout).findings;
  expect(finding.package.name).toBe("Spare");
  expect(new Set(finding.reasons.map(({ code }: { code: string }) => code))).toEqual(new Set(["missing-library"]));
});

test("a launcher without its program, or with a damaged one, is an error", async () => {
  const whole = readFileSync(folder.join("single/Shop"));
  const cases = [
    ["missing-assembly", readFileSync(folder.join("published/Shop"))],
    ["damaged-file", whole.subarray(0, -10)],
    ["damaged-file", whole.subarray(0, -5000)],
  ] as const;
  for (const [code, bytes] of cases) {
    const { status, stderr } = await assay(["reach", folder.write("alone/Shop", bytes), "--sink", "Api.Go"]);
    expect([status, stderr]).toEqual([2, expect.stringContaining(code)]);
  }
});
