/** A web application of any size, half Express and half Flask: routes that call services that act through helpers. */
import { numbers } from "./generated.ts";

type Files = [string, string][];

const GROUPS_IN_MODULE = 3;
const repeat = (write: (n: number) => string): string => numbers(GROUPS_IN_MODULE).map(write).join("");

function express(at: number): Files {
  const routes = `const router = require("express").Router();
const { requireLogin } = require("../common");
const service = require("../services/s${at}");
${repeat(
  (n) => `
router.get("/orders${n}/:id", requireLogin, async (req, res) => {
  const order = await service.find${n}(req.params.id);
  if (!order) return res.status(404).json({ error: "missing" });
  res.json(service.total${n}(order.items));
});

router.post("/exports${n}", requireLogin, (req, res) => {
  const { name } = req.body;
  if (!/^[a-z]+$/.test(name)) return res.sendStatus(400);
  service.archive${n}(name, () => res.redirect("/exports${n}/" + name));
});

router.get("/files${n}", requireLogin, (req, res) => {
  res.json({ text: service.read${n}(req.query.name) });
});
`,
)}
module.exports = router;
`;
  const services = `const { exec } = require("child_process");
const fs = require("fs");
const { pool, stored } = require("../common");
${repeat(
  (n) => `
exports.find${n} = async (id) => {
  const { rows } = await pool.query("SELECT * FROM orders${at} WHERE id = $1", [id]);
  return rows[0];
};

exports.total${n} = function total(items) {
  const prices = items.filter((item) => item.count > ${n}).map((item) => item.price * item.count);
  return { total: prices.reduce((sum, price) => sum + price, 0) };
};

exports.archive${n} = (name, done) => exec("tar -czf exports/" + name + ".tgz orders", done);

exports.read${n} = (name) => fs.readFileSync(stored(name), "utf8");
`,
)}`;
  return [
    [`web/routes/r${at}.js`, routes],
    [`web/services/s${at}.js`, services],
  ];
}

function flask(at: number): Files {
  const views = `from flask import Blueprint, abort, jsonify, request
from flask_login import login_required

from api.services import s${at} as service

blueprint = Blueprint("v${at}", __name__)
${repeat(
  (n) => `

@blueprint.route("/people${n}")
@login_required
def search${n}():
    people = service.search${n}(request.args["name"])
    return jsonify(service.names${n}(people))


@blueprint.route("/reports${n}", methods=["POST"])
@login_required
def report${n}():
    kind = request.form["kind"]
    if kind not in ("daily", "weekly"):
        abort(400)
    service.render${n}(kind)
    return jsonify(done=True)
`,
)}`;
  const services = `import os
import sqlite3
${repeat(
  (n) => `

def search${n}(name):
    cursor = sqlite3.connect("people.db").cursor()
    cursor.execute(f"SELECT * FROM people${at} WHERE name = '{name}'")
    return cursor.fetchall()


def names${n}(people):
    return sorted(person[${n}].title() for person in people if person)


def render${n}(kind):
    os.system("render-report " + kind)
`,
)}`;
  return [
    [`api/views/v${at}.py`, views],
    [`api/services/s${at}.py`, services],
  ];
}

const COMMON = `const path = require("path");
const { Pool } = require("pg");

exports.pool = new Pool();
exports.stored = (name) => path.join("/srv/files", name);
exports.requireLogin = (req, res, next) => (req.user ? next() : res.sendStatus(401));
`;

export const linesOf = (files: Files): number => files.reduce((sum, [, text]) => sum + text.split("\n").length - 1, 0);

/** At least this many lines. In each pair of modules, three file reads and three queries are unguarded. */
export function webApplication(lines: number): { files: Files; modules: number; defects: number } {
  const modules = Math.ceil(lines / linesOf([...express(0), ...flask(0)]));
  const each = (write: (at: number) => string): string => numbers(modules).map(write).join("");
  const server = `const app = require("express")();
${each((at) => `app.use("/m${at}", require("./routes/r${at}"));\n`)}app.listen(3000);\n`;
  const app = `from flask import Flask
${each((at) => `from api.views import v${at}\n`)}app = Flask(__name__)
${each((at) => `app.register_blueprint(v${at}.blueprint)\n`)}`;
  const files: Files = [
    ["package.json", '{"private": true, "scripts": {"start": "node web/server.js"}}\n'],
    ["web/server.js", server],
    ["web/common.js", COMMON],
    ["api/app.py", app],
    ...["api", "api/views", "api/services"].map((folder): [string, string] => [`${folder}/__init__.py`, ""]),
    ...numbers(modules).flatMap((at) => [...express(at), ...flask(at)]),
  ];
  return { files, modules, defects: 2 * GROUPS_IN_MODULE * modules };
}
