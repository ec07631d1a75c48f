/** The small programs under tests/fixtures/programs, and how each is linked. */
import { join } from "node:path";
import { ROOT } from "../../support/assay.ts";

export const SOURCES = join(ROOT, "tests/fixtures/programs");

export interface Recipe {
  /** The file to make, relative to the build's folder. */
  output: string;
  sources: readonly string[];
  /** Passed after the sources. Libraries made earlier are found with `-L.`. */
  flags?: readonly string[];
}

export interface Program {
  name: string;
  /** Shared libraries in the order in which they are made, then the executable. */
  recipes: readonly Recipe[];
  /** Files that run although the analyzer cannot know their names. */
  plugIns?: readonly string[];
  /** A folder of the build that `LD_LIBRARY_PATH` names. */
  libraryPath?: string;
}

export const BESIDE = "-Wl,-rpath,$ORIGIN";

export function single(source: string, ...flags: string[]): Program {
  return { name: source.replace(/\.\w+$/, ""), recipes: [{ output: "main", sources: [source], flags }] };
}

/** `files` gives each output its sources, which lie in the program's folder, and its flags. */
export function folder(name: string, files: Record<string, readonly string[]>): Program {
  const isFlag = (word: string): boolean => word.startsWith("-");
  const recipes = Object.entries(files).map(([output, words]) => ({
    output,
    sources: words.filter((word) => !isFlag(word)).map((source) => `${name}/${source}`),
    flags: words.filter(isFlag),
  }));
  return { name, recipes };
}

/** Both folders hold a libleaf.so, and the loader takes the one in `right`. */
function searchPaths(name: string, middleFlags: readonly string[], mainFlags: readonly string[]): Program {
  const { recipes } = folder("search-paths", {
    "right/libleaf.so": ["loaded.c"],
    "wrong/libleaf.so": ["decoy.c"],
    "libmiddle.so": ["middle.c", "-Lright", "-lleaf", ...middleFlags],
    main: ["main.c", "-lmiddle", "-Wl,-rpath-link,right", BESIDE, ...mainFlags],
  });
  return { name, recipes };
}

const rpath = (path: string): string[] => ["-Wl,--disable-new-dtags", `-Wl,-rpath,$ORIGIN/${path}`];
const runpath = (path: string): string[] => ["-Wl,--enable-new-dtags", `-Wl,-rpath,$ORIGIN/${path}`];

export const PROGRAMS: readonly Program[] = [
  single("calls.c"),
  single("jump-tables.c"),
  single("cold-parts.c"),
  single("computed-goto.c"),
  single("address-taken.c"),
  single("tables.c"),
  single("dead-table.c"),
  single("biased-tables.c"),
  single("interior-pointers.c"),
  single("collected-sections.c"),
  single("initialisers.c"),
  single("tls.c"),
  single("threads.c"),
  { ...single("threads.c", "-fexceptions"), name: "threads-with-landing-pads" },
  single("signals.c"),
  single("long-jumps.c"),
  single("ifunc.c"),
  single("no-return.c"),
  single("replaced-malloc.c"),
  single("glibc-modules.c"),
  single("chosen-names.c", "-rdynamic"),
  single("lookup-by-pointer.c", "-rdynamic"),
  folder("aliases", { main: ["main.c", "strong.c"] }),
  folder("assembly", { main: ["main.c", "routines.S"] }),

  single("vtables.cpp"),
  single("inheritance.cpp"),
  single("member-pointers.cpp"),
  single("closures.cpp"),
  single("exceptions.cpp"),
  single("object-lifetimes.cpp"),
  single("replaced-new.cpp"),

  folder("origin", {
    "lib/private/libinner.so": ["inner.c"],
    "lib/libouter.so": [
      "outer.c",
      "-Llib/private",
      "-linner",
      // biome-ignore lint/suspicious/noTemplateCurlyInString: the loader's other spelling of $ORIGIN
      "-Wl,-rpath,${ORIGIN}/private",
      "-Wl,-init,outer_init,-fini,outer_fini",
    ],
    "lib/libidle.so": ["idle.c"],
    "bin/main": ["main.c", "-Llib", "-louter", "-lidle", "-Wl,-rpath-link,lib/private", ...runpath("../lib")],
  }),
  searchPaths("rpath-is-inherited", [], rpath("right")),
  searchPaths("own-rpath-comes-first", rpath("right"), rpath("wrong")),
  searchPaths("runpath-hides-rpath", runpath("right"), rpath("wrong")),
  { ...searchPaths("rpath-precedes-library-path", rpath("right"), []), libraryPath: "wrong" },
  { ...searchPaths("library-path-precedes-runpath", runpath("wrong"), []), libraryPath: "right" },
  folder("interposition", {
    "libdeep.so": ["deep.c"],
    "libfirst.so": ["first.c", "-ldeep", BESIDE],
    "libsecond.so": ["second.c"],
    "libsymbolic.so": ["symbolic.c", "-Wl,-Bsymbolic"],
    main: ["main.c", "-rdynamic", "-lfirst", "-lsecond", "-lsymbolic", BESIDE],
  }),
  folder("versions", {
    "libearly.so": ["early.c"],
    "libversioned.so": ["versioned.c", `-Wl,--version-script,${SOURCES}/versions/versioned.map`],
    main: ["main.c", "-lversioned", "-learly", BESIDE],
  }),
  folder("shared-data", { "libdata.so": ["library.c"], main: ["main.c", "-ldata", BESIDE] }),
  folder("shared-ifunc", { "libchoice.so": ["library.c"], main: ["main.c", "-lchoice", "-Wl,-z,now", BESIDE] }),
  folder("shared-classes", { "libclasses.so": ["library.cpp"], main: ["main.cpp", "-lclasses", BESIDE] }),
  folder("constant-names", {
    "libdependency.so": ["dependency.c"],
    "libmodule.so": ["module.c", "-ldependency", BESIDE],
    "libwrapper.so": ["wrapper.c"],
    "liblinked.so": ["linked.c"],
    main: ["main.c", "-rdynamic", "-lwrapper", "-llinked", BESIDE],
  }),
  folder("deep-binding", {
    "liblinked.so": ["linked.c"],
    "libmodule.so": ["module.c", "-llinked", BESIDE],
    main: ["main.c", "-rdynamic", "-llinked", BESIDE],
  }),
  folder("namespaces", { "liblinked.so": ["linked.c"], main: ["main.c", "-rdynamic", "-llinked", BESIDE] }),
  folder("returning-namesake", { "libreport.so": ["library.c"], main: ["main.c", "-lreport", BESIDE] }),
  {
    ...folder("plug-ins", {
      "plug-ins/number1.so": ["plug-in.c"],
      "liblinked.so": ["linked.c"],
      main: ["main.c", "-rdynamic", "-llinked", BESIDE],
    }),
    plugIns: ["plug-ins/number1.so"],
  },
];

export function programsNamed(...names: string[]): Program[] {
  return names.map((name) => {
    const program = PROGRAMS.find((candidate) => candidate.name === name);
    if (!program) throw new Error(`no program is named ${name}`);
    return program;
  });
}
