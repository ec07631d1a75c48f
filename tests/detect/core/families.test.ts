import { expect, test } from "bun:test";
import { BUILT_IN_PACKS, FactPack, PACK_SCHEMA } from "../../../lib/facts/families.ts";
import { expectJudgments, express, flask, run } from "./support.ts";

/** For each family: the bodies of JavaScript handlers, and of Python ones. */
const CASES = {
  "command-injection": [
    [
      "exec(x); // expect: unguarded",
      'spawn("ls", [x], { shell: true }); // expect: unguarded',
      'spawn("sh", ["-c", "ls " + x]); // expect: unguarded',
      "if (x.includes('\"')) return;\nexec('ls \"' + x + '\"'); // expect: unguarded",
      'execFile("ls", [x]); // expect: none',
      'exec("ls -l"); // expect: discharged',
      'exec("ls " + require("shell-quote").quote([x])); // expect: discharged',
      'if (x.includes("\'")) return;\nexec("ls \'" + x + "\'"); // expect: indeterminate',
      'exec("ls " + process.env.FOLDER); // expect: indeterminate',
      'exec("ls " + __dirname); // expect: indeterminate',
    ],
    [
      'subprocess.run("ls " + x, shell=True) # expect: unguarded',
      'subprocess.run(["ls", x]) # expect: none',
      'subprocess.run("ls " + x, shell=False) # expect: none',
      'os.system("ls " + shlex.quote(x)) # expect: discharged',
      'os.system("ls \'" + shlex.quote(x) + "\'") # expect: indeterminate',
    ],
  ],
  "path-traversal": [
    [
      "fs.readFile(path.join(__dirname, x)); // expect: unguarded",
      'fs.readFile("/srv/" + x.replace("../", "")); // expect: unguarded',
      "fs.promises.readFile(path.normalize(x)); // expect: unguarded",
      "res.sendFile(x); // expect: unguarded",
      'res.sendFile(x, { root: "/srv" }); // expect: none',
      'fs.readFile(path.join(__dirname, "a.txt")); // expect: discharged',
      'fs.readFile(path.join("/srv", path.basename(x))); // expect: discharged',
      'const p = path.resolve("/srv", x);\nif (!p.startsWith("/srv" + path.sep)) return;\nfs.readFile(p); // expect: discharged',
      'const p = path.resolve("/srv", x);\nif (!p.startsWith("/srv")) return;\nfs.readFile(p); // expect: indeterminate',
      'const p = "/srv/" + x;\nif (!p.startsWith("/srv/")) return;\nfs.readFile(p); // expect: indeterminate',
      'if (x.includes("..")) return;\nfs.readFile(path.resolve("/srv", x)); // expect: indeterminate',
      'fs.readFile(path.join("/srv", path.basename(x), "key")); // expect: indeterminate',
      'fs.readFile("/srv/" + decodeURIComponent(path.basename(x))); // expect: indeterminate',
      'fs.readFile("/srv" + new URL(req.url, "http://a").pathname); // expect: indeterminate',
      'fs.readFile("/srv" + decodeURIComponent(new URL(req.url, "http://a").pathname)); // expect: unguarded',
    ],
    [
      'open(os.path.join("/srv", x)) # expect: unguarded',
      'from pathlib import Path\n(Path("/srv") / x).read_text() # expect: unguarded',
      'from werkzeug.utils import secure_filename\nopen("/srv/" + secure_filename(x)) # expect: discharged',
      'p = os.path.realpath(os.path.join("/srv", x))\nif p.startswith("/srv/"):\n    send_file(p) # expect: discharged',
      'p = os.path.join("/srv", x)\nif p.startswith("/srv/"):\n    send_file(p) # expect: indeterminate',
    ],
  ],
  "sql-injection": [
    [
      "db.query(`SELECT * FROM t WHERE a = '` + x + `'`); // expect: unguarded",
      'store.all("SELECT * FROM t WHERE a = " + x); // expect: unguarded',
      'if (x.includes("\'")) return;\ndb.query("SELECT * FROM t WHERE a = " + x); // expect: unguarded',
      'db.query("SELECT * FROM t WHERE a = ?", [x]); // expect: discharged',
      'db.query("SELECT * FROM t WHERE a = " + Number(x)); // expect: discharged',
      'db.query("SELECT * FROM t WHERE a = \'" + x.replace(/\'/g, "\'\'") + "\'"); // expect: indeterminate',
      'cache.get("user " + x); // expect: none',
      'require("mongoose").model("U").findOne({ name: req.body.name }); // expect: unguarded',
      "User.findOne({ name: String(req.body.name) }); // expect: discharged",
      "User.findOne({ name: { $eq: req.body.name } }); // expect: discharged",
      'if (typeof x !== "string") return;\nUser.findOne({ name: x }); // expect: discharged',
      "[1].find((each) => each === x); // expect: none",
    ],
    [
      "cursor.execute(\"SELECT * FROM t WHERE a = '%s'\" % x) # expect: unguarded",
      'cursor.execute("SELECT * FROM t WHERE a = %s", (x,)) # expect: discharged',
      'cursor.execute("SELECT * FROM " + settings.table()) # expect: indeterminate',
    ],
  ],
  "code-injection": [
    [
      "eval(x); // expect: unguarded",
      'new Function("a", "return " + x); // expect: unguarded',
      'if (x.includes("require")) return;\nrequire("vm").runInNewContext(x); // expect: unguarded',
      'eval("1 + " + parseFloat(x)); // expect: discharged',
      'eval("f(" + JSON.stringify(x) + ")"); // expect: indeterminate',
    ],
    [
      'render_template_string("<p>" + x) # expect: unguarded',
      'render_template_string("<p>{{ x }}", x=x) # expect: discharged',
      "eval(html.escape(x)) # expect: indeterminate",
    ],
  ],
  ssrf: [
    [
      "fetch(x); // expect: unguarded",
      'require("axios")({ url: "https://api.example.com" + x }); // expect: unguarded',
      'if (!x.startsWith("http")) return;\nrequire("https").get(x); // expect: unguarded',
      'fetch("https://api.example.com/items/" + x); // expect: discharged',
      'if (!x.startsWith("https://example.com")) return;\nfetch(x); // expect: indeterminate',
      'if (new URL(x).hostname === "localhost") return;\nfetch(x); // expect: unguarded',
      "if (!HOSTS.includes(new URL(x).hostname)) return;\nfetch(x); // expect: indeterminate",
      "fetch(process.env.BASE + x); // expect: indeterminate",
    ],
    [
      "requests.get(x) # expect: unguarded",
      'requests.get(f"https://api.example.com/?q={x}") # expect: discharged',
      'requests.get("https://api.example.com/", params={"q": x}) # expect: discharged',
    ],
  ],
  "open-redirect": [
    [
      "res.redirect(x); // expect: unguarded",
      'res.redirect(302, "/" + x); // expect: unguarded',
      'if (!x.startsWith("/")) return;\nres.redirect(x); // expect: unguarded',
      "res.writeHead(302, { Location: x }); // expect: unguarded",
      'res.redirect("/items/" + x); // expect: discharged',
      'res.redirect("/login?next=" + x); // expect: discharged',
      'if (!x.startsWith("/") || x.startsWith("//")) return;\nres.redirect(x); // expect: indeterminate',
    ],
    [
      'return redirect(x or "/") # expect: unguarded',
      'return redirect(url_for("home", next=x)) # expect: discharged',
      "return redirect(request.url) # expect: indeterminate",
    ],
  ],
  "reflected-xss": [
    [
      'res.send("<p>" + x); // expect: unguarded',
      'res.status(404).send("<p>" + x.replace("<script>", "")); // expect: unguarded',
      'res.send("<p>" + require("escape-html")(x)); // expect: discharged',
      "res.send({ x }); // expect: discharged",
      'res.send("<script>let a = " + require("escape-html")(x)); // expect: indeterminate',
      'res.send("<a href=\\"" + require("escape-html")(x)); // expect: indeterminate',
      'res.type("text/plain");\nres.send("no " + x); // expect: indeterminate',
      "res.json(x); // expect: none",
    ],
    [
      'return f"<p>{x}", 404 # expect: unguarded',
      'return "<p>" + html.escape(x) # expect: discharged',
      'return "<p>" + x.replace("<", "&lt;") # expect: indeterminate',
    ],
  ],
};

