/** Publishes a bundle: sanitized, staged, replayed from the disk, and then installed in one step. */
import { join } from "node:path";
import { AssayError } from "../error.ts";
import { type BundleContents, type BundleKind, bundleFiles, openBundle } from "../evidence/bundle.ts";
import type { Files } from "./files.ts";

export interface Precautions {
  /** Folders of this machine that no document may name. */
  forbidden?: readonly string[];
  /** Throws to stop the publication. It runs last. */
  beforeInstall?: () => Promise<void>;
}

/** Finds a folder, as JSON spells it, where it starts a path. */
export function mentionOf(folder: string): RegExp {
  return new RegExp(
    String.raw`(?<=^|[^\w.-]|\\[nrt])${RegExp.escape(JSON.stringify(folder).slice(1, -1))}(?![\w-])`,
    "g",
  );
}

export async function publishBundle(
  files: Files,
  destination: string,
  contents: BundleContents,
  kind: BundleKind,
  { forbidden = [], beforeInstall }: Precautions = {},
): Promise<void> {
  const texts = bundleFiles(contents);
  for (const [name, text] of texts) {
    const named = forbidden.find((folder) => mentionOf(folder).test(text));
    if (named === undefined) continue;
    throw new AssayError("unsanitized", {
      message: `${name} would publish a path of this machine, ${named}`,
      hint: "Use relative paths in what is published, such as names and reasons.",
      fault: "instrument",
    });
  }
  await files.install(destination, async (staged) => {
    for (const [name, text] of texts) files.write(join(staged, name), text);
    openBundle(files, staged, [kind]);
    await beforeInstall?.();
  });
}
