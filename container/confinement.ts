/** The container that a profile describes, and how one that the engine made differs from it. Both are pure. */
import type { ContainerCreateOptions, ContainerInspectInfo } from "dockerode";
import { isSameSource } from "./host-paths.ts";
import type { ContainerProfile } from "./profile.ts";

/** The one place that can be written. */
export const WORK = "/work";
export const OWNER_LABEL = "assay.launch";

/** Always read-only. */
export interface Mount {
  source: string;
  target: string;
}

/** What would widen a container, and must be unset. */
const UNSET = [
  "Privileged",
  "CapAdd",
  "Binds",
  "Devices",
  "DeviceRequests",
  "DeviceCgroupRules",
  "VolumesFrom",
  "Links",
  "GroupAdd",
  "PidMode",
  "UTSMode",
  "UsernsMode",
  "PortBindings",
  "PublishAllPorts",
  "OomKillDisable",
  "Sysctls",
] as const;

/** Its first process only sleeps, and ends with the launcher's deadline even if the launcher is killed. */
export function containerFor(
  { user, limits, deadlines }: ContainerProfile,
  image: string,
  name: string,
  mounts: readonly Mount[],
): ContainerCreateOptions {
  const [uid, gid] = user.split(":");
  return {
    name,
    Image: image,
    User: user,
    Entrypoint: ["sleep"],
    Cmd: [`${deadlines.launcherSeconds}`],
    WorkingDir: "/",
    Labels: { [OWNER_LABEL]: name },
    Healthcheck: { Test: ["NONE"] },
    HostConfig: {
      NetworkMode: "none",
      IpcMode: "none",
      CapDrop: ["ALL"],
      SecurityOpt: ["no-new-privileges"],
      ReadonlyRootfs: true,
      NanoCpus: limits.cpus * 1e9,
      Memory: limits.memoryBytes,
      MemorySwap: limits.memoryBytes,
      PidsLimit: limits.pids,
      Tmpfs: { [WORK]: `rw,exec,nosuid,nodev,size=${limits.tmpfsBytes},uid=${uid},gid=${gid},mode=0700` },
      LogConfig: { Type: "none", Config: {} },
      RestartPolicy: { Name: "no", MaximumRetryCount: 0 },
      Mounts: mounts.map(({ source, target }) => ({ Type: "bind", Source: source, Target: target, ReadOnly: true })),
    },
  };
}

const isEmpty = (value: unknown): boolean => !value || (typeof value === "object" && Object.keys(value).length === 0);

/** An engine drops a limit that its kernel lacks with only a warning, and an image can bring a volume of its own. */
export function differences(asked: ContainerCreateOptions, made: ContainerInspectInfo): string[] {
  const { Mounts: mounts = [], LogConfig: _, ...settings } = asked.HostConfig ?? {};
  const host: Record<string, unknown> = { ...made.HostConfig };
  const compared: [name: string, wanted: unknown, actual: unknown][] = [
    ["Image", asked.Image, made.Image],
    ...(["User", "Entrypoint", "Cmd"] as const).map((name): [string, unknown, unknown] => [
      name,
      asked[name],
      made.Config[name],
    ]),
    ["LogConfig", "none", made.HostConfig.LogConfig?.Type],
    ...Object.entries(settings).map(([name, value]): [string, unknown, unknown] => [name, value, host[name]]),
  ];
  const isAsked = ({ Type, Source, Destination, RW }: ContainerInspectInfo["Mounts"][number]): boolean =>
    Type === "bind" &&
    !RW &&
    mounts.some((mount) => mount.Target === Destination && isSameSource(mount.Source, Source));
  return [
    ...compared
      .filter(([, wanted, actual]) => !Bun.deepEquals(wanted, actual))
      .map(([name, wanted, actual]) => `${name} is ${JSON.stringify(actual)}, not ${JSON.stringify(wanted)}`),
    ...UNSET.filter((name) => !isEmpty(host[name])).map((name) => `${name} is ${JSON.stringify(host[name])}`),
    ...made.Mounts.filter((mount) => !isAsked(mount)).map(
      ({ Type, Destination }) => `it has another ${Type} at ${Destination}`,
    ),
    ...mounts
      .filter(({ Target }) => !made.Mounts.some(({ Destination }) => Destination === Target))
      .map(({ Target }) => `it lacks the mount at ${Target}`),
  ];
}
