import { expect, test } from "bun:test";
import { demangle } from "../../lib/native/names/demangle.ts";
import { parseQuery } from "../../lib/native/names/locate.ts";
import { nameMatcher, nearMatches } from "../../lib/native/names/matching.ts";

const PARSE = "_ZN3xml6Parser5parseEPKcm";
const GROW = "_ZN8smallvec5inner17SmallVec$LT$A$GT$4grow17hf3fe89c7d55826c9E";
const GROW_V0 = "_RNvMNtCshmHSgW3rvcD_8smallvec5innerINtB2_8SmallVecAhj4_E4growB4_";
const DROP =
  "_ZN76_$LT$smallvec..inner..SmallVec$LT$A$GT$$u20$as$u20$core..ops..drop..Drop$GT$4drop17hac6ef4166ff32e6aE";

test("demangles, keeping a clone's suffix and whatever it cannot read", () => {
  expect([PARSE, `${PARSE}.cold`, "inflate", "_Zzz"].map(demangle)).toEqual([
    "xml::Parser::parse(char const*, unsigned long)",
    "xml::Parser::parse(char const*, unsigned long).cold",
    "inflate",
    "_Zzz",
  ]);
});

test("a symbol that exhausts the demangler's stack or memory is given back, and harms no other", () => {
  const doublings = Array.from({ length: 34 }, (_, at) => `S${at.toString(36).toUpperCase()}_`).map(
    (last) => `S_I${last}${last}E`,
  );
  for (const symbol of [`?f@@YAX${"PEA".repeat(100_000)}H@Z`, `_Z1f1aIiE${doublings.join("")}`])
    expect([demangle(symbol) === symbol, demangle("_Z1fi")]).toEqual([true, "f(int)"]);
});

test.each([
  ["inflate", "inflate"],
  ["inflate()", "inflate"],
  ["inflate(z_streamp, int)", "inflate"],
  ["inflate", "inflate.part.0"],
  ["inflate", "inflate.constprop.0.isra.0"],
  ["inflate.cold", "inflate.cold"],
  [PARSE, `${PARSE}.cold`],
  ["xml::Parser::parse", PARSE],
  ["Parser::parse", PARSE],
  ["parse", PARSE],
  ["xml::Parser::parse(const char *, unsigned long)", PARSE],
  ["Box::get", "_ZNK3BoxIiE3getEv"],
  ["Box<int>::get", "_ZNK3BoxIiE3getEv"],
  ["largest", "_Z7largestIiET_S0_S0_"],
  ["Box::~Box", "_ZN3BoxD1Ev"],
  ["Box::operator()", "_ZN3BoxclEi"],
  ["Box::operator<<", "_ZN3BoxlsEi"],
  ["operator new", "_Znwm"],
  ["hidden", "_ZN12_GLOBAL__N_16hiddenEv"],
  ["title", "_Z5titleB5cxx11v"],
  ["demo::parse", "_ZN4demo5parse17h0123456789abcdefE"],
  ["smallvec::inner::SmallVec::grow", GROW],
  ["smallvec::inner::SmallVec::grow", `${GROW}.llvm.123`],
  ["smallvec::inner::SmallVec::grow", GROW_V0],
  ["smallvec::inner::SmallVec::grow", "_RNCNvMNtCshmHSgW3rvcD_8smallvec5innerINtB4_8SmallVecTmhEE4grow0B6_"],
  ["smallvec::SmallVec::grow", GROW],
  ["SmallVec<A>::grow", GROW_V0],
  ["<smallvec::inner::SmallVec<[u8; 4]>>::grow", GROW_V0],
  ["smallvec::inner::SmallVec::drop", DROP],
  ["<smallvec::inner::SmallVec<A> as Drop>::drop", DROP],
  ["core::ops::drop::Drop::drop", DROP],
  [
    "smallvec::inner::SmallVec::far",
    "_ZN8smallvec5other52_$LT$impl$u20$smallvec..inner..SmallVec$LT$A$GT$$GT$3far17h8c0927cede64fc40E",
  ],
  ["smallvec::inner::SmallVec::far", "_RINvMNtCshmHSgW3rvcD_8smallvec5otherINtNtB5_5inner8SmallVecAhj4_E3farFhEhEB5_"],
])("%s means %s", (typed, symbol) => {
  expect(nameMatcher(typed)(symbol)).toBeDefined();
});

test.each([
  ["inflate", "inflateEnd"],
  ["inflate.cold", "inflate"],
  ["Parser", PARSE],
  ["json::Parser::parse", PARSE],
  ["xml::Parser::parse(int)", PARSE],
  ["Box<long>::get", "_ZNK3BoxIiE3getEv"],
  ["Box::Box", "_ZN3BoxD1Ev"],
  ["arrayvec::SmallVec::grow", GROW],
  ["smallvec::IntoIter::grow", GROW_V0],
  ["smallvec::grow", GROW_V0],
  ["smallvec::inner::SmallVec", GROW_V0],
])("%s does not mean %s", (typed, symbol) => {
  expect(nameMatcher(typed)(symbol)).toBeUndefined();
});

test("near matches cover slips, letter case and parts of a name", () => {
  const symbols = ["inflateGetHeader", "deflateSetHeader", "crc32", PARSE];
  expect(nearMatches("inflateGetHeadr", symbols)).toEqual(["inflateGetHeader"]);
  expect(nearMatches("CRC32", symbols)).toEqual(["crc32"]);
  expect(nearMatches("GetHeader", symbols)).toEqual(["inflateGetHeader"]);
  expect(nearMatches("Parser::prase", symbols)).toEqual([demangle(PARSE)]);
  expect(nearMatches("unrelated", symbols)).toEqual([]);
});

test.each([
  ["libz.so.1:inflate", "libz.so.1", "inflate"],
  [" libz.so.1: 0x10 ", "libz.so.1", "0x10"],
  ["xml::Parser::parse", undefined, "xml::Parser::parse"],
  ["libxml.so:xml::parse", "libxml.so", "xml::parse"],
  ["title[abi:cxx11]()", undefined, "title[abi:cxx11]()"],
])("reads the sink %p", (text, object, what) => {
  expect(parseQuery(text)).toEqual({ object, what });
});
