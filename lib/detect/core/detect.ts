/** The detection core: pure, and bounded by counts alone, so that equal inputs give equal findings. */
import type { FactPack } from "../../facts/families.ts";
import type { Detection } from "../findings.ts";

/** Regular files by their path from the repository's top. Those for which `isRead` is false may be empty. */
export type Snapshot = ReadonlyMap<string, Uint8Array>;

/** Whether the core looks at a file's content. */
export const isRead = (path: string): boolean => /\.(?:[cm]?[jt]sx?|py|json|toml|cfg)$|(?:^|\/)[^./]+$/.test(path);

/** Without a base, every operation is judged. A file that has not changed should be the same array in both. */
export async function detect(
  _head: Snapshot,
  _base: Snapshot | undefined,
  _packs: readonly FactPack[],
): Promise<Detection> {
  throw new Error("not written yet");
}
