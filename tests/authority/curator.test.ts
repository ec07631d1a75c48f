import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import {
  appendFileSync,
  chmodSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { prepareBaseline, prepareCandidate } from "../../lib/authority/curator.ts";
import { draftReview } from "../../lib/authority/drafts.ts";
import {
  ASSETS,
  AUTHORITY_PATH,
  CHECKPOINT,
  CONTRACT,
  curatedInventory,
  inBundle,
  PROVENANCE,
  SUBJECT,
} from "../../lib/authority/inventory.ts";
import { digestBytes } from "../../lib/evidence/digest.ts";
import { assay } from "../support/assay.ts";
import { analyzerScript, FAIR } from "../support/bench-project.ts";
import { type Audit, type Ceremony, holdCeremony, KEYS, outcome, runBaseline, UNFIT_CHECKOUTS } from "./audit.ts";

let ceremony: Ceremony;
beforeAll(async () => {
  ceremony = await holdCeremony();
});
afterAll(() => ceremony[Symbol.dispose]());

const STEPS = {
  "prepare-baseline": ({ host, project, secure }: Audit, out: string) =>
    prepareBaseline(host, { project, review: secure.join("review.json"), out }),
  "derive-candidate": (audit: Audit, out: string) => audit.derive(out),
  "prepare-candidate": ({ host, project }: Audit, out: string) => prepareCandidate(host, { project, out }),
};
type Step = keyof typeof STEPS;
type Case = [name: string, code: string, spoil: (audit: Audit) => unknown];

const auditFor = (step: Step): Audit => ceremony.at(step === "prepare-candidate" ? "candidate" : "baseline");
const filesIn = (folder: string): string[] => [...new Bun.Glob("**").scanSync({ cwd: folder, dot: true })].sort();
const curator = ({ project }: Audit, ...args: string[]) => assay(["authority", ...args], { cwd: project });

/** Each case must exit 4 with its code, and leave nothing behind. */
function refuses(step: Step, cases: Case[]): void {
  test.each(cases)("refuses %s as %s", async (_, code, spoil) => {
    using audit = auditFor(step);
    await spoil(audit);
    mkdirSync(audit.secure.join("parent"));
    expect(await outcome(STEPS[step](audit, audit.secure.join("parent/out")))).toBe(`${code}, exit 4`);
    expect(readdirSync(audit.secure.join("parent"))).toEqual([]);
  });
}

describe("prepare-baseline", () => {
  test("installs an unsigned controller, whose allowlist is what changed", async () => {
    using audit = ceremony.at("baseline");
    const out = audit.secure.join("out");
    const { status, stdout } = await curator(
      audit,
      "prepare-baseline",
      audit.secure.join("review.json"),
      out,
      "--format",
      "json",
    );
    expect(status).toBe(0);
    expect(filesIn(out)).toEqual(curatedInventory("baseline", audit.head()).sort());
    expect(JSON.parse(stdout)).toMatchObject({ destination: out, files: filesIn(out) });
    expect(await Bun.file(`${out}/trusted-bundle/allowlist.json`).json()).toMatchObject({ paths: ["assay.toml"] });
  });

  refuses("prepare-baseline", [
    UNFIT_CHECKOUTS[0],
    [
      "a review of an earlier commit",
      "authority-stale",
      ({ repository }) => repository.commit({ "README.md": "later" }),
    ],
    [
      "a review of another repository",
      "authority-foreign",
      (audit) => audit.edit("review.json", (review) => Object.assign(review, { repository: "other" })),
    ],
    [
      "a review that is not canonical",
      "authority-malformed",
      ({ secure }) => appendFileSync(secure.join("review.json"), "\n"),
    ],
    ["a missing review", "authority-missing", ({ secure }) => rmSync(secure.join("review.json"))],
    [
      "a linked review",
      "authority-irregular",
      ({ secure }) => {
        renameSync(secure.join("review.json"), secure.join("aside"));
        symlinkSync("aside", secure.join("review.json"));
      },
    ],
    [
      "a rename since the baseline revision",
      "history-unfit",
      ({ repository }) => [repository.git("mv", "README.md", "README"), repository.commit()],
    ],
    [
      "a history without the baseline revision",
      "history-unfit",
      ({ repository }) => [repository.git("checkout", "--quiet", "--orphan", "other"), repository.commit()],
    ],
  ]);
});

describe("derive-candidate", () => {
  test("installs the same files each time, with no envelope, policy or signature", async () => {
    using audit = ceremony.at("baseline");
    const { destination } = await audit.derive(audit.secure.join("out"));
    expect(filesIn(destination)).toEqual([...ASSETS].sort());
    for (const path of ASSETS)
      expect(readFileSync(`${destination}/${path}`)).toEqual(readFileSync(audit.secure.join("derived", path)));
    expect(readFileSync(`${destination}/${PROVENANCE}`, "utf8")).not.toContain("envelope");
  });

  test("refuses a damaged publication", async () => {
    using audit = ceremony.at("baseline");
    appendFileSync(audit.secure.join("published/report.json"), " ");
    expect(await outcome(audit.derive(audit.secure.join("out")))).toEndWith("exit 4");
  });

  refuses("derive-candidate", [
    [
      "a rejected baseline",
      "baseline-unfit",
      async (audit) => {
        audit.repository.commit({ analyzer: analyzerScript({ ...FAIR, second: "present_unreached" }) });
        expect((await runBaseline(audit)).status).toBe(1);
      },
    ],
    UNFIT_CHECKOUTS[0],
    [
      "a local run",
      "baseline-unfit",
      (audit) => {
        rmSync(audit.secure.join("published"), { recursive: true });
        return audit.bench(undefined, "published");
      },
    ],
    [
      "another review than the run's",
      "authority-stale",
      (audit) => audit.edit("review.json", (review) => Object.assign(review, { note: "other" })),
    ],
    [
      "a disposition of another checkpoint",
      "authority-stale",
      (audit) => audit.edit("disposition.json", (each) => Object.assign(each, { checkpoint: digestBytes("other") })),
    ],
    [
      "an altered allowlist",
      "authority-stale",
      (audit) => audit.edit(`baseline/${inBundle("allowlist.json")}`, ({ paths }) => paths.push("more")),
    ],
    [
      "an extra file in the baseline's controller",
      "authority-extra",
      ({ secure }) => secure.write("baseline/notes.json", "{}"),
    ],
  ]);
});

describe("prepare-candidate", () => {
  const asset = (path: string): string => `${AUTHORITY_PATH}/${path}`;

  /** Changes the working tree, and commits that. */
  const committed =
    (change: (repository: Audit["repository"]) => unknown) =>
    ({ repository }: Audit) => {
      change(repository);
      repository.commit();
    };

  test("installs the committed bytes, and a subject that names the commit and no envelope", async () => {
    using audit = ceremony.at("candidate");
    const { destination } = await STEPS["prepare-candidate"](audit, audit.secure.join("out"));
    expect(filesIn(destination)).toEqual(curatedInventory("candidate", audit.head()).sort());
    for (const path of ASSETS)
      expect(readFileSync(`${destination}/${inBundle(path)}`)).toEqual(
        readFileSync(audit.repository.join(asset(path))),
      );
    const subject = readFileSync(`${destination}/${SUBJECT}`, "utf8");
    const harness = { commit: audit.head(), tree: audit.repository.git("rev-parse", "HEAD^{tree}") };
    expect(JSON.parse(subject)).toMatchObject({
      repository: "example/analyzer",
      harness,
      authorityPath: AUTHORITY_PATH,
    });
    expect(subject).not.toContain("envelope");
  });

  test("installs nothing if the checkout moves while the files are written", async () => {
    using audit = ceremony.at("candidate");
    const { write } = audit.host.files;
    audit.host.files.write = (path, content) => {
      if (path.endsWith(SUBJECT)) audit.repository.commit();
      write(path, content);
    };
    const before = readdirSync(audit.secure.path);
    expect(await outcome(STEPS["prepare-candidate"](audit, audit.secure.join("out")))).toBe("checkout-changed, exit 4");
    expect(readdirSync(audit.secure.path)).toEqual(before);
  });

  refuses("prepare-candidate", [
    ...UNFIT_CHECKOUTS,
    ["a missing file", "authority-missing", committed(({ join }) => rmSync(join(asset(CHECKPOINT))))],
    ["an extra file", "authority-extra", committed(({ write }) => write(asset("authority/review-trust.json"), "{}"))],
    ["an executable file", "authority-irregular", committed(({ join }) => chmodSync(join(asset(CONTRACT)), 0o755))],
    [
      "a link",
      "authority-irregular",
      committed(({ join }) => [rmSync(join(asset(CONTRACT))), symlinkSync(CHECKPOINT, join(asset(CONTRACT)))]),
    ],
    ["an edited checkpoint", "authority-stale", committed(({ join }) => appendFileSync(join(asset(CHECKPOINT)), " "))],
    ["an edited provenance", "authority-stale", committed(({ write }) => write(asset(PROVENANCE), "{}"))],
  ]);
});

describe("the destination", () => {
  test.each(Object.keys(STEPS) as Step[])("%s replaces nothing, not even an empty folder", async (step) => {
    using audit = auditFor(step);
    mkdirSync(audit.secure.join("out"));
    expect(await outcome(STEPS[step](audit, audit.secure.join("out")))).toBe("destination-exists, exit 2");
    expect(readdirSync(audit.secure.join("out"))).toEqual([]);
  });

  test.each([
    ["a dangling link", "destination-exists", ({ secure }: Audit) => secure.join("dangling")],
    ["in a missing folder", "destination-parent", ({ secure }: Audit) => secure.join("none/out")],
    ["in a linked folder", "destination-parent", ({ secure }: Audit) => secure.join("linked/out")],
    ["in the checkout", "destination-in-checkout", ({ repository }: Audit) => repository.join("out")],
  ])("may not be %s", async (_, code, place) => {
    using audit = ceremony.at("candidate");
    symlinkSync("none", audit.secure.join("dangling"));
    symlinkSync("derived", audit.secure.join("linked"));
    const stderr = expect.stringContaining(`[${code}]`);
    expect(await curator(audit, "prepare-candidate", place(audit))).toEqual({ status: 2, stdout: "", stderr });
    expect([place(audit), audit.secure.join("none")].map(existsSync)).toEqual([false, false]);
  });
});

describe("drafts", () => {
  test("a review needs a checkout that names its baseline", async () => {
    using audit = ceremony.at("baseline");
    const remarks = { actor: "Test", note: "" };
    expect(await outcome(draftReview(audit.host, undefined, remarks))).toBe("no-project, exit 2");
    audit.repository.git("switch", "--quiet", "--detach", ceremony.revision);
    expect(await outcome(draftReview(audit.host, audit.project, remarks))).toBe("no-authority, exit 2");
  });

  test("the signed bytes are the scheme, the context and the document", async () => {
    using audit = ceremony.at("baseline");
    const review = audit.secure.join("review.json");
    expect((await curator(audit, "signing-bytes", review)).stdout).toBe(
      `assay.review-signature/v1\0assay.baseline-review/v1\0${readFileSync(review)}`,
    );
  });

  test.each([
    ["baseline_reviewer.pub", "authority-reused-key"],
    ["private.pem", "authority-private-key"],
  ])("a policy whose third key is %s is refused", async (file, code) => {
    using audit = ceremony.at("baseline");
    audit.secure.write("private.pem", KEYS.candidate_reviewer.privateKey.export({ type: "pkcs8", format: "pem" }));
    const keys = {
      "baseline-reviewer": "baseline_reviewer.pub",
      "baseline-maintainer": "baseline_maintainer.pub",
      "candidate-reviewer": file,
    };
    const flags = Object.entries(keys).map(([role, key]) => `--${role}=${role}:${role}:${audit.secure.join(key)}`);
    expect(await curator(audit, "draft", "trust", ...flags)).toEqual({
      status: 4,
      stdout: "",
      stderr: expect.stringContaining(`[${code}]`),
    });
  });
});
