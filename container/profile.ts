/** The container profile: the one image, the limits and the deadlines under which tested code may run. */
import { z } from "zod";
import { digestJson } from "../lib/evidence/digest.ts";
import { Profile } from "../lib/selection/driver/profile.ts";

export const CONTAINER_PROFILE_SCHEMA = "assay.container-profile/v1";

const GIB = 2 ** 30;
const positive = (usual: number) => z.int().positive().default(usual);
/** A timer that is set for longer fires at once. */
const seconds = (usual: number) =>
  z
    .int()
    .positive()
    .max(Math.floor(2 ** 31 / 1000))
    .default(usual);

export const ContainerProfile = z.strictObject({
  schema: z.literal(CONTAINER_PROFILE_SCHEMA),
  image: z
    .string()
    .regex(
      /^([a-z0-9][\w.:/-]*@)?sha256:[0-9a-f]{64}$/,
      "a tag can move; pin the image as NAME@sha256:… or by its id, as --container-mode profile does",
    ),
  user: z
    .string()
    .regex(/^[1-9]\d*:[1-9]\d*$/, "expected UID:GID, neither of them root's")
    .default("65534:65534"),
  limits: z
    .strictObject({
      cpus: positive(2),
      memoryBytes: positive(8 * GIB),
      tmpfsBytes: positive(14 * GIB),
      pids: positive(1024),
    })
    .prefault({}),
  /** For one request to the engine, for the driver, and for the whole launch. */
  deadlines: z
    .strictObject({
      controlSeconds: seconds(2 * 60),
      testSeconds: seconds(75 * 60),
      launcherSeconds: seconds(80 * 60),
    })
    .prefault({}),
  tests: Profile,
});
export type ContainerProfile = z.infer<typeof ContainerProfile>;

/** It holds the container profile's digest, so what was qualified under one image and its limits narrows under no other. */
export function driverProfile(profile: ContainerProfile): Profile {
  const own = { GOMAXPROCS: `${profile.limits.cpus}`, ASSAY_CONTAINER_PROFILE: digestJson(profile) };
  return { ...profile.tests, environment: { ...profile.tests.environment, ...own } };
}
