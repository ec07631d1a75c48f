/** What `assay determinism` is asked, and what that needs to be granted. This runs before the sandbox and loads no schema. */
import { dirname, resolve } from "node:path";
import { combine, type Permissions } from "../host/grants.ts";
import { programOnPath } from "../host/paths.ts";
import { field, peek, strings } from "../host/peek.ts";

export const ADAPTER_NAMES = ["reference", "grype", "trivy", "osv-scanner"] as const;

export const KIT_CONFIG = "scanners.json";
export const KIT_CHECKSUMS = ["inputs.sha256", "dataset.sha256"] as const;

/** Paths are as the user gave them, and start in one folder. */
export interface Request {
  sboms: string[];
  vex: string[];
  feed?: string;
  config?: string;
  /** Files and folders that are only hashed. */
  extra: string[];
  graphs: string[];
  runtime: string[];
  scanners: string[];
  /** A vendor's database, by scanner. */
  databases: Record<string, string>;
  runs: number;
  shuffle: boolean;
  seed: number;
  probes: boolean;
  shrink: boolean;
  threshold: number;
}

/** For each scanner and SBOM. */
export const plannedRuns = ({ runs, shuffle }: Request): number => runs * (shuffle ? 2 : 1);

function scannerPermissions(folder: string, settings: unknown): Permissions {
  const listed = (name: string): string[] => strings(field(settings, name));
  const [program = []] = [...listed("program"), ...listed("command"), ...listed("adapter"), ...listed("name")];
  const programs = [program, listed("run")].flat().flatMap((name) => programOnPath(name, folder) ?? []);
  const paths = (...names: string[]): string[] => names.flatMap(listed).map((path) => resolve(folder, path));
  const own = listed("command").length > 0 ? [folder] : [];
  return {
    read: [...programs, ...own, ...paths("read", "write", "database")],
    write: paths("write"),
    run: programs,
    env: listed("env"),
  };
}

/** `request` is unchecked, since a rerun takes it from a bundle. */
export function requestPermissions(folder: string, request: unknown): Permissions {
  const paths = (value: unknown): string[] => strings(value).map((path) => resolve(folder, path));
  const inputs = ["sboms", "vex", "feed", "config", "extra", "graphs", "runtime"].flatMap((name) =>
    paths(field(request, name)),
  );
  const chosen = strings(field(request, "scanners"));
  const configured = paths(field(request, "config")).flatMap((path) =>
    [field(peek(path, JSON.parse), "scanners")]
      .flat()
      .flatMap((settings) =>
        chosen.length === 0 || chosen.includes(`${field(settings, "name")}`)
          ? scannerPermissions(dirname(path), settings)
          : [],
      ),
  );
  const adapters = ADAPTER_NAMES.slice(1)
    .filter((name) => chosen.includes(name))
    .map((name) => scannerPermissions(folder, { name }));
  return combine(
    { read: [...inputs, ...paths(Object.values(field(request, "databases") ?? {}))], env: ["PATH"], temp: true },
    ...configured,
    ...adapters,
  );
}