test.each(Object.keys(CASES))("%s in JavaScript", (family) => expectJudgments(family, express(CASES[family][0])));

test.each(Object.keys(CASES))("%s in Python", (family) => expectJudgments(family, flask(CASES[family][1])));

const pack = (fields) =>
  FactPack.parse({ schema: PACK_SCHEMA, cwe: "CWE-1", title: "A test", authority: "test", ...fields });

test("a ninth family is added by a pack alone", async () => {
  const ldap = pack({
    family: "ldap-injection",
    operations: [{ calls: ["ldapjs.createClient().search"], arguments: ["1.filter"] }],
    special: "()*\\",
    probes: [{ text: "*)(uid=*" }],
    sanitisers: [{ calls: ["ldap-escape.filter"] }],
  });
  const files = express(
    [
      'client.search("o=a", { filter: "(uid=" + x + ")" }); // expect: unguarded',
      'client.search("o=a", { filter: "(uid=" + require("ldap-escape").filter(x) + ")" }); // expect: discharged',
      'client.search("o=a", { filter: process.env.FILTER }); // expect: indeterminate',
    ],
    'const client = require("ldapjs").createClient();',
  );
  const { coverage } = await expectJudgments("ldap-injection", files, { packs: [...BUILT_IN_PACKS, ldap] });
  expect(coverage.families).toHaveLength(9);
  expect((await run(files)).findings.filter(({ family }) => family === "ldap-injection")).toEqual([]);
});

