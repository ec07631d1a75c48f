/** A class file's constant pool (JVMS 4.4). Only the offsets are found at first; an entry is decoded when asked for. */
import { Damage } from "../../damage.ts";

export const Tag = { text: 1, class: 7, string: 8, nameAndType: 12, handle: 15, dynamic: 17, callSite: 18 } as const;
/** The size of an entry after its tag, by tag. */
const SIZES = [0, 2, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2];

export interface Reference {
  owner: string;
  name: string;
  descriptor: string;
}

export interface Handle extends Reference {
  /** JVMS 5.4.3.5: 1 to 4 are for fields, and 5 to 9 for methods. */
  kind: number;
}

export class ConstantPool {
  /** Where the pool ends. */
  readonly end: number;
  private references: Reference[] | undefined;
  private readonly offsets: Uint32Array;
  private readonly texts: (string | undefined)[];

  constructor(readonly bytes: Buffer) {
    const count = this.u2(8);
    this.offsets = new Uint32Array(count);
    this.texts = new Array(count);
    let at = 10;
    for (let index = 1; index < count; index++) {
      const tag = bytes[at] ?? 0;
      const size = SIZES[tag];
      if (!size) throw new Damage(at >= bytes.length ? "it is cut short" : `constant ${index} has the tag ${tag}`);
      this.offsets[index] = at;
      at += 1 + size + (tag === Tag.text ? this.u2(at + 1) : 0);
      if (size === 8) index++;
    }
    this.end = at;
  }

  u1(at: number): number {
    const byte = this.bytes[at];
    if (byte === undefined) throw new Damage("it is cut short");
    return byte;
  }

  u2(at: number): number {
    return (this.u1(at) << 8) | this.u1(at + 1);
  }

  u4(at: number): number {
    return this.u2(at) * 0x10000 + this.u2(at + 2);
  }

  tag(index: number): number {
    const at = this.offsets[index];
    if (!at) throw new Damage(`there is no constant ${index}`);
    return this.u1(at);
  }

  text(index: number): string {
    const known = this.texts[index];
    if (known !== undefined) return known;
    const at = this.body(index, Tag.text) + 2;
    const text = intern(this.bytes, at, at + this.u2(at - 2));
    this.texts[index] = text;
    return text;
  }

  className(index: number): string {
    return this.text(this.u2(this.body(index, Tag.class)));
  }

  string(index: number): string {
    return this.text(this.u2(this.body(index, Tag.string)));
  }

  reference(index: number): Reference {
    this.references ??= new Array<Reference>(this.offsets.length);
    this.references[index] ??= this.decode(index);
    return this.references[index];
  }

  private decode(index: number): Reference {
    const at = this.body(index, 9, 11);
    const pair = this.body(this.u2(at + 2), Tag.nameAndType);
    const owner = this.className(this.u2(at));
    return { owner, name: this.text(this.u2(pair)), descriptor: this.text(this.u2(pair + 2)) };
  }

  handle(index: number): Handle {
    const at = this.body(index, Tag.handle);
    return { kind: this.u1(at), ...this.reference(this.u2(at + 1)) };
  }

  /** A dynamic constant or call site. */
  dynamic(index: number): { bootstrap: number; name: string; descriptor: string } {
    const at = this.body(index, Tag.dynamic, Tag.callSite);
    const pair = this.body(this.u2(at + 2), Tag.nameAndType);
    return { bootstrap: this.u2(at), name: this.text(this.u2(pair)), descriptor: this.text(this.u2(pair + 2)) };
  }

  private body(index: number, first: number, last = first): number {
    const tag = this.tag(index);
    if (tag < first || tag > last) throw new Damage(`constant ${index} is of the wrong kind`);
    return (this.offsets[index] as number) + 1;
  }
}

/** The texts that were last decoded, by a hash of their bytes. Names and descriptors recur in class after class. */
const recent = new Array<string>(1 << 18).fill("");

function intern(bytes: Buffer, start: number, end: number): string {
  let hash = 0;
  let high = 0;
  for (let at = start; at < end; at++) {
    const byte = bytes[at] as number;
    hash = Math.imul(hash ^ byte, 0x01000193);
    high |= byte;
  }
  if (high >= 0x80) return modifiedUtf8(bytes.subarray(start, end));
  const slot = (hash ^ (hash >>> 15)) & (recent.length - 1);
  const known = recent[slot] as string;
  let same = known.length === end - start;
  for (let at = start; same && at < end; at++) same = known.charCodeAt(at - start) === bytes[at];
  if (!same) recent[slot] = bytes.toString("latin1", start, end);
  return recent[slot] as string;
}

/** JVMS 4.4.7: zero takes two bytes, and each half of a surrogate pair three. */
function modifiedUtf8(bytes: Buffer): string {
  let text = "";
  for (let at = 0; at < bytes.length; ) {
    const first = bytes[at++] as number;
    let unit = first < 0x80 ? first : first & (first < 0xe0 ? 0x1f : 0x0f);
    for (let more = first < 0x80 ? 0 : first < 0xe0 ? 1 : 2; more > 0; more--)
      unit = (unit << 6) | ((bytes[at++] ?? 0) & 0x3f);
    text += String.fromCharCode(unit);
  }
  return text;
}
