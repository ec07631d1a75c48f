/** The commands that make a part of a program, in the folder of its build. */
import { basename, join } from "node:path";
import { SOURCES } from "../native/programs.ts";
import type { Part } from "./programs.ts";

export interface Toolchain {
  name: string;
  /** Files to write before the build. */
  files?: Record<string, string>;
  fileOf(part: Pick<Part, "output" | "kind">): string;
  /** `flags` are for the compiler. */
  commands(part: Part, flags: string[]): string[][];
}

const MINGW = "x86_64-w64-mingw32";
export const MINGW_RUNTIME = `/usr/lib/gcc/${MINGW}/12-win32`;

const sourcesOf = ({ sources }: Part): string[] => sources.map((source) => join(SOURCES, source));
const isCpp = ({ sources }: Part): boolean => sources[0].endsWith(".cpp");
const windowsFile: Toolchain["fileOf"] = ({ output, kind }) => `${output}.${kind === "program" ? "exe" : "dll"}`;

export function mingw(compiler: "gcc" | "clang", ...options: string[]): Toolchain {
  const clang = [`--target=${MINGW}`, "-fuse-ld=lld", `-L${MINGW_RUNTIME}`];
  const cppHeaders = ["", `/${MINGW}`].map((folder) => `-isystem${MINGW_RUNTIME}/include/c++${folder}`);
  return {
    name: [compiler, ...options].join(" "),
    files: { "include/err.h": "#define errx(status, ...) exit(status)\n" },
    fileOf: windowsFile,
    commands(part, flags) {
      const { kind, output, uses = [], delays } = part;
      const driver =
        compiler === "gcc"
          ? [`${MINGW}-${isCpp(part) ? "g++" : "gcc"}`]
          : [...(isCpp(part) ? ["clang++", ...cppHeaders] : ["clang"]), ...clang];
      const exports = join(SOURCES, part.sources[0].replace(/\.c$/, ".def"));
      const delayed = compiler === "gcc" ? [`${delays}.delay.a`] : [`${delays}.a`, `-Wl,--delayload=${delays}.dll`];
      const link = [
        ...[...driver, ...options, ...flags, "-o", windowsFile(part), ...sourcesOf(part)],
        ...(kind === "program" ? [] : ["-shared"]),
        ...(kind === "library" ? [exports, `-Wl,--out-implib,${output}.a`] : []),
        ...uses.map((library) => `${library}.a`),
        ...(delays ? delayed : []),
      ];
      return kind === "library" ? [link, [`${MINGW}-dlltool`, "-d", exports, "-y", `${output}.delay.a`]] : [link];
    },
  };
}

/** Microsoft's conventions, without its C runtime. */
export function microsoft(level: string, ...options: string[]): Toolchain {
  const libraries = ["kernel32", "vcruntime140", "vcruntime140_1"];
  return {
    name: `clang for Microsoft's ABI ${[level, ...options].join(" ")}`,
    fileOf: windowsFile,
    commands: (part, flags) => [
      ...libraries.map((name) => [
        ...["llvm-dlltool", "-m", "i386:x86-64"],
        ...["-d", join(SOURCES, `formats/msvc/${name}.def`), "-l", `${name}.lib`],
      ]),
      [
        "clang",
        "--target=x86_64-pc-windows-msvc",
        level,
        "-Xclang",
        "-cfguard-no-checks",
        ...flags,
        "-c",
        ...sourcesOf(part),
      ],
      [
        ...["lld-link", "/entry:start", "/subsystem:console", "/nodefaultlib", "/debug:symtab", "/opt:noref,noicf"],
        ...options,
        `/out:${windowsFile(part)}`,
        ...part.sources.map((source) => basename(source).replace(/\.\w+$/, ".o")),
        ...libraries.map((name) => `${name}.lib`),
      ],
    ],
  };
}

const DARWIN = join(SOURCES, "formats/darwin");
const DARWIN_HEADERS = ["assert.h", "dlfcn.h", "err.h", "exception", "stdlib.h", "unistd.h"];

/** With several processors, the files are universal. */
export function darwin(processors: string[], level: string, linker: string, ...options: string[]): Toolchain {
  const fileOf: Toolchain["fileOf"] = ({ output, kind }) =>
    ({ program: output, library: `lib/lib${output}.dylib`, module: `${output}.so` })[kind];
  const library = (output: string): string => fileOf({ output, kind: "library" });
  return {
    name: [processors.join("+"), level, linker, ...options].join(" "),
    files: Object.fromEntries(DARWIN_HEADERS.map((name) => [`include/${name}`, `#include "${DARWIN}/system.h"\n`])),
    fileOf,
    commands(part, flags) {
      const { kind, output, uses = [], delays, forwards } = part;
      const role = {
        program: ["-rpath", "@executable_path/lib", ...options],
        library: ["-dylib", "-install_name", `@rpath/${basename(fileOf(part))}`],
        module: ["-bundle"],
      }[kind];
      const slices = processors.flatMap((processor) => [
        [
          ...["clang", `--target=${processor}-apple-macos11`, "-nostdlibinc", "-fno-stack-protector", level, ...flags],
          ...(isCpp(part) ? ["-std=c++17"] : []),
          ...["-c", ...sourcesOf(part), "-o", `${output}.o`],
        ],
        [
          ...[linker, "-arch", processor, "-platform_version", "macos", "11.0", "11.0", ...role, "-rpath", "lib"],
          ...options.filter((option) => kind !== "program" && option !== "-no_pie"),
          ...[`${output}.o`, join(DARWIN, "system.tbd"), "-o", `${output}.${processor}`],
          ...[...uses, ...(delays ? [delays] : [])].map(library),
          ...(forwards ? ["-reexport_library", library(forwards)] : []),
        ],
      ]);
      const made = processors.map((processor) => `${output}.${processor}`);
      return [
        ...slices,
        made.length > 1 ? ["llvm-lipo-14", "-create", ...made, "-output", fileOf(part)] : ["mv", ...made, fileOf(part)],
      ];
    },
  };
}
