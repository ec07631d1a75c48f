/** Runs the detection core on files that are given as text, with the expectations written beside the code. */
import { expect } from "bun:test";
import { detect } from "../../../lib/detect/core/detect.ts";
import { BUILT_IN_PACKS } from "../../../lib/facts/families.ts";
import { expectationsIn } from "../../support/source.ts";

const snapshot = (files) => new Map(Object.entries(files).map(([name, text]) => [name, Buffer.from(text)]));

export function run(head, base, packs = BUILT_IN_PACKS) {
  const [now, then] = [snapshot(head), base && snapshot(base)];
  for (const name of then?.keys() ?? []) if (head[name] === base[name]) then.set(name, now.get(name));
  return detect(now, then, packs);
}

/** `expect: none` says that a line has no operation of the family. */
export async function expectJudgments(family, files, { base, packs } = {}) {
  const detection = await run(files, base, packs);
  const expected = expectationsIn(files);
  const show = ({ file, line }, outcome) => `${file}:${line} ${files[file].split("\n")[line - 1].trim()} => ${outcome}`;
  const judgmentAt = ({ file, line }) =>
    detection.findings
      .filter((each) => each.family === family && each.file === file && each.line === line)
      .map(({ judgment }) => judgment)
      .join() || "none";
  expect(expected.length).toBeGreaterThan(0);
  expect(expected.map((each) => show(each, judgmentAt(each)))).toEqual(
    expected.map((each) => show(each, each.outcome)),
  );
  return detection;
}

/** An Express application in which each body is a handler. */
export const express = (bodies, top = "") => ({
  "app.js": [
    'const app = require("express")();',
    'const { exec, execFile, spawn } = require("child_process");',
    'const fs = require("fs"), path = require("path");',
    top,
    ...bodies.map((body, at) => `app.get("/r${at}", async (req, res) => {\nlet x = req.query.x;\n${body}\n});`),
  ].join("\n"),
});

/** The same in Flask. */
export const flask = (bodies, top = "") => ({
  "app.py": [
    "import os, re, shlex, subprocess, html, requests",
    "from flask import Flask, request, redirect, abort, send_file, url_for, render_template_string",
    "app = Flask(__name__)",
    top,
    ...bodies.map(
      (body, at) =>
        `@app.route("/r${at}")\ndef r${at}():\n${`x = request.args.get("x")\n${body}`.replace(/^/gm, "    ")}\n`,
    ),
  ].join("\n"),
});
