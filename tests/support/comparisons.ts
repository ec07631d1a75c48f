/** A scratch copy of the comparisons, beside the corpus. Semgrep itself never runs in a test. */
import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./assay.ts";
import { tempFolder } from "./temp.ts";

export const COMPARISONS = ".github/comparisons";
const IMAGE = `stand-in@sha256:${"0".repeat(64)}`;

/** Stands in for the engine's client. It refuses a container that could use the network, and echoes the rule's patterns as matches. */
const DOCKER = `#!/usr/bin/python3
import json, os, re, sys

words = sys.argv[1:]
if words == ["pull", "--quiet", "${IMAGE}"]:
    sys.exit()
options = words[: words.index("${IMAGE}")]
assert {"run", "--network=none", "--pull=never"} <= set(options)
work = re.search("source=(.*),target=/work,readonly", " ".join(options))[1]
assert len(os.listdir(work + "/target")) > 1
[rule] = json.load(open(work + "/rule.yaml"))["rules"]
print(json.dumps({"errors": [], "results": [{"path": each["pattern"], "start": {"line": 1}} for each in rule["pattern-either"]]}))
`;

/** Declare it with `using`. `pin` is what the image's file holds, and `env` puts the stand-in first on `PATH`. */
export function scratchComparisons(pin = IMAGE) {
  const folder = tempFolder();
  cpSync(join(ROOT, COMPARISONS), folder.join(COMPARISONS), { recursive: true });
  symlinkSync(join(ROOT, "corpus"), folder.join("corpus"));
  folder.write(`${COMPARISONS}/semgrep-image`, `# A comment.\n${pin}\n`);
  folder.write("bin/docker", DOCKER, 0o755);
  return { ...folder, env: { PATH: `${folder.join("bin")}:${process.env.PATH}` } };
}
