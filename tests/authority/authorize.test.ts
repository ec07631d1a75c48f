import { afterAll, beforeAll, describe, expect, test } from "bun:test";
import { generateKeyPairSync } from "node:crypto";
import {
  appendFileSync,
  cpSync,
  existsSync,
  readFileSync,
  renameSync,
  rmSync,
  symlinkSync,
  truncateSync,
} from "node:fs";
import { SUBJECT_SCHEMA } from "../../lib/authority/documents.ts";
import {
  type AuditedRoute,
  CHECKPOINT,
  DISPOSITION,
  envelopeOf,
  inBundle,
  MAX_JSON_BYTES,
  REVIEW,
  readController,
  routeInventory,
  SIGNED,
  SUBJECT,
  signatureOf,
  TRUST,
} from "../../lib/authority/inventory.ts";
import { signingBytes } from "../../lib/authority/trust.ts";
import { digestBytes } from "../../lib/evidence/digest.ts";
import { thrownBy } from "../support/errors.ts";
import { type Audit, type Ceremony, holdCeremony, KEYS, outcome, UNFIT_CHECKOUTS } from "./audit.ts";

let ceremony: Ceremony;
beforeAll(async () => {
  ceremony = await holdCeremony();
});
afterAll(() => ceremony[Symbol.dispose]());

const ROUTES = ["baseline", "candidate"] as const;

describe("sound material", () => {
  test("the baseline measures the fixed revision through the harness", async () => {
    using audit = ceremony.at("baseline");
    expect(await audit.authorize(audit.envelope)).toMatchObject({
      name: "baseline",
      analyzer: { commit: ceremony.revision },
      harness: { commit: ceremony.commits.baseline },
    });
  });

  test("a candidate is its own harness, and brings the reviewed checkpoint", async () => {
    using audit = ceremony.at("candidate");
    const own = { commit: ceremony.commits.candidate };
    const checkpoint = JSON.parse(readFileSync(audit.secure.join("derived", CHECKPOINT), "utf8"));
    expect(await audit.authorize(audit.envelope)).toMatchObject({
      name: "candidate",
      analyzer: own,
      harness: own,
      checkpoint,
    });
  });

  test("a checkout that changes during the run is refused before publication", async () => {
    using audit = ceremony.at("candidate");
    const route = await audit.authorize(audit.envelope);
    audit.repository.write("new", "");
    expect(await outcome(route.revalidate())).toBe("checkout-dirty, exit 4");
    audit.repository.commit();
    expect(await outcome(route.revalidate())).toBe("checkout-changed, exit 4");
  });
});

test.each(ROUTES)("every file of the %s inventory is needed", (route) => {
  using audit = ceremony.at(route);
  const root = audit.secure.join(route);
  for (const path of routeInventory(route, audit.head())) {
    renameSync(`${root}/${path}`, audit.secure.join("aside"));
    expect(thrownBy(() => readController(audit.host.files, root, route, audit.head()))).toMatchObject({
      code: "authority-missing",
      fault: "instrument",
      message: expect.stringContaining(path),
    });
    renameSync(audit.secure.join("aside"), `${root}/${path}`);
  }
});

type Spoil = (audit: Audit) => unknown;

const inCandidate = (path: string): string => `candidate/${path}`;

const editTrust =
  (change: Parameters<Audit["edit"]>[1]): Spoil =>
  (audit) =>
    audit.edit(inCandidate(TRUST), ({ roles }) => change(roles));

const shareWithReviewer = (...fields: string[]): Spoil =>
  editTrust((roles) => {
    for (const field of fields) roles.candidate_reviewer[field] = roles.baseline_reviewer[field];
  });

/** Gives a role this key, and a signature that any small-order key would accept under a lax rule. */
const weakKey =
  (publicKey: string): Spoil =>
  (audit) => {
    const fingerprint = digestBytes(Uint8Array.fromHex(publicKey));
    editTrust((roles) => Object.assign(roles.candidate_reviewer, { publicKey, fingerprint }))(audit);
    audit.edit(inCandidate(signatureOf(SUBJECT)), (sidecar) =>
      Object.assign(sidecar, { signature: "01".padEnd(128, "0") }),
    );
  };

const resigned =
  (route: AuditedRoute, path: typeof REVIEW | typeof SUBJECT, fields: object): Spoil =>
  (audit) => {
    audit.edit(`${route}/${path}`, (document) => Object.assign(document, fields));
    audit.sign(route, path);
  };

const linked =
  (path: string): Spoil =>
  ({ secure }) => {
    renameSync(secure.join(path), secure.join("aside"));
    symlinkSync(secure.join("aside"), secure.join(path));
  };

