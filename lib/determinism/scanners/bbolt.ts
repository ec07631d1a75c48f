/** Writes a bbolt file, format 2, for reading only: its pages are as long as they need to be, and none is free. */

export type Bucket = Map<string, Bucket | string>;

const PAGE_BYTES = 4096;
const HEADER_BYTES = 16;
const ELEMENT_BYTES = 16;
/** A page counts its elements in 16 bits. */
const PAGE_ELEMENTS = 1024;
const Flags = { branch: 1, leaf: 2, meta: 4, freelist: 16 };
/** After the two meta pages and the free list. */
const FIRST_PAGE = 3;

function header(flags: number, count: number): Buffer {
  const bytes = Buffer.alloc(HEADER_BYTES);
  bytes.writeUInt16LE(flags, 8);
  bytes.writeUInt16LE(count, 10);
  return bytes;
}

/** Elements of four words each, and then their keys and values. `words` gets the distance from an element to its key. */
function page(flags: number, elements: readonly { data: Buffer[]; words(offset: number): number[] }[]): Buffer {
  const table = new Uint32Array(4 * elements.length);
  let end = ELEMENT_BYTES * elements.length;
  for (const [at, { data, words }] of elements.entries()) {
    table.set(words(end - ELEMENT_BYTES * at), 4 * at);
    for (const bytes of data) end += bytes.length;
  }
  return Buffer.concat([
    header(flags, elements.length),
    Buffer.from(table.buffer),
    ...elements.flatMap(({ data }) => data),
  ]);
}

function fnv1a64(bytes: Uint8Array): bigint {
  return bytes.reduce((hash, byte) => BigInt.asUintN(64, (hash ^ BigInt(byte)) * 0x100000001b3n), 0xcbf29ce484222325n);
}

const words64 = (...numbers: (number | bigint)[]): Buffer => Buffer.from(BigUint64Array.from(numbers, BigInt).buffer);

function placed(content: Buffer, id: number): Buffer {
  const bytes = Buffer.concat([content], Math.ceil(content.length / PAGE_BYTES) * PAGE_BYTES);
  bytes.writeBigUInt64LE(BigInt(id), 0);
  bytes.writeUInt32LE(bytes.length / PAGE_BYTES - 1, 12);
  return bytes;
}

export function writeBolt(root: Bucket): Uint8Array {
  const pages: Buffer[] = [];
  let next = FIRST_PAGE;
  function store(content: Buffer): number {
    const bytes = placed(content, next);
    pages.push(bytes);
    next += bytes.length / PAGE_BYTES;
    return next - bytes.length / PAGE_BYTES;
  }

  /** One leaf, or a branch over several. */
  function topPage(bucket: Bucket): Buffer {
    const entries = [...bucket]
      .map(([name, value]) => ({ key: Buffer.from(name), value }))
      .sort((a, b) => Buffer.compare(a.key, b.key));
    const leaves = [];
    for (let at = 0; at === 0 || at < entries.length; at += PAGE_ELEMENTS) {
      const elements = entries.slice(at, at + PAGE_ELEMENTS).map(({ key, value }) => {
        const bytes = typeof value === "string" ? Buffer.from(value) : reference(value);
        return {
          data: [key, bytes],
          words: (offset: number) => [Number(typeof value !== "string"), offset, key.length, bytes.length],
        };
      });
      leaves.push({ key: entries[at]?.key ?? Buffer.alloc(0), content: page(Flags.leaf, elements) });
    }
    if (leaves.length === 1) return (leaves[0] as (typeof leaves)[0]).content;
    return page(
      Flags.branch,
      leaves.map(({ key, content }) => {
        const id = store(content);
        return { data: [key], words: (offset: number) => [offset, key.length, id, 0] };
      }),
    );
  }

  /** A small bucket of plain values lies inline, in its parent. */
  function reference(bucket: Bucket): Buffer {
    const content = topPage(bucket);
    const isInline =
      content.length < PAGE_BYTES &&
      bucket.size <= PAGE_ELEMENTS &&
      bucket.values().every((value) => typeof value === "string");
    return isInline ? Buffer.concat([words64(0, 0), content]) : words64(store(content), 0);
  }

  const rootPage = store(topPage(root));
  const metas = [0, 1].map((id) => {
    const meta = Buffer.concat([
      Buffer.from(Uint32Array.of(0xed0cdaed, 2, PAGE_BYTES, 0).buffer),
      words64(rootPage, 0, 2, next, id),
    ]);
    return placed(Buffer.concat([header(Flags.meta, 0), meta, words64(fnv1a64(meta))]), id);
  });
  return Buffer.concat([...metas, placed(header(Flags.freelist, 0), 2), ...pages]);
}
