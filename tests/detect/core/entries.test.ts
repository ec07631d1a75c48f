import { expect, test } from "bun:test";
import { expectJudgments } from "./support.ts";

const EXEC = 'import { exec } from "node:child_process";\n';
const bad = (value) => `exec("ls " + ${value}); // expect: unguarded`;
const system = (value, outcome = "unguarded") => `os.system("ls " + str(${value})) # expect: ${outcome}`;

test.each([
  ["http", { "a.js": `${EXEC}import http from "http";\nhttp.createServer((q, s) => {\n${bad("q.url")}\n});` }],
  [
    "http",
    {
      "a.js": `${EXEC}require("http").createServer((q, s) => {
let body = "";
q.on("data", (part) => { body += part; });
q.on("end", () => {
${bad("JSON.parse(body).a")}
});
});`,
    },
  ],
  [
    "express",
    {
      "a.js":
        'import express from "express";\nimport { list } from "./b.js";\nexpress.Router().route("/a").get(wrap(list));',
      "b.js": `${EXEC}export function list({ params: { name } }, out) {\n${bad("name")}\n}`,
    },
  ],
  [
    "koa",
    {
      "a.js": `${EXEC}import Router from "@koa/router";\nnew Router().post("/a", async (c) => {\n${bad("c.request.body.a")}\n});`,
    },
  ],
  [
    "fastify",
    {
      "a.js": `${EXEC}import fastify from "fastify";\nfastify().route({ method: "GET", url: "/a", handler(q) {\n${bad("q.query.a")}\n} });`,
    },
  ],
  [
    "hono",
    {
      "a.ts": `${EXEC}import { Hono } from "hono";
new Hono().get("/a", (c) => {
${bad('c.req.query("a")')}
exec("ls " + c.get("user")); // expect: indeterminate
});`,
    },
  ],
  [
    "nest",
    {
      "a.ts": `import { Controller, Get, Param, Query, ParseIntPipe } from "@nestjs/common";
import { Lister } from "./b";
@Controller("a")
export class A {
constructor(private readonly lister: Lister) {}
@Get(":id")
list(@Param("id", ParseIntPipe) id: number, @Query("q") q: string) { this.lister.byId(id); return this.lister.list(q); }
}`,
      "b.ts": `${EXEC}export class Lister {\nlist(name: string) {\n${bad("name")}\n}\nbyId(id) {\nexec("ls " + id); // expect: indeterminate\n}\n}`,
    },
  ],
  [
    "next",
    {
      "src/app/api/[id]/route.ts": `${EXEC}export async function POST(r: Request, { params }) {
${bad("(await r.json()).a")}
${bad("(await params).id")}
${bad('new URL(r.url).searchParams.get("a")')}
}`,
    },
  ],
  ["next", { "pages/api/a.js": `${EXEC}export default function (a, b) {\n${bad("a.query.x")}\n}` }],
  [
    "handler",
    {
      "a.js": `${EXEC}export function serve(req, res) {\n${bad("req.headers.a")}\nexec("ls " + req.user.name); // expect: indeterminate\n}`,
    },
  ],
  [
    "flask",
    {
      "a.py": `import os, flask
app = flask.Flask("a")
@app.route("/<name>/<int:n>")
def a(name, n):
    ${system("name")}
    ${system("n", "discharged")}
    ${system('flask.request.form["a"]')}
`,
    },
  ],
  [
    "django",
    {
      "site/urls.py":
        'from django.urls import path\nfrom . import views\nurlpatterns = [path("<str:name>/<int:n>", views.a)]\n',
      "site/views.py": `import os
from django.views import View
def a(request, name, n):
    ${system("name")}
    ${system("n", "discharged")}
class B(View):
    def post(self, request):
        ${system('request.POST.get("a")')}
    def helper(self):
        ${system('self.request.GET["a"]')}
`,
    },
  ],
  [
    "fastapi",
    {
      "a.py": `import os
from fastapi import FastAPI, Depends
from pydantic import BaseModel
app = FastAPI()
class Item(BaseModel):
    name: str
@app.post("/a")
async def a(q: str, n: int, item: Item, user=Depends(who)):
    ${system("q")}
    ${system("item.name")}
    ${system("n", "discharged")}
    ${system("user", "indeterminate")}
`,
    },
  ],
])("from a route of %s to the operation", async (kind, files) => {
  const { findings, coverage } = await expectJudgments("command-injection", files);
  const claim = findings.find(({ judgment }) => judgment === "unguarded");
  expect(claim.witnesses).toEqual([{ kind: "value-flow", provenance: "request-input", relation: "must" }]);
  expect(claim.entry.kind).toBe(kind);
  expect(coverage.entries.map((entry) => entry.kind)).toContain(kind);
});

test.each([
  [
    "library-input",
    {
      "package.json": '{"name": "a", "main": "lib/a.js"}',
      "lib/a.js": `const { exec } = require("child_process");
exports.list = (name) => {
${bad("name")}
};
exports.run = (command) => exec(command); // expect: indeterminate
function unused(name) {
exec("ls " + name); // expect: indeterminate
}`,
    },
  ],
  [
    "library-input",
    {
      "setup.py": "",
      "lib/__init__.py": `import os\ndef show(name):\n    ${system("name")}\ndef _hidden(name):\n    ${system("name", "indeterminate")}\n`,
    },
  ],
  ["command-line", { "bin/tool": `#!/usr/bin/env node\n${EXEC}${bad("process.argv[2]")}` }],
  [
    "command-line",
    { "a.py": `import os, argparse\nargs = argparse.ArgumentParser().parse_args()\n${system("args.name")}\n` },
  ],
])("%s is a trust class of its own", async (provenance, files) => {
  const { findings } = await expectJudgments("command-injection", files);
  const claim = findings.find(({ judgment }) => judgment === "unguarded");
  expect(claim.witnesses[0].provenance).toBe(provenance);
  expect(claim.reasons[0].message).toContain("hostile only if");
});

test("an application's exports, and a client's callbacks, are no entries", () =>
  expectJudgments("command-injection", {
    "package.json": '{"private": true}',
    "index.js": `${EXEC}import axios from "axios";
export const list = (name) => exec("ls " + name); // expect: indeterminate
axios.get("/a", (answer) => exec("ls " + answer.body)); // expect: indeterminate`,
  }));
