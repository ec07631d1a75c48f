/** A loaded object with all that names its code: its own symbols, and those and the rest of its debug information. */
import { type Catalogue, catalogueOf } from "../dwarf/catalogue.ts";
import { type Attempt, Debug } from "../dwarf/debug-info.ts";
import type { Definition } from "../dwarf/definitions.ts";
import type { Root } from "../loader/root.ts";
import type { Image } from "../references/image.ts";
import { FunctionNames, functionNames } from "./functions.ts";
import { type Match, type Matcher, search } from "./matching.ts";

/** After this many searches of the raw bytes, reading every unit is the cheaper way. */
const MAX_PROBES = 100;

export class Described {
  readonly debug: Debug;
  private known: FunctionNames | undefined;
  private probes = 0;

  constructor(
    readonly image: Image,
    root: Root,
  ) {
    this.debug = Debug.of(root, image.loaded);
  }

  get names(): FunctionNames {
    const { image } = this;
    const { tables } = image.loaded.layout;
    this.known ??=
      this.debug.attempt((info) => {
        const moved = tables.length > 1 ? undefined : info.symbols();
        return moved && new FunctionNames(image, [...tables, moved]);
      }).value ?? functionNames(image);
    return this.known;
  }

  /** A range's best name. The object's own comes first, so that a debug file renames nothing. */
  nameOf(range: number): string {
    const own = functionNames(this.image);
    return (own.isNamed(range) ? own : this.names).namesOf(range)[0];
  }

  /** The functions of that name which its debug information defines. */
  definitions(matches: Matcher): Match<Definition>[] {
    const { value } = this.debug.attempt((info) =>
      this.probes++ < MAX_PROBES && !info.mentions(matches.clue) ? [] : search(catalogueOf(info).names, matches),
    );
    return value ?? [];
  }

  consult<Value>(use: (catalogue: Catalogue) => Value): Attempt<Value> {
    return this.debug.attempt((info) => use(catalogueOf(info)));
  }
}

const cache = new WeakMap<Image, Described>();

export function described(image: Image, root: Root): Described {
  return cache.getOrInsertComputed(image, () => new Described(image, root));
}
