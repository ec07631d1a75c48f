/** What an archive says of itself: its manifest, and the Maven packages whose code it holds. */

import { bufferOf } from "../../reader.ts";
import type { Entry } from "../../zip.ts";
import type { Package } from "../front-end.ts";

/** The main section, by attribute names in lower case. */
export type Manifest = ReadonlyMap<string, string>;

export const textOf = (entry: Entry): string => bufferOf(entry.read()).toString("utf8");

export function parseManifest(entry: Entry | undefined): Manifest {
  if (!entry) return new Map();
  // A line may be broken inside a character, so lines are joined before they are decoded.
  const joined = bufferOf(entry.read()).toString("latin1").replace(/\r\n?/g, "\n").replaceAll("\n ", "");
  const [main = ""] = Buffer.from(joined, "latin1").toString("utf8").split("\n\n", 1);
  const manifest = new Map<string, string>();
  for (const [, name = "", value = ""] of main.matchAll(/^([\w-]+):(.*)$/gm)) {
    const earlier = name.toLowerCase() === "class-path" ? (manifest.get("class-path") ?? "") : "";
    manifest.set(name.toLowerCase(), `${earlier} ${value}`.trim());
  }
  return manifest;
}

const maven = (group: string | undefined, artifact: string, version: string): Package => ({
  ecosystem: "Maven",
  name: `${group ?? ""}:${artifact}`,
  version,
});

/**
 * From each `pom.properties`; else from the file's place in a Maven or Gradle repository; else from its name and
 * manifest, which give the group only by convention, and may leave it empty.
 */
export function packagesOf(path: string, entries: readonly Entry[], manifest: Manifest): Package[] {
  const declared = entries.flatMap((entry) => {
    const [, group, artifact] = /^META-INF\/maven\/([^/]+)\/([^/]+)\/pom\.properties$/.exec(entry.name) ?? [];
    if (artifact === undefined) return [];
    const text = textOf(entry);
    const value = (key: string) => new RegExp(`^[ \\t]*${key}[ \\t]*[=:][ \\t]*(\\S+)`, "m").exec(text)?.[1];
    return maven(value("groupId") ?? group, value("artifactId") ?? artifact, value("version") ?? "");
  });
  if (declared.length > 0 || !/\.[jwe]ar$/i.test(path)) return declared;
  const [, folders, artifact, release] =
    /\/(?:repository|maven-repo)\/(.+)\/([^/]+)\/([^/]+)\/\2-[^/]+$/.exec(path) ??
    /\/files-2\.1\/([^/]+)\/([^/]+)\/([^/]+)\/\w+\/[^/]+$/.exec(path) ??
    [];
  if (artifact && release) return [maven(folders?.replaceAll("/", "."), artifact, release)];
  const [, name = "", number] = /([^/]+?)(?:-(\d[^/]*))?\.\w+$/.exec(path) ?? [];
  const version = number ?? manifest.get("implementation-version") ?? manifest.get("bundle-version") ?? "";
  const bundle = manifest.get("bundle-symbolicname")?.split(";")[0];
  const fromBundle = bundle?.endsWith(`.${name}`) ? bundle.slice(0, -name.length - 1) : undefined;
  return [maven(manifest.get("implementation-vendor-id") || fromBundle, name, version)];
}
