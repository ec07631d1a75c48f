import { expect, test } from "bun:test";
import { releaseOf } from "../../lib/native/go/build-info.ts";
import { parseName, withoutVendor } from "../../lib/native/go/names.ts";

test.each([
  ["net/http.(*Server).Serve", "net/http", "Server.Serve"],
  ["net/http.(*Server).Serve-fm", "net/http", "Server.Serve"],
  ["gopkg.in/yaml%2ev2.Unmarshal", "gopkg.in/yaml.v2", "Unmarshal"],
  ["slices.Sort[go.shape.[]example.com/a.T,go.shape.int]", "slices", "Sort"],
  ['a.(*List[go.shape.struct { X int "json:\\"]\\"" }]).Push', "a", "List.Push"],
  ["example.com/a.(*T).example.com/b.hidden", "example.com/a", "T.example.com/b.hidden"],
  ["go.structs.dev/a.F", "go.structs.dev/a", "F"],
  ["os.init.0", "os", "init"],
  ["type:.eq.net/http.Cookie", "", "type:.eq.net/http.Cookie"],
  ["crosscall2", "", "crosscall2"],
])("%s is a function of its package", (linked, importPath, symbol) => {
  expect(parseName(linked)).toEqual({ importPath, symbol });
});

test.each([
  ["main.main.Handler.func1.2", ["main", "Handler"]],
  ["a.(*T).Run.deferwrap1", ["T", "Run"]],
  ["a.F.Collect[go.shape.int]-range1", ["F", "Collect"]],
])("%s is split off from the functions that it names", (linked, enclosing) => {
  expect(parseName(linked).enclosing).toEqual(enclosing);
});

test("a vendored package is known by the path in its source", () => {
  const paths = ["vendor/golang.org/x/net/idna", "example.com/a/vendor/golang.org/x/net/idna", "golang.org/x/net/idna"];
  expect(new Set(paths.map(withoutVendor))).toEqual(new Set(["golang.org/x/net/idna"]));
  expect(withoutVendor("crypto/internal/fips140/v1.0.0/aes")).toBe("crypto/internal/fips140/aes");
});

test.each([
  ["go1.20", "1.20.0"],
  ["go1.22rc1", "1.22.0-rc.1"],
  ["go1.22.3 X:boringcrypto", "1.22.3"],
  ["devel go1.23-abcdef", undefined],
])("%s is the release %s", (toolchain, version) => {
  expect(releaseOf(toolchain)?.version).toBe(version);
});
