/** Reads a `deps.json`: which files the host may load, and the package that each comes from. */
import { z } from "zod";
import { AssayError } from "../../error.ts";
import type { Package } from "../front-end.ts";

const Assets = z.record(z.string(), z.looseObject({})).default({});
const Deps = z.object({
  runtimeTarget: z.union([z.string(), z.object({ name: z.string() }).transform(({ name }) => name)]),
  targets: z.record(
    z.string(),
    z.record(
      z.string(),
      z.object({
        dependencies: z.record(z.string(), z.string()).default({}),
        runtime: Assets,
        runtimeTargets: Assets,
        resources: Assets,
        native: Assets,
      }),
    ),
  ),
  libraries: z.record(z.string(), z.object({ type: z.string(), path: z.string().nullish() })),
});

export interface Asset {
  /** Where a build puts it, from the folder of the `deps.json`. */
  name: string;
  /** Where a folder of NuGet packages has it. */
  inPackages: string;
  kind: "code" | "resources" | "native";
}

export interface Library {
  package: Package;
  /** `project`, `package`, `reference`, or `runtimepack` for the framework that a self-contained program carries. */
  type: string;
  dependencies: string[];
  assets: Asset[];
}

const damagedAt = (path: string, cause: string): AssayError =>
  new AssayError("damaged-file", {
    message: `${path} is damaged: ${cause}`,
    hint: "Build or publish the project again.",
  });

/** By its byte order mark, which is left out. */
export function textOf(bytes: Uint8Array): string {
  return new TextDecoder(bytes[0] === 0xff && bytes[1] === 0xfe ? "utf-16" : "utf-8").decode(bytes);
}

/** The host allows comments. */
export function parseJson(path: string, bytes: Uint8Array): unknown {
  try {
    return JSON.parse(textOf(bytes).replace(/("(?:[^"\\]|\\.)*")|\/\/.*|\/\*[\s\S]*?(?:\*\/|$)/g, "$1"));
  } catch {
    throw damagedAt(path, "it is not JSON");
  }
}

export function readDeps(path: string, bytes: Uint8Array): Library[] {
  const damaged = (cause: string): AssayError => damagedAt(path, cause);
  const { data, error } = Deps.safeParse(parseJson(path, bytes));
  if (!data) throw damaged(`${error.issues[0]?.path.join(".") || "its top"} is not as a deps.json has it`);
  if (!Object.hasOwn(data.targets, data.runtimeTarget)) throw damaged(`it lacks its target ${data.runtimeTarget}`);
  // The framework's reference assemblies are listed for compiling at run time, and are no packages.
  const entries = Object.entries(data.targets[data.runtimeTarget] ?? {}).filter(
    ([key]) => data.libraries[key]?.type !== "referenceassembly",
  );
  return entries.map(([key, entry]) => {
    const [name = "", version = ""] = key.replace(/^runtimepack\./, "").split("/");
    const { type = "package", path: folder } = data.libraries[key] ?? {};
    const assets = (
      record: object,
      place: (path: string, details: Record<string, unknown>) => [string, Asset["kind"]],
    ) =>
      Object.entries(record).flatMap(([written, details]): Asset[] => {
        const [name, kind] = place(written.replaceAll("\\", "/"), details);
        return name.endsWith("_._") ? [] : [{ name, kind, inPackages: `${folder ?? key.toLowerCase()}/${written}` }];
      });
    const last = (path: string, count: number): string => path.split("/").slice(-count).join("/");
    return {
      package: { ecosystem: "NuGet", name, version },
      type,
      dependencies: Object.keys(entry.dependencies),
      assets: [
        ...assets(entry.runtime, (path) => [last(path, 1), "code"]),
        ...assets(entry.runtimeTargets, (path, { assetType }) => [path, assetType === "native" ? "native" : "code"]),
        ...assets(entry.resources, (path) => [last(path, 2), "resources"]),
        ...assets(entry.native, (path) => [last(path, 1), "native"]),
      ],
    };
  });
}
