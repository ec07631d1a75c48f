/** The instances of classes. A class has one for each of its first few calls, and further ones are merged. */
import { PYTHON } from "../../../facts/python.ts";
import { Steps } from "../../calls/steps.ts";
import { Cell, type Thing } from "../../flow/values.ts";
import { passing } from "./calls.ts";
import type { PythonMachine } from "./machine.ts";
import { type Arguments, Class, Instance, type Place, type PythonCall } from "./objects.ts";

/** Deep enough for no copy to be made. */
export const SHARED = 1 << 8;
const MAX_INSTANCES = 3;
/** For a class whose instances wrap functions, which must not be mixed up. */
const MAX_WRAPPERS = 400;

export class Instances {
  private readonly peers = new Map<Thing, Cell>();

  constructor(private readonly m: PythonMachine) {}

  of(type: Class, call: PythonCall): Instance {
    call.made ??= new Map();
    return call.made.getOrInsertComputed(type, () => {
      const wraps = ["__get__", "__call__"].some((name) => type.fields?.get(name)?.isWritten);
      if (type.instances.length >= (wraps ? MAX_WRAPPERS : MAX_INSTANCES)) return type.instances.at(-1) as Instance;
      const instance = new Instance(type);
      instance.origin = this.m.cells.only(type);
      type.instances.push(instance);
      this.stir(instance, instance.origin, call);
      return instance;
    }) as Instance;
  }

  /**
   * The interpreter hashes, compares, measures and writes objects in more places than have a model. So these methods
   * may always run on an object that exists, with any other object that has the same method.
   */
  stir(self: Instance | Class, types: Cell, place: Place): void {
    const { m } = this;
    const seen = new Set<Thing>();
    const offer = (name: string, found: Cell): void => {
      const run = (step: Place["step"]): void =>
        m.cells.each(found, (method) => {
          if (method.kind !== "thing") return;
          const others = this.peers.getOrInsertComputed(method, () => new Cell());
          if (PYTHON.comparingMethods.has(name)) m.cells.add(others, self);
          m.attributes.invokeFound(
            method,
            self,
            m.calls.within({ site: place.site, depth: SHARED, step }),
            passing(name === "__format__" ? m.anyText : others),
          );
        });
      if (name === "__del__") run(Steps.implicit);
      else
        m.graph.minorBlind(
          {
            code: "special-method",
            site: place.site,
            what: "makes an object whose special methods the interpreter may call",
          },
          () => run(Steps.blind),
        );
    };
    const visit = (each: Thing | undefined): void => {
      if (each instanceof Class)
        m.heap.watch(each, ({ name, cell }) => PYTHON.ambientMethods.has(name) && offer(name, cell));
    };
    m.cells.each(types, (type) => type instanceof Class && m.heap.lineage(type, visit, seen));
  }

  /** What the `__init__` of a dataclass does. */
  initialiseRecord(type: Class, call: PythonCall, given: Arguments): void {
    const { m } = this;
    const self = m.calls.argument(given, 0, undefined, call);
    const isFlat = type.bases.length === 0;
    const values = new Cell();
    m.heap.lineage(type, (each) => {
      if (!(each instanceof Class)) return;
      each.annotated.forEach((name, at) => {
        const value = m.cells.union(
          m.calls.argument(given, undefined, name, call),
          // A field that is passed over, or only taken by name, moves the later ones up.
          isFlat &&
            !type.fields?.has(name) &&
            each.annotated.slice(0, at).every((before) => !type.fields?.get(before)?.isWritten)
            ? m.calls.argument(given, at + 1, undefined, call)
            : m.calls.rest(given, 1, call),
        );
        m.cells.flow(value, values);
        m.attributes.write(self, name, value, call);
      });
    });
    m.cells.each(self, (each) => {
      if (each instanceof Instance) m.classes.send(each, "__post_init__", { positional: [], loose: values }, call);
    });
  }
}