const OTHER = digestBytes("other");

/** For each kind of unfit material, its cases. They spoil the candidate unless they name the baseline. */
const REFUSALS: Record<string, [name: string, code: string, spoil: Spoil, route?: AuditedRoute][]> = {
  missing: [
    [
      "a controller that was never signed",
      "missing",
      ({ secure }) => rmSync(secure.join("baseline", signatureOf(REVIEW))),
      "baseline",
    ],
    ["no controller", "missing", ({ secure }) => rmSync(secure.join("candidate"), { recursive: true })],
  ],
  stale: [
    ["an earlier commit's controller", "stale", ({ repository }) => repository.commit({ "README.md": "later" })],
    ["an earlier harness's controller", "stale", ({ repository }) => repository.commit(), "baseline"],
    [
      "an envelope renamed for a later commit",
      "stale",
      (audit) => {
        const renamed = audit.secure.join("candidate", envelopeOf("candidate", audit.repository.commit()));
        renameSync(audit.envelope, renamed);
        audit.envelope = renamed;
      },
    ],
    [
      "a lowered checkpoint",
      "stale",
      (audit) => audit.edit(inCandidate(inBundle(CHECKPOINT)), ({ cells }) => cells.pop()),
    ],
    ["a signed review of another allowlist", "stale", resigned("baseline", REVIEW, { allowlist: [] }), "baseline"],
    ["a signed review of another corpus", "stale", resigned("baseline", REVIEW, { corpus: OTHER }), "baseline"],
    ["a signed review that is not the committed one", "stale", resigned("candidate", REVIEW, { note: "other" })],
    ["a signed subject of other blobs", "stale", resigned("candidate", SUBJECT, { inventory: OTHER })],
  ],
  malformed: [
    ["a policy that is not JSON", "malformed", ({ secure }) => secure.write(inCandidate(TRUST), "{")],
    [
      "a policy that is not canonical",
      "malformed",
      ({ secure }) => appendFileSync(secure.join("candidate", TRUST), "\n"),
    ],
    ["a policy without a role", "malformed", editTrust((roles) => delete roles.baseline_maintainer)],
    [
      "a wrong fingerprint",
      "malformed",
      editTrust((roles) => Object.assign(roles.baseline_reviewer, { fingerprint: OTHER })),
    ],
    [
      "an unbounded principal",
      "malformed",
      editTrust((roles) => Object.assign(roles.baseline_reviewer, { principal: "a".repeat(129) })),
    ],
    [
      "a sidecar that brings a key",
      "malformed",
      (audit) =>
        audit.edit(inCandidate(signatureOf(SUBJECT)), (sidecar) => Object.assign(sidecar, { publicKey: "00" })),
    ],
    [
      "a short signature",
      "malformed",
      (audit) =>
        audit.edit(inCandidate(signatureOf(SUBJECT)), (sidecar) => Object.assign(sidecar, { signature: "00" })),
    ],
    [
      "an envelope of no route",
      "malformed",
      (audit) => Object.assign(audit, { envelope: audit.secure.join("candidate/envelopes/local.json") }),
    ],
  ],
  foreign: [
    [
      "a signed review of another repository",
      "foreign",
      resigned("baseline", REVIEW, { repository: "other/analyzer" }),
      "baseline",
    ],
    [
      "an envelope of another repository",
      "foreign",
      (audit) =>
        audit.edit(inCandidate(envelopeOf("candidate", audit.head())), (envelope) =>
          Object.assign(envelope, { repository: "other" }),
        ),
    ],
    [
      "the other route's envelope",
      "foreign",
      ({ secure, envelope }) =>
        cpSync(secure.join("baseline", envelopeOf("baseline", ceremony.commits.baseline)), envelope),
    ],
    ...SIGNED.candidate.map((path): [string, string, Spoil] => [
      `a stranger's signature of ${path}`,
      "bad-signature",
      (audit) => audit.sign("candidate", path, { key: generateKeyPairSync("ed25519").privateKey }),
    ]),
    [
      "a document edited after signing",
      "bad-signature",
      (audit) => audit.edit(`baseline/${REVIEW}`, (review) => Object.assign(review, { note: "other" })),
      "baseline",
    ],
  ],
  "cross-context": [
    [
      "a review signed in a subject's context",
      "bad-signature",
      (audit) =>
        audit.sign("candidate", REVIEW, {
          message: signingBytes(SUBJECT_SCHEMA, readFileSync(audit.secure.join("candidate", REVIEW))),
        }),
    ],
    [
      "a signature of the bare document",
      "bad-signature",
      (audit) => audit.sign("candidate", SUBJECT, { message: readFileSync(audit.secure.join("candidate", SUBJECT)) }),
    ],
    [
      "a disposition signed by the reviewer",
      "bad-signature",
      (audit) => audit.sign("candidate", DISPOSITION, { role: "baseline_reviewer" }),
    ],
    [
      "another role's key under the right id",
      "bad-signature",
      (audit) => audit.sign("candidate", SUBJECT, { key: KEYS.baseline_maintainer.privateKey }),
    ],
  ],
  "reused-key": [
    [
      "one key that signs for two roles",
      "reused-key",
      (audit) => {
        shareWithReviewer("publicKey", "fingerprint")(audit);
        audit.sign("candidate", SUBJECT, { key: KEYS.baseline_reviewer.privateKey });
      },
    ],
    ["one key id", "reused-key", shareWithReviewer("keyId")],
    ["one principal", "reused-key", shareWithReviewer("principal")],
    [
      "one principal in two cases",
      "reused-key",
      editTrust((roles) => Object.assign(roles.candidate_reviewer, { principal: "BASELINE_REVIEWER" })),
    ],
  ],
  "small-order": [
    ["the identity", "weak-key", weakKey("01".padEnd(64, "0"))],
    ["a point of order 2", "weak-key", weakKey(`ec${"ff".repeat(30)}7f`)],
    ["a point of order 4", "weak-key", weakKey("00".repeat(32))],
    ["a non-canonical identity", "weak-key", weakKey(`ee${"ff".repeat(30)}7f`)],
  ],
  "self-supplied": [
    [
      "a controller inside the repository",
      "self-supplied",
      (audit) => {
        cpSync(audit.secure.join("candidate"), audit.repository.join(".git/controller"), { recursive: true });
        audit.envelope = audit.repository.join(".git/controller", envelopeOf("candidate", audit.head()));
      },
    ],
    [
      "a policy that the commit holds",
      "self-supplied",
      ({ repository, secure }) => repository.commit({ [TRUST]: readFileSync(secure.join("candidate", TRUST)) }),
    ],
  ],
  unlisted: [
    ["an extra file", "extra", ({ secure }) => secure.write("candidate/authority/notes.json", "{}")],
    [
      "an extra folder in the bundle",
      "extra",
      ({ secure }) => secure.write("candidate/trusted-bundle/more/file.json", "{}"),
    ],
    [
      "a candidate's document",
      "extra",
      ({ secure }) => cpSync(secure.join("candidate", SUBJECT), secure.join("baseline", SUBJECT)),
      "baseline",
    ],
    ["a linked file", "irregular", linked(inCandidate(TRUST))],
    ["a linked folder", "irregular", linked("candidate/authority")],
    ["a linked root", "irregular", linked("candidate")],
    [
      "an oversized file",
      "oversized",
      ({ secure }) => truncateSync(secure.join("candidate", TRUST), MAX_JSON_BYTES + 1),
    ],
    [
      "a PEM private key",
      "private-key",
      ({ secure }) =>
        secure.write(inCandidate(TRUST), KEYS.baseline_reviewer.privateKey.export({ type: "pkcs8", format: "pem" })),
    ],
    [
      "a JSON private key",
      "private-key",
      ({ secure }) =>
        secure.write(inCandidate(TRUST), JSON.stringify(KEYS.baseline_reviewer.privateKey.export({ format: "jwk" }))),
    ],
  ],
};

// The first case of each kind goes through the command.
for (const [kind, [first, ...others]] of Object.entries(REFUSALS)) {
  describe(`${kind} material`, () => {
    test(`assay bench exits 4 and publishes nothing for ${first[0]}`, async () => {
      const [, code, spoil, route = "candidate"] = first;
      using audit = ceremony.at(route);
      spoil(audit);
      const stderr = expect.stringContaining(`[authority-${code}]`);
      expect(await audit.bench(audit.envelope, "run")).toEqual({ status: 4, stdout: "", stderr });
      expect(existsSync(audit.secure.join("run"))).toBe(false);
    });

    for (const [name, code, spoil, route = "candidate"] of others) {
      test(`${name} is refused`, async () => {
        using audit = ceremony.at(route);
        spoil(audit);
        expect(await outcome(audit.authorize(audit.envelope))).toBe(`authority-${code}, exit 4`);
      });
    }
  });
}

test.each(UNFIT_CHECKOUTS)("a checkout with %s is refused as %s", async (_, code, spoil) => {
  using audit = ceremony.at("candidate");
  spoil(audit);
  expect(await outcome(audit.authorize(audit.envelope))).toBe(`${code}, exit 4`);
});
