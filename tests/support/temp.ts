/** Scratch folders for tests. */
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { makeTemporaryFolder, removeTree } from "../../lib/host/files.ts";

export interface TempFolder extends Disposable {
  /** A real, absolute path. */
  readonly path: string;
  join(...names: string[]): string;
  /** Writes a file, and its folders. Returns its path. */
  write(name: string, content: Uint8Array | string, mode?: number): string;
}

/** A folder holding `files`. Declare it with `using`, or dispose of it in `afterAll`. */
export function tempFolder(files: Record<string, Uint8Array | string> = {}): TempFolder {
  const path = makeTemporaryFolder();
  const folder: TempFolder = {
    path,
    join: (...names) => join(path, ...names),
    write(name, content, mode) {
      const file = join(path, name);
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content, { mode });
      return file;
    },
    [Symbol.dispose]: () => removeTree(path),
  };
  for (const [name, content] of Object.entries(files)) folder.write(name, content);
  return folder;
}
