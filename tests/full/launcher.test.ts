/** The launcher's machine code for each architecture, under emulation. */
import { expect, test } from "bun:test";
import { ARCHITECTURES, type Architecture, type SystemCall } from "../../lib/host/linux/kernel.ts";
import { launcherImage } from "../../lib/host/linux/launcher.ts";
import { execute } from "../support/assay.ts";
import { tempFolder } from "../support/temp.ts";

const AT_FDCWD = -100;
const PR_SET_NO_NEW_PRIVS = 38;
const ENOENT = "\x02";

test.each([
  ["x64", "qemu-x86_64"],
  ["arm64", "qemu-aarch64"],
])("on %s it makes each call in turn, and reports the first that fails", async (name, emulator) => {
  using folder = tempFolder();
  const launch = async (...calls: SystemCall[]) => {
    const image = folder.write("launcher", launcherImage(ARCHITECTURES[name] as Architecture, calls), 0o755);
    return (await execute(["/bin/sh", "-c", '"$@" 3>&1', "sh", emulator, image])).stdout;
  };
  const greet: SystemCall = ["execve", "/bin/sh", ["sh", "-c", 'echo "$0 $WHO"', "héllo", 0], ["WHO=world", 0]];
  expect(await launch(["prctl", PR_SET_NO_NEW_PRIVS, 1], ["faccessat", AT_FDCWD, "/", 0], greet)).toBe("héllo world\n");
  expect(await launch(["faccessat", AT_FDCWD, folder.join("missing"), 0], greet)).toBe(ENOENT);
});
