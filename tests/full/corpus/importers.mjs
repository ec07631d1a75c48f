/** Preloaded into a sample: prints each module that Node resolves, for `import` and `require` alike, with its importer. */
import { registerHooks } from "node:module";

registerHooks({
  resolve(specifier, context, next) {
    const resolved = next(specifier, context);
    console.log("imported", resolved.url, "by", context.parentURL);
    return resolved;
  },
});
