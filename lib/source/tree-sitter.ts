/** Python and Go, parsed by tree-sitter. The grammars are WebAssembly, so one build runs everywhere. */
import goGrammar from "tree-sitter-go/tree-sitter-go.wasm" with { type: "file" };
import pythonGrammar from "tree-sitter-python/tree-sitter-python.wasm" with { type: "file" };
import { Language, Parser } from "web-tree-sitter";
import runtime from "web-tree-sitter/web-tree-sitter.wasm" with { type: "file" };

const GRAMMARS = { go: goGrammar, python: pythonGrammar };

let started: Promise<void> | undefined;
const parsers = new Map<string, Promise<Parser>>();

/** A tree that it returns lives in WebAssembly's memory until it is deleted. */
export function parserFor(language: keyof typeof GRAMMARS): Promise<Parser> {
  return parsers.getOrInsertComputed(language, async () => {
    started ??= Parser.init({ locateFile: () => runtime });
    await started;
    return new Parser().setLanguage(await Language.load(await Bun.file(GRAMMARS[language]).bytes()));
  });
}
