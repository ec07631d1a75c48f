import { expect, test } from "bun:test";
import fc from "fast-check";
import { AddressIndex } from "../../lib/native/sorted.ts";

test("an index finds the last address at or below any other", () => {
  const address = fc.oneof(fc.nat(64), fc.nat(2 ** 20), fc.maxSafeNat());
  fc.assert(
    fc.property(fc.array(address), address, (unsorted, other) => {
      const addresses = new Float64Array(unsorted).sort();
      const index = new AddressIndex(addresses);
      for (const key of [other, -1, ...unsorted.flatMap((each) => [each - 1, each, each + 1])])
        expect(index.floor(key)).toBe(addresses.findLastIndex((each) => each <= key));
    }),
    { seed: 1 },
  );
});
