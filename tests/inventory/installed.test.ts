import { expect, test } from "bun:test";
import { advisedAs } from "../../lib/inventory/system/distribution.ts";
import { readInstalled } from "../../lib/inventory/system/installed.ts";
import { filesOf, link } from "../support/image.ts";

const DEBIAN = {
  "etc/os-release": 'ID=debian\r\nVERSION_ID="12"\r\n',
  lib: link("usr/lib"),
  "usr/lib/libz.so.1": "z",
  "usr/bin/a.real": "a",
};
const described = ({ packages, distribution }) =>
  packages.map((each) => [advisedAs(each.purl, distribution), each.purl, each.files()]);

test("dpkg's packages have their sources, and their files where those really lie", async () => {
  const status = [
    "Package: zlib1g\nStatus: install ok installed\nArchitecture: amd64\nSource: zlib (1:1.2-1)\nVersion: 1:1.2-1+b1\nDescription: x\n Version: 9",
    "Package: gone\nStatus: deinstall ok config-files\nVersion: 1",
    "Package: a\nStatus: install ok unpacked\nVersion: 1",
    "Package: unlisted\nStatus: install ok installed\nVersion: 1",
  ].join("\n\n");
  const root = await filesOf({
    ...DEBIAN,
    "var/lib/dpkg/status": status,
    "var/lib/dpkg/diversions": "/usr/bin/a\n/usr/bin/a.real\n:\n",
    "var/lib/dpkg/info/zlib1g:amd64.list": "/.\n/lib\n/lib/libz.so.1\n/usr/share/doc/removed\n",
    "var/lib/dpkg/info/a.list": "/usr/bin/a\n",
  });
  expect(described(readInstalled(root))).toEqual([
    ["Debian:12", "pkg:deb/debian/a@1?distro=debian-12", ["/usr/bin/a.real"]],
    ["Debian:12", "pkg:deb/debian/unlisted@1?distro=debian-12", undefined],
    [
      "Debian:12",
      expect.stringMatching(/^pkg:deb\/debian\/zlib1g@1.*b1\?arch=amd64&distro=debian-12&upstream=zlib%401/),
      ["/usr/lib/libz.so.1"],
    ],
  ]);
});

test("checksums of manuals alone do not say which files a package holds", async () => {
  const root = await filesOf({
    "etc/services": "ssh 22/tcp",
    "var/lib/dpkg/status.d/netbase": "Package: netbase\nVersion: 1\n",
    "var/lib/dpkg/status.d/netbase.md5sums": "0123456789abcdef0123456789abcdef  usr/share/doc/netbase/copyright\n",
  });
  expect(readInstalled(root).packages.map((each) => each.files())).toEqual([undefined]);
});

test("a distroless image lists each package apart", async () => {
  const root = await filesOf({
    ...DEBIAN,
    "var/lib/dpkg/status.d/zlib1g": "Package: zlib1g\nVersion: 1\nSource: zlib\n",
    "var/lib/dpkg/status.d/zlib1g.md5sums": "0123456789abcdef0123456789abcdef  lib/libz.so.1\n",
  });
  const installed = readInstalled(root);
  expect(installed.ownersOf("/usr/lib/libz.so.1").map(({ source }) => source.name)).toEqual(["zlib"]);
  expect(installed.packages).toHaveLength(1);
});
