/** `--container-mode profile`: writes the profile for an image that the engine already has. */
import { AssayError } from "../lib/error.ts";
import { formatDocument } from "../lib/evidence/document.ts";
import { destinationExists } from "../lib/host/files.ts";
import type { Host } from "../lib/host/host.ts";
import { realPath } from "../lib/host/paths.ts";
import { loadProfile } from "../lib/selection/driver/profile.ts";
import { endpointOf } from "./context.ts";
import { Engine } from "./engine.ts";
import { CONTAINER_PROFILE_SCHEMA, ContainerProfile } from "./profile.ts";
import { dockerConfig, type LaunchRequest } from "./request.ts";

/** Returns the profile's text. An image that came from a registry is pinned by its digest there, and any other by its id. */
export async function pinImage(
  { files }: Host,
  { image, dockerContext, profile, out }: LaunchRequest,
): Promise<string> {
  if (image === undefined)
    throw new AssayError("bad-usage", {
      message: "--container-mode profile needs --image",
      hint: "Name one from `docker image ls`.",
    });
  if (files.kind(realPath(out))) throw destinationExists(out);
  const tests = loadProfile(files, profile);
  const { controlSeconds } = ContainerProfile.shape.deadlines.parse({});
  const { Id, RepoDigests } = await new Engine(endpointOf(files, dockerConfig(), dockerContext), controlSeconds).image(
    image,
    dockerContext,
  );
  const repository = image.replace(/(@.*|:[^:/]*)$/, "");
  const pinned = RepoDigests?.find((digest) => digest.startsWith(`${repository}@`)) ?? RepoDigests?.[0] ?? Id;
  const text = formatDocument(ContainerProfile, { schema: CONTAINER_PROFILE_SCHEMA, image: pinned, tests });
  files.write(out, text);
  return text;
}
