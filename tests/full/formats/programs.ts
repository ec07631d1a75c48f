/** The small programs that are built for Windows and for macOS. Most are those that ELF is held to. */
export interface Part {
  /** Without an extension. */
  output: string;
  kind: "program" | "library" | "module";
  /** The first holds the expectations. A library's list of exports for Windows lies beside it. */
  sources: readonly [string, ...string[]];
  uses?: readonly string[];
  /** Loaded on first use, where the system can. */
  delays?: string;
  /** The library that it passes some exports on to. */
  forwards?: string;
}

export interface Program {
  name: string;
  /** In the order in which they are made. The last is the program. */
  parts: readonly Part[];
}

export function single(...sources: [string, ...string[]]): Program {
  return { name: sources[0].replace(/\.\w+$/, ""), parts: [{ output: "main", kind: "program", sources }] };
}

export const LIBRARIES: Program = {
  name: "libraries",
  parts: [
    { output: "inner", kind: "library", sources: ["formats/libraries/inner.c"] },
    { output: "outer", kind: "library", sources: ["formats/libraries/outer.c"], forwards: "inner" },
    { output: "delayed", kind: "library", sources: ["formats/libraries/delayed.c"] },
    { output: "plug-ins/module", kind: "module", sources: ["formats/libraries/module.c"] },
    { output: "main", kind: "program", sources: ["formats/libraries/main.c"], uses: ["outer"], delays: "delayed" },
  ],
};

export const PROGRAMS: readonly Program[] = [
  ...[
    "calls.c",
    "jump-tables.c",
    "cold-parts.c",
    "computed-goto.c",
    "address-taken.c",
    "tables.c",
    "dead-table.c",
    "biased-tables.c",
    "interior-pointers.c",
    "no-return.c",
    "formats/start-up.c",
    "vtables.cpp",
    "inheritance.cpp",
    "member-pointers.cpp",
    "exceptions.cpp",
  ].map((source) => single(source)),
  LIBRARIES,
];
