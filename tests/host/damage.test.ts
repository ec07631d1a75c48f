/** Whatever git prints, and whatever a git folder's pointers hold, the reader gives an answer or a clear error. */
import { afterAll, expect, test } from "bun:test";
import fc from "fast-check";
import { gitPermissions, openRepository, type Repository } from "../../lib/host/git.ts";
import { createHost } from "../../lib/host/host.ts";
import { damagedBytes, damagedText, fuzz } from "../support/damage.ts";
import { scratchRepository } from "../support/repository.ts";
import { tempFolder } from "../support/temp.ts";

const repository = scratchRepository({ "a.txt": "a\n", "é/b c.txt": "b\n" });
repository.commit({ "a.txt": "changed\n" });
repository.write("untracked", "");
afterAll(() => repository[Symbol.dispose]());
const host = createHost(gitPermissions(repository.path));
const BLOBS = ["HEAD:a.txt", "HEAD~1:a.txt"].map((name) => repository.git("rev-parse", name));

const QUESTIONS: Record<string, (git: Repository) => Promise<unknown>> = {
  readBlobs: async (git) => expect(await git.readBlobs(BLOBS)).toHaveLength(2),
  blobSizes: async (git) => expect(await git.blobSizes(BLOBS)).toSatisfy((sizes) => sizes.every(Number.isSafeInteger)),
  listObjects: (git) => git.listObjects("HEAD"),
  readFile: (git) => git.readFile("HEAD", "a.txt"),
  changedPaths: (git) => git.changedPaths("HEAD~1", "HEAD"),
  parents: (git) => git.parents("HEAD"),
  compareWith: (git) => git.compareWith("HEAD~1"),
  uncommitted: (git) => git.uncommitted(),
};

test.each(Object.keys(QUESTIONS))("the output behind %s", async (name) => {
  const real = new Map();
  const ask = (run) => QUESTIONS[name](openRepository({ ...host, run }, repository.path));
  await ask(async (request) => real.set(`${request.command}`, await host.run(request)).get(`${request.command}`));
  const printed = [...real].filter(([, { stdout }]) => stdout.length > 0);
  const damaged = printed.map(([command, { stdout }]) => fc.tuple(fc.constant(command), damagedBytes(stdout)));
  const replay = ([hit, stdout]) =>
    ask(async ({ command }) => ({ ...real.get(`${command}`), ...(`${command}` === hit && { stdout }) }));
  await fuzz(fc.noBias(fc.oneof(...damaged)), replay, 50);
});

test("a .git file wins no grant but for a git folder", async () => {
  using folder = tempFolder();
  await fuzz(damagedText(`gitdir: ${repository.join(".git")}\n`), (text) => {
    folder.write(".git", text);
    for (const path of gitPermissions(folder.path).read.slice(1)) expect(path).toStartWith(repository.join(".git"));
  });
});
