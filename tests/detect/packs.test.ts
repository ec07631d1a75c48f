/** Users' packs, narrowing by family, and what makes a pack reviewed. */
import { afterAll, expect, test } from "bun:test";
import { choosePacks, packNamed } from "../../lib/detect/packs.ts";
import { reviewBytes } from "../../lib/detect/review.ts";
import { frozenDigests } from "../../lib/detect/run.ts";
import { digestJson } from "../../lib/evidence/digest.ts";
import { createHost } from "../../lib/host/host.ts";
import { throwawayKey } from "../support/bundles.ts";
import { thrownBy } from "../support/errors.ts";
import { tempFolder } from "../support/temp.ts";
import { changed, PACK, traced } from "./project.ts";

const [reviewer, stranger] = [throwawayKey(), throwawayKey()];
const folder = tempFolder({
  "ldap.json": JSON.stringify(PACK),
  "windows.json": `\ufeff${JSON.stringify(PACK, null, 2).replaceAll("\n", "\r\n")}`,
  "edited.json": JSON.stringify({ ...PACK, title: "Another title" }),
  "boastful.json": JSON.stringify({ ...PACK, reviewed: true }),
  "reviewer.pub": reviewer.publicPem,
  "stranger.pub": stranger.publicPem,
});
afterAll(() => folder[Symbol.dispose]());

const { files } = createHost({ read: [folder.path] });
const at = (...names: string[]): string[] => names.map((name) => folder.join(name));
const digest = digestJson(packNamed(files, folder.join("ldap.json")));
folder.write("ldap.sig", reviewer.sign(reviewBytes(digest)));

test("a pack's digest is that of its content, however it was saved", () => {
  const digests = (...pack: string[]) => frozenDigests(choosePacks(files, { pack: at(...pack) }).packs);
  expect(digests("windows.json", "ldap.json")).toEqual(digests("ldap.json"));
  expect(digests("edited.json").facts).not.toBe(digests("ldap.json").facts);
  expect(digests().configuration).not.toBe(digests("ldap.json").configuration);
});

test.each([
  ["a pack that calls itself reviewed", { pack: at("boastful.json") }, "invalid-document"],
  ["an unknown family", { family: ["ldap-injection"] }, "unknown-family"],
  ["a review without a key", { pack: at("ldap.json"), review: at("ldap.sig") }, "bad-usage"],
  ["another's key", { pack: at("ldap.json"), review: at("ldap.sig"), reviewer: at("stranger.pub") }, "bad-signature"],
  ["a later edit", { pack: at("edited.json"), review: at("ldap.sig"), reviewer: at("reviewer.pub") }, "bad-signature"],
])("%s is refused", (_, choice, code) => {
  expect(thrownBy(() => choosePacks(files, choice)).code).toBe(code);
});

test("the report and each trace are stamped with the packs, and only a signed one is reviewed", async () => {
  const source = 'exports.find = (req, res) => require("directory").search("(uid=" + req.query.name + ")");\n';
  using repository = changed({ "people.js": source });
  const family = ["ssrf", "ldap-injection"];
  const choice = { family, pack: at("ldap.json"), review: at("ldap.sig"), reviewer: at("reviewer.pub") };
  const { report } = await traced(repository.path, choice);
  expect(report.packs).toMatchObject([
    { family: "ssrf", origin: "built-in", reviewed: false },
    { family: "ldap-injection", origin: "user", reviewed: true, digest },
  ]);
  expect(report.coverage.families).toEqual(["ldap-injection", "ssrf"]);
  expect(report.operations.map(({ trace }) => trace.packs)).toEqual([[{ digest, reviewed: true }]]);
  expect(report.digests).toMatchObject(frozenDigests(choosePacks(files, choice).packs));
});
