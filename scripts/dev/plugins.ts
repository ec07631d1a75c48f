/** What the compiler needs help with. */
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
    const native = require("@oxc-parser/binding-${binding}");
    export const parseSync = (name, text, options) => wrap(native.parseSync(name, text, options));`;
  return {
    name: "embed-parser",
    setup: (build) => void build.onLoad({ filter: /oxc-parser\/src-js\/index\.js$/ }, () => ({ contents })),
  };
}

const HOST_BINDING = `${process.platform}-${process.arch}${{ linux: "-gnu", win32: "-msvc" }[process.platform as string] ?? ""}`;

/** `binding` is the platform as oxc names it. */
export function plugins(binding = HOST_BINDING): Bun.BunPlugin[] {
  return [embedCorpus, embedParser(binding)];
}
