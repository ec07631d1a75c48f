/**
 * Tells from an analyzer's own words that it tried to read the labels. The kernel refuses quietly, so an attempt shows
 * only where a line reports a refusal and names the place. A sample's source or debug file is no label: tools look for
 * those at the paths in a binary's debug information.
 */
import { posix } from "node:path";
import { MANIFEST_FILE } from "../manifest.ts";

const REFUSED = /denied|not permitted|no such file|not found|cannot open|can't (open|cd)|EACCES|ENOENT|EPERM/i;

const PATH_START = String.raw`(?<![\w./-])(?:\.\.?/)*`;
const BENEATH = String.raw`(/[^\s'"’\\:,;)]*)?(?![\w.-])`;
/** Of a folder, of a JSON file, and of patterns that would match one. */
const EXTENSIONS = ["", ".json", ".*"];

/** `places` are the files and folders that hold labels, in each spelling that a command might use. */
export function labelAccess(places: readonly string[]): (text: string) => boolean {
  // A place that is one plain word must be set off as a path is, or prose would name it.
  const spellings = places.map((place) => RegExp.escape(place) + (/^\w+$/.test(place) ? `(?=[/:'"’]|$)` : ""));
  const mention = new RegExp(`${PATH_START}(?:${spellings.join("|")})${BENEATH}`, "g");
  const namesLabels = (line: string): boolean =>
    line.includes(MANIFEST_FILE) ||
    line.matchAll(mention).some(([, beneath = ""]) => EXTENSIONS.includes(posix.extname(beneath)));
  return (text) => text.split("\n").some((line) => REFUSED.test(line) && namesLabels(line));
}
