/** What the compiler needs help with. */
import { join } from "node:path";
import { corpusFiles } from "./embed.ts";

/** Ahead-of-time compilation runs no macros, so this does what the one for the starter corpus would. */
const embedCorpus: Bun.BunPlugin = {
  name: "embed-corpus",
  setup(build) {
    build.onLoad({ filter: /scripts\/embedded-corpus\.ts$/ }, async ({ path }) => ({
      contents: (await Bun.file(path).text()).replace(' with { type: "macro" }', ""),
    }));
    build.onLoad({ filter: /scripts\/dev\/embed\.ts$/ }, () => ({
      contents: `export const corpusFiles = (): [string, string][] => ${JSON.stringify(corpusFiles())};`,
    }));
  },
};

/** oxc chooses its native module at run time, by the machine and by a variable. An executable holds just the one. */
function embedParser(binding: string): Bun.BunPlugin {
  const contents = `
    import { wrap } from "./wrap.js";
    export { default as visitorKeys } from "./generated/visit/keys.js";
    const native = require(${JSON.stringify(binding)});
    export const parseSync = (name, text, options) => wrap(native.parseSync(name, text, options));`;
  return {
    name: "embed-parser",
    setup: (build) => void build.onLoad({ filter: /oxc-parser\/src-js\/index\.js$/ }, () => ({ contents })),
  };
}

/** The launcher uses only a local socket, so dockerode's means of SSH and of building images are left out. */
const trimDockerode: Bun.BunPlugin = {
  name: "trim-dockerode",
  setup: (build) =>
    void build.onLoad({ filter: /(docker-modem\/lib\/ssh|dockerode\/lib\/(session|buildkit))\.js$/ }, () => ({
      contents: "module.exports = {};",
    })),
};

/** `modules` is the `node_modules` that holds the native modules of `platform`, as Node names it, such as `win32-x64`. */
export function plugins(platform: string, modules: string): Bun.BunPlugin[] {
  const binding = `binding-${platform}${platform.startsWith("linux") ? "-gnu" : platform.startsWith("win32") ? "-msvc" : ""}`;
  return [embedCorpus, embedParser(join(modules, "@oxc-parser", binding)), trimDockerode];
}
