import { expect, test } from "bun:test";
import { demangle } from "../../lib/native/names/demangle.ts";
import { parseQuery } from "../../lib/native/names/locate.ts";
import { nameMatcher, nearMatches } from "../../lib/native/names/matching.ts";

const PARSE = "_ZN3xml6Parser5parseEPKcm";

test("demangles, keeping a clone's suffix and whatever it cannot read", () => {
  expect([PARSE, `${PARSE}.cold`, "inflate", "_Zzz"].map(demangle)).toEqual([
    "xml::Parser::parse(char const*, unsigned long)",
    "xml::Parser::parse(char const*, unsigned long).cold",
    "inflate",
    "_Zzz",
  ]);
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
