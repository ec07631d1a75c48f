/** The orders of Maven and NuGet versions, against those tools' own libraries. */
import { expect, test } from "bun:test";
import { readdirSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { byMaven, byNuGet } from "../../lib/inventory/managed-versions.ts";
import { tempFolder } from "../support/temp.ts";
import { outputOf } from "./native/binutils.ts";

const number = fc.constantFrom("0", "0", "1", "1", "2", "10", "01");
const joined = (part, separator, maxLength) =>
  fc.array(part, { minLength: 1, maxLength }).map((parts) => parts.join(separator));
const sample = (version) => fc.sample(version, { seed: 1, numRuns: 4000 }).toSorted();
const neighbours = (versions, order) => versions.slice(1).map((each, at) => Math.sign(order(versions[at], each)) + 0);

test("Maven", async () => {
  const word = fc.constantFrom(..."a b m alpha Beta RC cr SNAPSHOT ga Final sp jre v".split(" "));
  const piece = fc.tuple(fc.constantFrom(".", ".", "-", ""), fc.oneof(number, word)).map((parts) => parts.join(""));
  const versions = sample(fc.tuple(number, joined(piece, "", 4)).map((parts) => parts.join("")));
  const tool = ["-cp", "/usr/share/java/maven3-artifact.jar", "org.apache.maven.artifact.versioning.ComparableVersion"];
  const signs = [...(await outputOf(["java", ...tool, ...versions])).matchAll(/^ +\S+ (<|==|>) \S+$/gm)];
  const ours = neighbours(versions, byMaven);
  expect(signs).toHaveLength(ours.length);
  expect(signs.filter(([, sign], at) => sign !== ["<", "==", ">"][ours[at] + 1]).map(([line]) => line)).toEqual([]);
});

test("NuGet", async () => {
  const label = joined(fc.constantFrom("0", "2", "10", "rc", "RC", "beta", "beta-2", "a1"), ".", 3);
  const tail = fc.oneof(
    fc.constantFrom("", "+build.1"),
    label.map((each) => `-${each}`),
  );
  const versions = sample(fc.tuple(joined(number, ".", 4), tail).map((parts) => parts.join("")));
  const sdks = join(dirname(realpathSync(Bun.which("dotnet", { PATH: process.env.PATH }))), "sdk");
  using folder = tempFolder({
    "order.fsx": `#r "${join(sdks, readdirSync(sdks)[0], "NuGet.Versioning.dll")}"
for (a, b) in fsi.CommandLineArgs[1..] |> Array.map NuGet.Versioning.NuGetVersion.Parse |> Array.pairwise do
  printfn "%d" (sign (a.CompareTo b))`,
  });
  const env = {
    HOME: folder.path,
    DOTNET_NOLOGO: "1",
    DOTNET_CLI_TELEMETRY_OPTOUT: "1",
    DOTNET_SYSTEM_GLOBALIZATION_INVARIANT: "1",
  };
  const signs = await outputOf(["dotnet", "fsi", folder.join("order.fsx"), ...versions], { env });
  expect(neighbours(versions, byNuGet)).toEqual(signs.trim().split("\n").map(Number));
});
