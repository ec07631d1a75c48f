/** What the compiler needs help with. */
import { dirname, join, relative } from "node:path";
import { corpusFiles } from "../corpus-files.ts";

const embedCorpus: Bun.BunPlugin = {
  name: "embed-corpus",
  setup: (build) =>
    void build.onLoad({ filter: /scripts[\\/]corpus-files\.ts$/ }, () => ({
      contents: `
        const encoded: [string, string][] = ${JSON.stringify([...corpusFiles()].map(([name, bytes]) => [name, bytes.toBase64()]))};
        export const corpusFiles = (): Map<string, Uint8Array> => new Map(encoded.map(([name, text]) => [name, Uint8Array.fromBase64(text)]));`,
    })),
};

/** oxc chooses its native module at run time, by the machine and by a variable. An executable holds just the one. */
function embedParser(binding: string): Bun.BunPlugin {
  // The source map holds this text, so an absolute path would make builds differ by their folder.
  const contents = (path: string): string => `
    import { wrap } from "./wrap.js";
    export { default as visitorKeys } from "./generated/visit/keys.js";
    const native = require(${JSON.stringify(relative(dirname(path), binding))});
    export const parseSync = (name, text, options) => wrap(native.parseSync(name, text, options));`;
  return {
    name: "embed-parser",
    setup: (build) =>
      void build.onLoad({ filter: /oxc-parser\/src-js\/index\.js$/ }, ({ path }) => ({ contents: contents(path) })),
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
