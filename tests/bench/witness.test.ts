import { describe, expect, test } from "bun:test";
import { functionName } from "../../lib/bench/signature.ts";
import { checkWitness, type Landmarks, namePath } from "../../lib/bench/witness.ts";
import type { Hop } from "../../lib/trace/trace.ts";
import { hop } from "./fixtures.ts";

const expectedPaths = [
  ["main", "parse", "save", "sink"],
  ["main", "load", "sink"],
];

function check(hops: Hop[], landmarks: Landmarks = { places: [], complete: false }): string {
  return checkWitness({ expected: "reachable", expectedPaths, ...namePath(hops, landmarks) });
}

/** `*f` is reached indirectly, and `[d]` is data. */
function path(text: string): Hop[] {
  return text.split(" ").map((name) => {
    if (name.startsWith("[")) return hop(name, { data: true });
    return name.startsWith("*") ? hop(name.slice(1), { target: "incomplete" }) : hop(name);
  });
}

test.each([
  ["_start main parse save sink", "real"],
  ["_start main load sink(char*)", "real"],
  ["_start main sink", "wrong"],
  ["_start main parse sink", "wrong"],
  ["_start main other load sink", "wrong"],
  ["_start main load", "wrong"],
  ["load sink", "wrong"],
  ["_start main install *save sink", "real"],
  ["_start main [table] save sink", "real"],
  ["_start main *other *save sink", "real"],
  ["_start main *parse sink", "wrong"],
  ["_start main *other save sink", "wrong"],
  ["_start main *other", "wrong"],
  ["_start *main load sink", "real"],
])("%s is %s", (text, verdict) => {
  expect(check(path(text))).toBe(verdict);
});

test("no path is no witness, and a label without paths confirms none", () => {
  expect(check([])).toBe("wrong");
  expect(checkWitness({ expected: "reachable", pathFound: ["main", "sink"], expectedPaths: null })).toBe("unchecked");
});

describe("a stripped witness", () => {
  const at = (address: string, object = "program"): Hop => hop(`sub_${address.slice(2)}`, { address, object });
  const sink = { name: "sink", object: "program", address: "0x30" };
  const placed = { places: [{ name: "load", object: "program", address: "0x20" }, sink], complete: true };

  test("is compared by object and address", () => {
    expect(check([hop("main"), at("0x20"), at("0x30", "/sample/program")], placed)).toBe("real");
    expect(check([hop("main"), at("0x28"), at("0x30")], placed)).toBe("wrong");
    expect(check([hop("main"), at("0x20", "lib.so"), at("0x30")], placed)).toBe("wrong");
  });

  test("is compared by shape where the manifest places only its ends", () => {
    const ends = { places: [sink], complete: false };
    expect(check([hop("main"), at("0x28"), at("0x30")], ends)).toBe("unchecked");
    expect(check([hop("_start"), hop("main"), at("0x30")], ends)).toBe("wrong");
  });
});

test.each([
  ["f", "f"],
  ["f(char*)", "f"],
  ["static const char *f (int, void (*)(int))", "f"],
  ["ns::Box<int, char>::get(int) const &", "ns::Box<int, char>::get"],
  ["(anonymous namespace)::f()", "(anonymous namespace)::f"],
  ["Box::operator()(int)", "Box::operator()"],
  ["Box::operator()", "Box::operator()"],
  ["bool Box::operator<(Box const&)", "Box::operator<"],
  ["operator new(unsigned long)", "operator new"],
])("the function of %s is %s", (signature, name) => {
  expect(functionName(signature)).toBe(name);
});
