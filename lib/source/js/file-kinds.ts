/** What a file is to JavaScript, by its name. */

export const SCRIPT_FILE = /\.[cm]?[jt]sx?$/;
/** The first line of a script that may have any name. */
export const RUN_BY_NODE = /^#!.*\b(?:node|bun|deno|tsx)\b/;
export const DECLARATIONS = /\.d\.[cm]?ts$/;
/** What a bundler imports, and is seldom code. */
export const ASSET =
  /\.(?:css|s[ac]ss|less|styl|svg|png|jpe?g|gif|webp|avif|ico|woff2?|ttf|eot|txt|md|ya?ml|toml|map|graphql)$/i;
/** Code that is not read, but that may import what is. */
export const COMPONENT = /\.(?:vue|svelte|astro|mdx|coffee)$/;
export const NATIVE = /\.(?:node|wasm)$/;
/** What is compiled before it runs. */
export const COMPILED = /\.(?:[cm]?tsx?|jsx)$/;

export const isSource = (path: string): boolean => SCRIPT_FILE.test(path) && !DECLARATIONS.test(path);
