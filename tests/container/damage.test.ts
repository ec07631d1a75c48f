/** A damaged export or profile gives plain files, a profile, or a clear error. */
import { expect, test } from "bun:test";
import { pack } from "tar-stream";
import { readArchive } from "../../container/archive.ts";
import { containerFor } from "../../container/confinement.ts";
import { ContainerProfile, driverProfile } from "../../container/profile.ts";
import { digestBytes } from "../../lib/evidence/digest.ts";
import { parseDocument } from "../../lib/evidence/document.ts";
import { damagedBytes, damagedJson, fuzz } from "../support/damage.ts";

const BLOCK = 512;
const CHECKSUM = [148, 156] as const;

/** So that damage to a header reaches more than the check of its sum. */
function withChecksums(archive: Buffer): Buffer {
  for (let at = 0; at + BLOCK <= archive.length; at += BLOCK) {
    const header = archive.subarray(at, at + BLOCK);
    if (!header.includes("ustar")) continue;
    const sum = header.fill(" ", ...CHECKSUM).reduce((total, byte) => total + byte, 0);
    header.write(`${sum.toString(8).padStart(6, "0")}\0`, CHECKSUM[0]);
  }
  return archive;
}

test("an export", async () => {
  const archive = pack();
  archive.entry({ name: "./run/", type: "directory" });
  archive.entry({ name: "./run/run.json" }, "{}");
  archive.entry({ name: "./run/test.stdout", pax: { comment: "extended" } }, "ok");
  archive.finalize();
  const whole = Buffer.concat(await Array.fromAsync(archive));
  expect((await readArchive(withChecksums(whole), /^run/)).size).toBe(2);
  const used = [...whole.keys()].filter((offset) => whole[offset] !== 0);
  await fuzz(damagedBytes(whole, used), async (bytes) => {
    for (const name of (await readArchive(withChecksums(bytes), /^run/)).keys())
      expect(name).toMatch(/^run[\w.-]*(\/\w[\w.-]*)*$/);
  });
});

test("a profile", () => {
  const tests = { schema: "assay.pr-tests.profile/v1", runner: "go", environment: { A: "b" } };
  const whole = ContainerProfile.parse({ schema: "assay.container-profile/v1", image: digestBytes(""), tests });
  return fuzz(damagedJson(whole), (text) => {
    const profile = parseDocument(ContainerProfile, Buffer.from(text), { name: "profile" });
    driverProfile(profile);
    expect(containerFor(profile, profile.image, "name", []).HostConfig.NetworkMode).toBe("none");
  });
});
