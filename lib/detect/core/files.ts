/** Which of a tree's files are judged, in which language, and why the others are not. */
import type { Reason } from "../../trace/vocabulary.ts";
import type { Language } from "./terms.ts";

/** Regular files by their path from the repository's top. Those for which `isRead` is false may be empty. */
export type Snapshot = ReadonlyMap<string, Uint8Array>;

export const LANGUAGES = ["javascript", "python", "typescript"];

const MAX_BYTES = 1_000_000;
/** The mean length of a line in generated code. */
const MINIFIED = 400;

const SCRIPT = /(?<!\.d)\.[cm]?[jt]sx?$/;
const NO_ENDING = /(?:^|\/)[^./]+$/;
const MANIFEST = /(?:^|\/)(?:package\.json|[jt]sconfig[^/]*\.json|pyproject\.toml|setup\.cfg)$/;
const OTHER_LANGUAGE = /\.(?:go|rs|rb|php|java|kt|scala|cs|swift|c|cc|cpp|pl|sh|lua|exs?|vue|svelte|coffee)$/;
const DEPENDENCY = /(?:^|\/)(?:node_modules|bower_components|site-packages|_?vendor(?:ed)?|third[_-]party|\.yarn)\//;
const TEST_FOLDER = /(?:^|\/)(?:tests?|__tests__|__mocks__|specs?|e2e|cypress|fixtures)\//;
const TEST_FILE = /[.-](?:test|spec|cy)\.\w+$|(?:^|\/)(?:test_[^/]*|[^/]*_test|tests?|conftest)\.(?:py|js)$/;

/** Whether the core looks at a file's content. */
export const isRead = (path: string): boolean =>
  !DEPENDENCY.test(path) && (SCRIPT.test(path) || path.endsWith(".py") || MANIFEST.test(path) || NO_ENDING.test(path));

export function languageOf(path: string, bytes: Uint8Array): Language | undefined {
  if (SCRIPT.test(path)) return "javascript";
  if (path.endsWith(".py")) return "python";
  const first = NO_ENDING.test(path) ? Buffer.from(bytes.subarray(0, 80)).toString("latin1") : "";
  return /^#!.*\b(?:node|bun|tsx)\b/.test(first) ? "javascript" : /^#!.*\bpython/.test(first) ? "python" : undefined;
}

/** Undefined for a file that is judged, and for one that is no source. */
export function whyUnread(path: string, bytes: Uint8Array): Reason | undefined {
  if (!languageOf(path, bytes))
    return OTHER_LANGUAGE.test(path)
      ? { code: "other-language", message: "is in a language that is not claimed" }
      : undefined;
  if (DEPENDENCY.test(path)) return { code: "dependency", message: "is a copy of a dependency" };
  if (TEST_FOLDER.test(path) || TEST_FILE.test(path)) return { code: "test", message: "is a test" };
  if (bytes.length > MAX_BYTES) return { code: "too-large", message: `has more than ${MAX_BYTES} bytes` };
  return isMinified(bytes) ? { code: "generated", message: "is minified" } : undefined;
}

function isMinified(bytes: Uint8Array): boolean {
  const enough = Math.floor(bytes.length / MINIFIED);
  let [lines, at] = [0, 0];
  do at = bytes.indexOf(10, at) + 1;
  while (at > 0 && ++lines < enough);
  return enough > 10 && lines < enough;
}
