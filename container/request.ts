/** What the launcher is asked, and what that needs to be granted. It is loaded before the sandbox exists. */
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { combine, type Permissions } from "../lib/host/grants.ts";
import { inspect, realPath } from "../lib/host/paths.ts";
import { isBuiltIn, type Request } from "../lib/selection/driver/request.ts";
import { requireApart } from "./host-paths.ts";

export const CONTAINER_MODES = ["run", "freeze", "shadow", "qualify", "profile"] as const;

export const TRUSTED_EXECUTABLES = ["assay-pr-tests", "assay-affected", "assay-select"] as const;
const PROFILE_FILE = "container-profile.json";

export interface LaunchRequest extends Omit<Request, "mode"> {
  mode: "container";
  containerMode: (typeof CONTAINER_MODES)[number];
  dockerContext: string;
  trusted?: string;
  image?: string;
  format: string;
}

/** Unless another is named, the profile is reviewed and kept with the executables. */
export const profilePath = ({ profile, trusted = "." }: LaunchRequest): string =>
  profile ?? join(trusted, PROFILE_FILE);

export function dockerConfig(): string {
  return process.env.DOCKER_CONFIG || join(homedir(), ".docker");
}

export function launchPermissions(request: LaunchRequest): Permissions {
  const { containerMode, root, trusted, profile, corpus, qualification, dependencies, evidence = [] } = request;
  // Without its final slash, with which a grant would have the sandbox make the folder.
  const out = realPath(request.out);
  // The engine's socket is the only connection that it makes.
  const engine = { read: [join(dockerConfig(), "contexts")], env: ["DOCKER_CONFIG", "HOME", "USERPROFILE"], net: true };
  if (containerMode === "profile")
    return combine(engine, { read: profile && !isBuiltIn(profile) ? [profile] : [], write: [out] });
  requireApart(
    out,
    [root, trusted ?? [], dependencies ?? [], evidence].flat().map((path) => realPath(path)),
  );
  const read = [trusted, profilePath(request), corpus, qualification].filter((path) => path !== undefined);
  // A grant would have the sandbox make the folder above, before anything has been checked.
  const output = inspect(dirname(out))?.isDirectory() ? [out] : [];
  return combine(engine, { read: [...read, ...output], write: output, temp: true });
}