test("a pack extends a family", () => {
  const own = pack({ family: "command-injection", sanitisers: [{ calls: ["house.quote"] }] });
  const files = express(['exec("ls " + require("house").quote(x)); // expect: discharged']);
  return expectJudgments("command-injection", files, { packs: [...BUILT_IN_PACKS, own] });
});

const AUTHORIZATION = "missing-authorization";
const routes = (...lines) => ({
  "app.js": [
    'const app = require("express")();',
    'const { requireAdmin, isAdmin, requireLogin } = require("access");',
    ...lines,
  ].join("\n"),
});

test("a route is judged against a declared policy", () => {
  const policy = pack({ family: AUTHORIZATION, routes: { policy: [{ routes: " /admin/", requires: "Admin$" }] } });
  const files = routes(
    'app.get("/admin/a", requireAdmin, (req, res) => res.end()); // expect: discharged',
    'app.get("/admin/b", (req, res) => { if (!isAdmin(req)) return res.end(); work(); }); // expect: discharged',
    'app.get("/admin/c", requireLogin, (req, res) => res.end()); // expect: unguarded',
    'app.get("/admin/d", (req, res) => { isAdmin(req); work(); }); // expect: unguarded',
    'app.get("/admin/e", (req, res) => { if (!isAdmin(req)) log(); work(); }); // expect: indeterminate',
    'app.get("/admin/f", (req, res) => { if (isAdmin(req)) return; work(); }); // expect: indeterminate',
    'app.get("/admin/g", (req, res) => {\n  work();\n  if (!isAdmin(req)) return;\n});'.replace(
      "{\n",
      "{ // expect: indeterminate\n",
    ),
    'app.get("/public", (req, res) => res.end()); // expect: indeterminate',
    'app.use("/admin", requireAdmin);',
    'app.get("/admin/h", (req, res) => res.end()); // expect: discharged',
  );
  return expectJudgments(AUTHORIZATION, files, { packs: [...BUILT_IN_PACKS, policy] });
});

test("without a policy, differing from other routes is only a lead", async () => {
  const files = routes(
    'app.get("/a", requireAdmin, (req, res) => res.end()); // expect: indeterminate',
    'app.get("/b", (req, res) => res.end()); // expect: indeterminate',
  );
  const { findings } = await expectJudgments(AUTHORIZATION, files);
  expect(findings.map(({ reasons }) => reasons[0].code)).toEqual(["no-policy", "unlike-siblings"]);
});

test.each([
  ["a middleware is dropped", 'app.get("/a", (req, res) => res.end()); // expect: unguarded'],
  ["it is replaced", 'app.get("/a", requireLogin, (req, res) => res.end()); // expect: indeterminate'],
  [
    "it moves before the router",
    'app.use(requireAdmin);\napp.get("/a", (req, res) => res.end()); // expect: indeterminate',
  ],
])("against the base: %s", (_, line) =>
  expectJudgments(AUTHORIZATION, routes(line), {
    base: routes('app.get("/a", requireAdmin, (req, res) => res.end());'),
  }),
);

test("against the base: a decorator, and a check in the handler", () => {
  const view = (decorator, check) => ({
    "app.py": `from flask import Flask, abort
app = Flask("a")
@app.route("/a")
${decorator}def a(): # expect: unguarded
    return "a"
@app.route("/b")
def b(): # expect: unguarded
${check}    return "b"
`,
  });
  const base = view("@login_required\n", "    if not user.is_admin:\n        abort(403)\n");
  return expectJudgments(AUTHORIZATION, view("", ""), { base });
});
