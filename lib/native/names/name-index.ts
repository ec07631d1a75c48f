/** Finds the things whose names hold a word, without visiting the others. A name is matched in full only after that. */
import { floorIndex } from "../sorted.ts";

export class NameIndex<Item> {
  readonly names: string[] = [];
  private readonly items: Item[] = [];
  private readonly text: string;
  private readonly starts: Float64Array;

  constructor(items: readonly Item[], namesOf: (item: Item) => string[]) {
    for (const item of items) {
      for (const name of namesOf(item)) {
        if (name === "") continue;
        this.names.push(name);
        this.items.push(item);
      }
    }
    this.text = this.names.join("\0");
    this.starts = new Float64Array(this.names.length + 1);
    this.names.forEach((name, index) => {
      this.starts[index + 1] = this.starts[index]! + name.length + 1;
    });
  }

  *holding(word: string): Generator<{ name: string; item: Item }> {
    for (let index = 0; index < this.names.length; index++) {
      const at = this.text.indexOf(word, this.starts[index]);
      if (at < 0) return;
      index = floorIndex(this.starts, at);
      yield { name: this.names[index]!, item: this.items[index]! };
    }
  }
}
