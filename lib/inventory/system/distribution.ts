/** Which distribution a root holds, from its os-release file. */
import { type RootedView, readText } from "../../rooted-view.ts";
import { DEBIAN_CODENAMES } from "../ecosystems.ts";

export interface Distribution {
  /** Such as `debian`. */
  id: string;
  /** Such as `12` or `3.18.4`. */
  version: string | undefined;
}

export function readDistribution(root: RootedView): Distribution | undefined {
  const text = readText(root, "/etc/os-release") ?? readText(root, "/usr/lib/os-release") ?? "";
  const fields = new Map(text.matchAll(/^\s*(\w+)=(["']?)(.*?)\2\s*$/gm).map(([, key, , value]) => [key, value]));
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
