/** apk's database: a paragraph for each package, and a letter for each field. */
import { type RootedView, readText } from "../../rooted-view.ts";
import { paragraphsOf, type Records } from "./record.ts";

/** Undefined if the root has no such database. */
export function readApk(root: RootedView): Records | undefined {
  const text = readText(root, "/lib/apk/db/installed") ?? readText(root, "/usr/lib/apk/db/installed");
  if (text === undefined) return undefined;
  return paragraphsOf(text).map((paragraph) => {
    const fields = new Map<string, string>();
    const paths: string[] = [];
    for (const [, letter = "", value = ""] of paragraph.matchAll(/^(\w):(.*)$/gm)) {
      // A file lies in the folder that was named last.
      if (letter === "R") paths.push(fields.get("F") ? `/${fields.get("F")}/${value}` : `/${value}`);
      else if (letter === "P" && fields.has("P")) return undefined;
      else fields.set(letter, value);
    }
    const [name, version] = [fields.get("P")?.trim(), fields.get("V")?.trim()];
    if (!name || !version) return undefined;
    return { name, version, architecture: fields.get("A"), source: { name: fields.get("o") || name, version }, paths };
  });
}
