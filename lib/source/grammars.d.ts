/** Imported as files, these are paths that also work inside an executable. */
declare module "*/web-tree-sitter.wasm" {
  const path: string;
  export default path;
}
declare module "*/tree-sitter-go.wasm" {
  const path: string;
  export default path;
}
declare module "*/tree-sitter-python.wasm" {
  const path: string;
  export default path;
}
