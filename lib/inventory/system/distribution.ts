/** Which distribution a root holds, from its os-release file. */
import { parseEnv } from "node:util";
import { type RootedView, readText } from "../../rooted-view.ts";
import { DEBIAN_CODENAMES, ECOSYSTEMS } from "../ecosystems.ts";

export interface Distribution {
  /** Such as `debian`. */
  id: string;
  /** Such as `12` or `3.18.4`. */
  version: string | undefined;
}

export function readDistribution(root: RootedView): Distribution | undefined {
  const text = readText(root, "/etc/os-release") ?? readText(root, "/usr/lib/os-release") ?? "";
  const fields = new Map(Object.entries(parseEnv(text)));
  const id = fields.get("ID")?.toLowerCase();
  if (id) {
    const byCodename = Object.entries(DEBIAN_CODENAMES).find(([, name]) => name === fields.get("VERSION_CODENAME"));
    return { id, version: fields.get("VERSION_ID") || (id === "debian" ? byCodename?.[0] : undefined) };
  }
  const alpine = readText(root, "/etc/alpine-release");
  if (alpine !== undefined) return { id: "alpine", version: alpine.trim() || undefined };
  const debian = readText(root, "/etc/debian_version");
  return debian === undefined ? undefined : { id: "debian", version: /^\d+/.exec(debian)?.[0] };
}

/** The ecosystem, with its release, under which OSV files a package's advisories. */
export function advisedAs(purl: string, distribution: Distribution | undefined): string {
  const ecosystem = ECOSYSTEMS.find((each) => purl.startsWith(`pkg:${each.purl}/`));
  const [major, minor] = distribution?.version?.split(".") ?? [];
  const releases: Record<string, string | undefined> = {
    Debian: major,
    Ubuntu: minor && `${major}.${minor}`,
    Alpine: minor && `v${major}.${minor}`,
  };
  const { name = distribution?.id ?? "" } = ecosystem ?? {};
  return ecosystem && releases[name] ? `${name}:${releases[name]}` : name;
}
