/**
 * Models of the functions that load whatever some data names: references, entry points, logging settings and pickles.
 */
import { ANY_TEXT, fits, type Spelling } from "../../flow/keys.ts";
import { Cell } from "../../flow/values.ts";
import type { Model, Use } from "./builtins.ts";
import { passing } from "./calls.ts";
import { ENTRY_POINTS } from "./imports.ts";
import { Container, isText } from "./objects.ts";

const CONFIGURED = "imports what its configuration names";
const EXTERNAL = "ext://";

/** Hands over the modules in which references such as `package.module:name` start. */
function resolve({ m, call }: Use, names: Cell | undefined): void {
  m.keys.spell(names, (name) => {
    if (typeof name === "string" && /^__main__\b/.test(name)) m.escape(m.imports.import("__main__", call).last, call);
    if (typeof name === "string") return m.loader.expose(m.loader.named(name), call.site);
    if (name.shape !== undefined) return;
    const prefix = name.prefix.replace(/[.:][^.]*$/, "");
    m.escape(m.loader.computed({ prefix, suffix: "" }, names, call).members, call);
  });
}

/**
 * Of a group that is not known at all, the user or the fact pack may have declared that some loaded module names it.
 */
function loadEntryPoints({ m, call }: Use, group: Spelling): void {
  const { site } = call;
  m.graph.blind(m.spot("entry-points", site, "looks up entry points of installed distributions"), () => {
    const isVague = typeof group !== "string" && !group.prefix && !group.suffix;
    const limit = isVague ? m.libraries.limitAt(site, "loadsEntryPoints") : undefined;
    if (isVague && (limit || m.loader.isTrusted(call))) {
      if (!limit) m.loader.trusted.add(m.loader.homeOf(site).name);
      return m.libraries.eachNamedEntryPoint((each) => m.loader.expose([each], site));
    }
    for (const each of m.sources.distributions().flatMap(({ entryPoints }) => entryPoints))
      if (typeof group === "string" ? each.group === group : fits(group, each.group))
        m.loader.expose(m.loader.named(each.module), site);
  });
}

/**
 * The settings hold sections, and those hold the handlers, formatters and filters, each of which may name its maker.
 */
function configureLogging(use: Use): void {
  const { m, call, argument } = use;
  const unknown = (): void => m.loader.exposeNamedByData(call, CONFIGURED);
  const dictionaries = (cell: Cell | undefined): Cell => {
    const found = new Cell();
    m.cells.each(cell, (value) => {
      if (value instanceof Container) m.cells.add(found, value);
      else if (!isText(value)) unknown();
    });
    return found;
  };
  const settings = dictionaries(argument(0, "config"));
  const sections = ["handlers", "formatters", "filters"].map((name) => m.containers.entry(settings, name, call));
  const parts = dictionaries(m.containers.values(dictionaries(m.cells.union(...sections)), call));
  for (const key of ["class", "()"])
    m.cells.each(m.containers.entry(parts, key, call), (maker) => {
      if (isText(maker)) resolve(use, m.cells.only(maker));
      else if (maker.kind !== "thing" || maker === m.natives.input) unknown();
    });
  m.keys.spell(m.containers.values(parts, call), (text) => {
    if (typeof text === "string" && text.startsWith(EXTERNAL)) resolve(use, m.cells.text(text.slice(EXTERNAL.length)));
    else if (typeof text !== "string" && text.prefix.startsWith(EXTERNAL)) unknown();
  });
  // The dictionaries are only read. If they escaped, they would seem to hold anything.
  m.calls.unseen(call, passing());
  const loggers = m.containers.values(m.containers.entry(settings, "loggers", call), call);
  for (const each of [parts, loggers, m.containers.entry(settings, "root", call)])
    m.escape(m.containers.values(each, call), call);
}

/** The standard library is handed the arguments, and then the model applies. */
const unseenThen =
  (model: Model): Model =>
  (use) => {
    use.m.calls.unseen(use.call, use.given);
    model(use);
  };

export const PLUGIN_MODELS: Record<string, Model> = {
  resolve: unseenThen((use) => resolve(use, use.argument(0, "name"))),
  entryPoint: unseenThen((use) => resolve(use, use.argument(1, "value"))),
  resolveEach: unseenThen((use) => resolve(use, use.m.containers.iterate(use.argument(0, "parser_list"), use.call))),
  configure: unseenThen(({ m, call }) => m.loader.exposeNamedByData(call, CONFIGURED)),
  configureLogging,
  unpickle: unseenThen(({ m, call }) => {
    const what = "unpickles data, which names classes and functions";
    if (m.loader.isTrusted(call)) return void m.assumed.add("pickles");
    m.loader.unlessLimited(m.libraries.limitAt(call.site, "unpickles"), () => m.loader.exposeNamedByData(call, what));
  }),
  entryPoints: unseenThen((use) => {
    const group = use.given.named?.get("group");
    if (group) use.m.keys.spell(group, (each) => loadEntryPoints(use, each));
    else loadEntryPoints(use, ANY_TEXT);
  }),
  /** Most callers want only a version. */
  distributions: unseenThen((use) => use.m.imports.whenImported(ENTRY_POINTS, () => loadEntryPoints(use, ANY_TEXT))),
};
