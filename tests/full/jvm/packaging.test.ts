/** The ways in which a Java program is shipped. Whatever `java` can start is held to its run. */
import { afterAll, beforeAll, expect, test } from "bun:test";
import { readdirSync, readFileSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { type Zippable, zipSync } from "fflate";
import { debianJar } from "../../../scripts/dev/java-applications.ts";
import { DEAD, expectOutcomes, LIVE, OPEN } from "../../support/bytecode.ts";
import { tempFolder } from "../../support/temp.ts";
import { compile, methodsRun, run } from "./jdk.ts";

const library = (used: string): string => `package lib; public class Api {
  public static void used() { ${used}(); } static void ${used}() {} public static void unused() {} static void never() {} }`;
const MAIN =
  "package app; public class Main { public static void main(String[] args) { lib.Api.used(); } static void never() {} }";
const servlet = (
  name: string,
  mark: string,
): string => `package web; ${mark} public class ${name} extends javax.servlet.GenericServlet {
  public void service(javax.servlet.ServletRequest in, javax.servlet.ServletResponse out) { lib.Api.used(); } void never() {} }`;
const EXPECTED = { "Api.plain": LIVE, "Api.unused": DEAD, "Main.never": DEAD };

const folder = tempFolder();
afterAll(() => folder[Symbol.dispose]());
beforeAll(async () => {
  const api = await compile(folder, "lib", { Api: library("plain") }, "--release", "8");
  await compile(folder, "newer", { Api: library("newer") });
  await compile(folder, "app", { Main: MAIN }, "-cp", api);
});

function filesOf(name: string, prefix = ""): Zippable {
  const found = readdirSync(folder.join(name), { recursive: true, encoding: "utf8" });
  const classes = found.filter((file) => file.endsWith(".class"));
  return Object.fromEntries(classes.map((file) => [prefix + file, readFileSync(folder.join(name, file))]));
}

const archive = (manifest: string[], files: Zippable): Uint8Array =>
  zipSync({ "META-INF/MANIFEST.MF": Buffer.from(["Manifest-Version: 1.0", ...manifest, ""].join("\r\n")), ...files });
const jar = (path: string, manifest: string[], files: Zippable): string => folder.write(path, archive(manifest, files));

test("a folder of classes, and one class file in it", async () => {
  expect(await methodsRun("-cp", `${folder.join("app")}:${folder.join("lib")}`, "app.Main")).toContain(
    "lib.Api.plain()",
  );
  for (const target of ["app", "app/app/Main.class"])
    await expectOutcomes(folder.join(target), EXPECTED, "--library-path", folder.join("lib"));
  await expectOutcomes(folder.join("app"), { "Api.used": LIVE, "Main.never": OPEN });
});

test("a jar, also behind a launch script", async () => {
  const bytes = archive(["Main-Class: app.Main"], { ...filesOf("app"), ...filesOf("lib") });
  const script = Buffer.concat([Buffer.from('#!/bin/sh\nexec java -jar "$0"\n'), bytes]);
  for (const path of [folder.write("fat.jar", bytes), folder.write("fat", script)]) {
    expect(await methodsRun("-jar", path)).toContain("lib.Api.plain()");
    await expectOutcomes(path, EXPECTED);
  }
});

test("a library is entered at its public surface, or at its entries", async () => {
  const path = jar("api.jar", [], filesOf("lib"));
  await expectOutcomes(path, { "Api.plain": LIVE, "Api.unused": LIVE, "Api.never": DEAD });
  await expectOutcomes(path, { "Api.plain": LIVE, "Api.unused": DEAD }, "--entry", "lib.Api.used");
});

test("Class-Path, with a folded line, an escape, a chain, a cycle and a file that is not there", async () => {
  jar("chain/my libs/api.jar", ["Class-Path: ../app.jar"], filesOf("lib"));
  jar("chain/my libs/index.jar", ["Class-Path: api.jar"], {});
  const path = jar(
    "chain/app.jar",
    ["Main-Class: app.Main", "Class-Path: gone.jar my%20li", " bs/index.jar"],
    filesOf("app"),
  );
  expect(await methodsRun("-jar", path)).toContain("lib.Api.plain()");
  await expectOutcomes(path, EXPECTED);
  await expectOutcomes(folder.join("chain"), EXPECTED);
});

test("every release of a multi-release jar counts", async () => {
  const files = { ...filesOf("app"), ...filesOf("lib"), ...filesOf("newer", "META-INF/versions/17/") };
  const path = jar("releases.jar", ["Main-Class: app.Main", "Multi-Release: true"], files);
  expect(await methodsRun("-jar", path)).toContain("lib.Api.newer()");
  expect(await methodsRun("-Djdk.util.jar.version=8", "-jar", path)).toContain("lib.Api.plain()");
  await expectOutcomes(path, { ...EXPECTED, "Api.newer": LIVE });
});

test("a Spring Boot jar starts at its start class, with its nested jars", async () => {
  const path = jar(
    "boot.jar",
    ["Main-Class: org.springframework.boot.loader.launch.JarLauncher", "Start-Class: app.Main"],
    {
      ...filesOf("app", "BOOT-INF/classes/"),
      "BOOT-INF/lib/api-1.0.jar": [archive([], filesOf("lib")), { level: 0 }],
      "BOOT-INF/lib/log4j-core.jar": [readFileSync(debianJar("log4j-core")), { level: 0 }],
    },
  );
  await expectOutcomes(path, { ...EXPECTED, "api:*": LIVE, "JndiLookup.lookup": DEAD });
});

test("a war starts at what a server creates, and its pages may call anything", async () => {
  const sources = {
    Listed: servlet("Listed", ""),
    Marked: servlet("Marked", '@javax.servlet.annotation.WebServlet("/")'),
  };
  await compile(folder, "web", sources, "-cp", `${folder.join("lib")}:${debianJar("servlet-api")}`);
  const files = {
    ...filesOf("web", "WEB-INF/classes/"),
    "WEB-INF/web.xml": Buffer.from("<web-app><servlet><servlet-class>web.Listed</servlet-class></servlet></web-app>"),
    "WEB-INF/lib/api.jar": archive([], filesOf("lib")),
  };
  const served = { "Listed.service": LIVE, "Marked.service": LIVE, "Api.plain": LIVE };
  await expectOutcomes(jar("shop.war", [], files), { ...served, "Marked.never": DEAD, "Api.unused": DEAD });
  const page = { "index.jsp": Buffer.from("<% lib.Api.unused(); %>") };
  await expectOutcomes(jar("pages.war", [], { ...files, ...page }), { ...served, "Api.unused": OPEN });
});

test("a module's providers, and an agent that the manifest names", async () => {
  const classes = await compile(folder, "module", {
    "module-info": "module shop { requires java.instrument; uses Runnable; provides Runnable with shop.Shop.Factory; }",
    Shop: `package shop; public class Shop { public static void agentmain(String options) { watch(); } static void watch() {}
      public static void main(String[] args) { java.util.ServiceLoader.load(Runnable.class).forEach(Runnable::run); }
      public static class Factory { public static Runnable provider() { return Factory::work; } static void work() {} static void never() {} } }`,
  });
  const path = jar("shop.jar", ["Main-Class: shop.Shop", "Launcher-Agent-Class: shop.Shop"], filesOf("module"));
  expect(await methodsRun("-p", classes, "-m", "shop/shop.Shop")).toContain("shop.Shop$Factory.work()");
  expect(await methodsRun("-jar", path)).toContain("shop.Shop.watch()");
  await expectOutcomes(path, { "Factory.work": LIVE, "Shop.watch": LIVE, "Factory.never": DEAD });
});

test("native code may call its own library, or anything if the application brings it", async () => {
  const bridge = await compile(folder, "bridge", {
    Bridge: `public class Bridge { static native void call(); static void back() { System.gc(); }
      public static void main(String[] args) { System.load(args[0]); call(); } }`,
  });
  const user = await compile(
    folder,
    "user",
    { User: "class User { public static void main(String[] args) { Bridge.main(args); } }" },
    "-cp",
    bridge,
  );
  const source = folder.write(
    "bridge.c",
    `#include <jni.h>
    void Java_Bridge_call(JNIEnv *env, jclass type) { (*env)->CallStaticVoidMethod(env, type, (*env)->GetStaticMethodID(env, type, "back", "()V")); }`,
  );
  const include = join(realpathSync(Bun.which("javac") ?? "javac"), "../../include");
  await run("gcc", "-shared", "-fPIC", `-I${include}`, `-I${include}/linux`, "-o", folder.join("bridge.so"), source);
  expect(await methodsRun("-cp", `${user}:${bridge}`, "User", folder.join("bridge.so"))).toContain("Bridge.back()");
  const api = ["--library-path", folder.join("lib")];
  await expectOutcomes(user, { "Bridge.back": OPEN, "Api.unused": DEAD }, ...api, "--library-path", bridge);
  await expectOutcomes(bridge, { "Bridge.back": OPEN, "Api.unused": OPEN }, ...api);
});

test("a framework that is not there may act on the application's annotations", async () => {
  const classes = await compile(folder, "marked", {
    Jobs: `import java.lang.annotation.*; @Retention(RetentionPolicy.RUNTIME) @interface Scheduled {}
      class Jobs { public static void main(String[] args) {} @Scheduled void nightly() {} @Deprecated void old() {} }`,
  });
  await expectOutcomes(classes, { "Jobs.nightly": OPEN, "Jobs.old": DEAD });
});

test("imports mode clears only what is never loaded", async () => {
  const flags = ["--mode", "imports", "--library-path", folder.join("lib"), "--library-path", debianJar("log4j-api")];
  await expectOutcomes(folder.join("app"), { "Api.unused": LIVE, "log4j-api:*": DEAD }, ...flags);
});
