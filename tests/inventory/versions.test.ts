/** Version orders and CVSS scores, against the examples of their specifications. */
import { expect, test } from "bun:test";
import { parseCvss, preferredCvss } from "../../lib/inventory/cvss.ts";
import { byMaven, byNuGet } from "../../lib/inventory/managed-versions.ts";
import { byDpkg, byPep440, bySemver } from "../../lib/inventory/versions.ts";

test.each([
  [
    "SemVer",
    bySemver,
    "1.0.0-alpha 1.0.0-alpha.1 1.0.0-alpha.beta 1.0.0-beta 1.0.0-beta.2 1.0.0-beta.11 1.0.0-rc.1 1.0.0 1.9.0 1.10.0",
  ],
  [
    "Go",
    bySemver,
    "v0.0.0-20190101000000-abcdef123456 v0.0.0-20210101000000-012345678901 v0.1.0 1.21.0-0 go1.21rc2 1.21.0-rc.3 go1.21 v25.0.1+incompatible",
  ],
  [
    "PEP 440",
    byPep440,
    "1.dev0 1.0a1 1.0a2.dev456 1.0a12 1.0b2 1.0b2.post345 1.0rc1 1.0 1.0+abc.5 1.0.post456 1.0.15 1.1.dev1 1!0.1",
  ],
  [
    "Maven",
    byMaven,
    "1-alpha 1-a2 1-beta 1-M1 1-rc1 1-SNAPSHOT 1 1-sp 1-foo2 1-foo10 1-1 1.1 2.0-beta9 2.0.Final 2.14.1 2.15.0-rc1 2.15.0 31.1-jre",
  ],
  ["NuGet", byNuGet, "1.0.1-aaa 1.0.1-alpha10 1.0.1-Alpha2 1.0.1-rc.2 1.0.1-rc.10 1.0.1 1.0.1.1 1.01.0 2 13.0.1+abc"],
  [
    "Debian",
    byDpkg,
    "1.0~~ 1.0~~a 1.0~ 1.0 1.0-1~bpo1 1.0-1 1.0-1+deb12u1 1.0-1+deb12u10 1.0a 1.0+dfsg-1 1.0.1 1.9 1.10 99999999999999999999 1:0.1",
  ],
])("%s", (_, order, ascending) => {
  const versions = ascending.split(" ");
  for (const [i, a] of versions.entries()) {
    expect(versions.map((b) => Math.sign(order(a, b)) + 0)).toEqual(versions.map((__, j) => Math.sign(i - j)));
  }
  expect(order("latest", versions[0])).toBeUndefined();
});

test("equal versions have several spellings", () => {
  expect([bySemver("v1.2.3+a", "1.2.3"), byPep440("1.0.0", "1.0"), byDpkg("0:1.01-0", "1.1")]).toEqual([0, 0, 0]);
});

test.each([
  ["CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:C/C:H/I:H/A:H", 10],
  ["CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:L/I:L/A:H/E:U/RL:O", 8.6],
  ["CVSS:3.0/AV:N/AC:L/PR:N/UI:R/S:C/C:L/I:L/A:N", 6.1],
  ["CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:N/I:N/A:N", 0],
  ["CVSS:4.0/AV:N/AC:L/AT:N/PR:N/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N/E:U", 9.3],
  ["CVSS:4.0/AV:L/AC:L/AT:P/PR:L/UI:N/VC:H/VI:H/VA:H/SC:N/SI:N/SA:N", 7.3],
  ["CVSS:3.1/AV:N/AC:L", undefined],
  ["AV:N/AC:L/Au:N/C:P/I:P/A:P", undefined],
])("%s scores %p", (vector, score) => {
  expect(parseCvss(vector)?.score).toBe(score);
});

test("version 3 is preferred to a higher score of version 4", () => {
  const all = [
    ["4.0", 9],
    ["3.0", 5],
    ["3.1", 6],
    ["2.0", 10],
  ].map(([version, score]) => ({ version, score }));
  expect(preferredCvss(all)?.score).toBe(6);
});
