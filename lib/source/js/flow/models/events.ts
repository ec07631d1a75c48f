/** Models of promises and event emitters. A rejection escapes as an exception does, and events are not told apart. */
import { fixedText } from "../../../flow/keys.ts";
import { Cell } from "../../../flow/values.ts";
import { after, allOf, INTERNAL, KEY, SENT, VALUE } from "../things.ts";
import type { Models, Use } from "./model.ts";

/** The object that keeps an emitter's listeners. Whatever inherits from it may share them. */
const OWNER = `${INTERNAL}owner`;

const awaited = (use: Use, cell: Cell | undefined): Cell | undefined => use.runtime.conversions.awaited(cell, use.site);

const promise = (use: Use, ...values: (Cell | undefined)[]): Cell =>
  use.make("Promise", VALUE, ...values.map((value) => awaited(use, value)));

function settled(use: Use): Cell | undefined {
  use.inherited();
  return awaited(use, use.iterate(use.at(0)));
}

export const EVENT_MODELS = {
  promise(use) {
    const { conversions, cells } = use.runtime;
    const [target, resolved] = [use.constructed("Promise"), new Cell()];
    use.put(target, VALUE, awaited(use, resolved));
    use.callBack(use.at(0), [conversions.resolver(resolved), cells.unknown]);
    return use.invocation.mode === "super" ? undefined : target;
  },
  resolve(use) {
    use.inherited();
    return promise(use, use.at(0));
  },
  all: (use) => promise(use, use.array(settled(use))),
  race: (use) => promise(use, settled(use)),
  "all-settled"(use) {
    const { unknown } = use.runtime.cells;
    return promise(use, use.array(use.object({ value: settled(use), status: unknown, reason: unknown })));
  },
  // biome-ignore lint/suspicious/noThenProperty: a table of models, which nothing awaits
  then(use) {
    const value = use.get(use.receiver, VALUE);
    const handled = [use.callBack(use.at(0), [value]), use.callBack(use.at(1), [use.runtime.cells.unknown])];
    // Without a handler, the value passes through.
    return promise(use, ...handled, use.isFunction(0) ? undefined : value);
  },
  catch: (use) => promise(use, use.get(use.receiver, VALUE), use.callBack(use.at(0), [use.runtime.cells.unknown])),
  finally(use) {
    awaited(use, use.callBack(use.at(0), []));
    return use.receiver;
  },

  emitter(use) {
    const { cells, heap, platform } = use.runtime;
    const isNew = use.invocation.mode === "new";
    const made = isNew ? cells.only(heap.create(platform.cell("node:events.prototype"))) : undefined;
    cells.each(made ?? use.receiver, (each) => {
      if (each.kind === "thing" && each.native === undefined) heap.store(each, OWNER, cells.only(each));
    });
    return made;
  },
  listen(use) {
    const { calls, cells } = use.runtime;
    use.put(use.receiver, KEY, use.at(1));
    // Those who listen for `newListener` or `removeListener` are given the others.
    if (/^(?:new|remove)Listener$/.test(fixedText(use.at(0)) ?? "")) use.escape(use.receiver);
    calls.nested(use.invocation, use.at(1), use.receiver, {
      positional: [],
      rest: cells.union(use.get(use.receiver, SENT), cells.unknown),
    });
    return use.receiver;
  },
  emit(use) {
    const given = allOf(after(use.invocation, 1));
    for (const emitters of [use.receiver, use.get(use.receiver, OWNER)]) use.put(emitters, SENT, ...given);
    // An error that nobody listens for is thrown.
    if ((fixedText(use.at(0)) ?? "error") === "error") use.escape(...given);
  },
} satisfies Models;
