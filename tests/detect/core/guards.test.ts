import { expect, test } from "bun:test";
import { expectJudgments, express, flask } from "./support.ts";

const RUN = 'exec("ls " + x);';
const js = (bodies, top) => expectJudgments("command-injection", express(bodies, top));
const python = (bodies, top) => expectJudgments("command-injection", flask(bodies, top));
const after = (outcome, guards) => guards.map((guard) => `${guard}\n${RUN} // expect: ${outcome}`);

const HELPERS = `
const NAMES = ["a", "b"], SET = new Set(["a"]), TABLE = { a: "x" }, WORD = /^\\w+$/;
function isWord(text) { return typeof text === "string" && WORD.test(text); }
function assertWord(text) { if (!isWord(text)) throw new Error("no"); }
function isBad(text) { if (!WORD.test(text)) return true; return false; }
function always(text) { WORD.test(text); return true; }
function sometimes(text, lax) { if (lax) return true; return WORD.test(text); }
async function assertLater(text) { if (!WORD.test(text)) throw new Error("no"); }
const GROWING = []; app.post("/add", (req) => GROWING.push(req.body.name));
`;

test("a sound guard that dominates the operation discharges it", () =>
  js(
    [
      ...after("discharged", [
        "if (!/^[a-z0-9]+$/.test(x)) return;",
        'if (!x.match(/^(?:a|b\\d{1,3})$/)) throw new Error("no");',
        "if (/[^\\w]/.test(x)) process.exit(1);",
        "if (!NAMES.includes(x)) return;",
        "if (NAMES.indexOf(x) === -1) return;",
        "if (!SET.has(x)) return;",
        "if (!(x in TABLE)) return;",
        'if (x !== "a" && x !== "b") return;',
        'if (typeof x !== "number") return;',
        "if (!isWord(x)) return;",
        "if (isBad(x)) return;",
        "assertWord(x);",
        "const ok = WORD.test(x); if (!ok) return;",
        "let ok = false; if (WORD.test(x)) ok = true; if (!ok) return;",
        "if (x && !WORD.test(x)) return;",
        'if (!WORD.test(x)) x = "a";',
        'switch (x) { case "a": break; default: return; }',
        "x = parseInt(x, 10);",
        'x = x.replace(/[^\\w]/g, "");',
        "x = TABLE[x];",
        "try { assertWord(x); } catch { return; }",
      ]),
      `if (WORD.test(x)) ${RUN} // expect: discharged`,
      `WORD.test(x) && ${RUN} // expect: discharged`,
      `if (!WORD.test(x)) return;\nsetTimeout(() => { ${RUN} }); // expect: discharged`,
      'if (!WORD.test(req.query.y)) return;\nexec("ls " + req.query.y); // expect: discharged',
    ],
    HELPERS,
  ));

test("a guard that looks right and lets a probe through leaves a claim", () =>
  js(
    [
      ...after("unguarded", [
        "if (!/^[a-z]+/.test(x)) return;",
        "WORD.test(x);",
        'if (!WORD.test(x)) console.log("bad");',
        'if (!WORD.test(x)) res.status(400).send("bad");',
        "if (WORD.test(x)) return;",
        "if (!WORD.test(req.query.y)) return;",
        "if (!/[a-z]+/.test(x)) return;",
        "if (!/^.+$/.test(x)) return;",
        "if (!/^[A-z]+$/.test(x)) return;",
        'if (x.includes(";")) return;',
        "if (req.query.strict && !WORD.test(x)) return;",
        "if (!WORD.test(x)) return; x = req.query.y;",
        "try { assertWord(x); } catch {}",
        "if (!always(x)) return;",
        "if (!sometimes(x, req.query.lax)) return;",
        "isWord(x);",
        'if (typeof x !== "string" || x.length > 20) return;',
        "if (NAMES.includes(x)) return;",
        'x = x.replace(";", "");',
        "x = x.trim().toLowerCase();",
      ]),
      `${RUN} // expect: unguarded\nif (!WORD.test(x)) return;`,
      'if (!WORD.test(x)) return;\nexec("ls " + x + req.query.y); // expect: unguarded',
    ],
    HELPERS,
  ));

test("a check that is not shown to be sound or unsound leaves the operation undecided", () =>
  js(
    after("indeterminate", [
      "if (!/^[a-z]+$/m.test(x)) return;",
      "if (!/^a|b$/.test(x)) return;",
      "if (/[;$`]/.test(x)) return;",
      'if (!require("checker").accepts(x)) return;',
      "if (!GROWING.includes(x)) return;",
      "if (!WORD.test(x.slice(0, 3))) return;",
      "if (!WORD.test(x)) return; x = decodeURIComponent(x);",
      "assertLater(x);",
      'x = require("cleaner").clean(x);',
      'for (const bad of [";", "$"]) if (x.includes(bad)) return;',
      'if (["$", ";"].some((bad) => x.includes(bad))) return;',
    ]),
    HELPERS,
  ));

test("Python's guards", () =>
  python(
    [
      'if not re.fullmatch(r"[a-z]+", x):\n    abort(400)\nos.system("ls " + x) # expect: discharged',
      'if not WORD.match(x):\n    return "no"\nos.system("ls " + x) # expect: discharged',
      'if x not in ("a", "b"):\n    raise ValueError()\nos.system(f"ls {x}") # expect: discharged',
      'if x.isdigit():\n    os.system("ls %s" % x) # expect: discharged',
      'check(x)\nos.system("ls {}".format(x)) # expect: discharged',
      'os.system("ls " + str(int(x))) # expect: discharged',
      'if not re.match(r"[a-z]+", x):\n    abort(400)\nos.system("ls " + x) # expect: indeterminate',
      'if not re.match(r"^[a-z]+$", x):\n    abort(400)\nos.system("ls " + x) # expect: indeterminate',
      'if not all(c in "abc" for c in x):\n    abort(400)\nos.system("ls " + x) # expect: indeterminate',
      'if not re.search(r"[a-z]+", x):\n    abort(400)\nos.system("ls " + x) # expect: unguarded',
      'if ";" in x:\n    abort(400)\nos.system("ls " + x) # expect: unguarded',
      'try:\n    check(x)\nexcept ValueError:\n    pass\nos.system("ls " + x) # expect: unguarded',
    ],
    'WORD = re.compile(r"\\w+\\Z")\ndef check(text):\n    if not text.isalnum():\n        raise ValueError()',
  ));

test("a trace names the guard and how its failing arm leaves", async () => {
  const { findings } = await js(
    after("discharged", ["if (!/^a$/.test(x)) return;", 'if (x !== "a") throw 1;', "if (x) process.exit();"]),
  );
  expect(findings.filter(({ family }) => family === "command-injection").map(({ guards }) => guards)).toEqual([
    [{ kind: "pattern", effect: "returns" }],
    [{ kind: "constant", effect: "throws" }],
    [{ kind: "empty", effect: "exits" }],
  ]);
});
