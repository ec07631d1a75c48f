/**
 * Reads the command line of an interpreter or a managed runtime, for the application that it runs. An option or a
 * variable that could load other code leaves the application unknown.
 */
import { posix } from "node:path";
import { bundleOffset } from "../../bytecode/dotnet/launcher.ts";
import type { Word } from "../../image/command.ts";
import type { Contents } from "../../image/contents.ts";
import type { Launch } from "../../image/starts.ts";
import { namesIn } from "../../rooted-view.ts";

export interface Started {
  runtime: "node" | "python" | "java" | "dotnet";
  /** A real path in the image: a script, an archive, a folder of classes or an assembly. */
  target: string;
  mainClass?: string;
  classPath?: string[];
}

interface Runtime {
  name: RegExp;
  /** Those that load no code. */
  options: RegExp;
  /** The variables that could, unless they hold only such options. */
  loaders: string[];
}

/** Each may make the platform or a library load a class that no code names. */
const LOADING_PROPERTIES = [
  /loader\.|java\.(?:class|ext|endorsed)\./,
  // The value is a class, or a package in which one is looked up.
  /[^=]*=.*\b[a-z]\w*\.[A-Z]/,
  /[^=]*(?:\.pkgs|[cC]lass|[lL]oader|[mM]anager|[fF]actory|[pP]rovider|factory\.initial)=/,
  // The value is a configuration file, which is not read, and whose appenders or providers are classes.
  /java\.security\.properties=|[^=]*[cC]onfig(?:uration)?(?:\.?[fF]ile|\.(?:additional-)?location)?=/,
];

const JAVA_OPTIONS = [
  /-X(?:m[snx]|ss|log|share|int|rs|verify)\S*/,
  /-XX:(?!\w*(?:File|Flags|On\w+Error)=)\S+/,
  /-(?:server|client|[ed]s?a|verbose\S*|noverify)/,
  /--(?:add-opens|add-exports|enable-native-access)=\S+|--enable-preview/,
  new RegExp(`-D(?!${LOADING_PROPERTIES.map(({ source }) => source).join("|")}).*`),
];

const RUNTIMES: Record<Started["runtime"], Runtime> = {
  node: {
    name: /^node(?:js)?$/,
    options: /^--(?:max-[\w-]+=\d+|enable-source-maps|no-warnings|no-deprecation|trace-[\w-]+)$/,
    loaders: ["NODE_OPTIONS", "NODE_PATH"],
  },
  python: { name: /^python[\d.]*$/, options: /^-[uBOqb]+$/, loaders: ["PYTHONPATH", "PYTHONHOME"] },
  java: {
    name: /^java$/,
    options: new RegExp(`^(?:${JAVA_OPTIONS.map(({ source }) => source).join("|")})$`),
    loaders: ["JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "LOADER_PATH", "LOADER_MAIN"],
  },
  dotnet: {
    name: /^dotnet$/,
    options: /^exec$/,
    loaders: [
      "DOTNET_STARTUP_HOOKS",
      "DOTNET_ADDITIONAL_DEPS",
      "ASPNETCORE_HOSTINGSTARTUPASSEMBLIES",
      "CORECLR_PROFILER",
    ],
  },
};

const CLASS_PATH_OPTIONS = ["-cp", "-classpath", "--class-path"];

/** A .NET application's own executable runs the assembly of its name, or one that is packed into it. */
function hostedBy(path: string, contents: Contents): string | undefined {
  const beside = contents.fileAt(`${path}.runtimeconfig.json`) && contents.fileAt(`${path}.dll`);
  const own = contents.fileAt(path);
  return own && bundleOffset(contents.files.read(own)) ? own : beside;
}

export function runtimeOf({ path }: Launch, contents: Contents): Started["runtime"] | undefined {
  const names = Object.keys(RUNTIMES) as Started["runtime"][];
  return hostedBy(path, contents) ? "dotnet" : names.find((each) => RUNTIMES[each].name.test(posix.basename(path)));
}

export function startedBy(launch: Launch, contents: Contents): Started | undefined {
  const runtime = runtimeOf(launch, contents);
  if (!runtime) return undefined;
  const { options, loaders } = RUNTIMES[runtime];
  const { words, variables } = launch.command;
  const isPlain = (value: Word): boolean =>
    value?.split(" ").every((word) => word === "" || options.test(word)) ?? false;
  if (!loaders.every((name) => variables.get(name)?.every(isPlain) ?? true)) return undefined;
  const only = (name: string, unset?: string): Word => {
    const [value, ...others] = variables.get(name) ?? [unset];
    return others.length > 0 ? undefined : value;
  };
  const absolute = (path: Word): Word =>
    path?.startsWith("/") ? path : path && only("PWD") && `${only("PWD")}/${path}`;
  const fileAt = (path: Word): Word => {
    const whole = path?.startsWith("-") ? undefined : absolute(path);
    return whole && contents.fileAt(whole);
  };

  const rest = words.slice(1).filter((word) => word === undefined || !options.test(word));
  if (runtime !== "java" || rest[0] === "-jar") {
    const target = hostedBy(launch.path, contents) ?? fileAt(rest[runtime === "java" ? 1 : 0]);
    return target ? { runtime, target } : undefined;
  }
  const [list, mainClass] = CLASS_PATH_OPTIONS.includes(rest[0] ?? "")
    ? rest.slice(1)
    : [only("CLASSPATH", "."), rest[0]];
  const places = list?.split(":").map((place) => absolute(place || "."));
  if (!places?.every((place) => place !== undefined) || !mainClass || /^[-@]/.test(mainClass)) return undefined;
  const [target, ...classPath] = places.flatMap((place) => expanded(place, contents));
  return target ? { runtime, target, mainClass, classPath } : undefined;
}

/** `lib/*` stands for the jars in that folder. What is not there is passed over. */
function expanded(place: string, { files }: Contents): string[] {
  const folder = posix.dirname(place);
  const jars = (): string[] =>
    namesIn(files, folder).flatMap((name) => (/\.(jar|JAR)$/.test(name) ? `${folder}/${name}` : []));
  return (posix.basename(place) === "*" ? jars() : [place]).flatMap((path) => files.paths.follow(path)?.path ?? []);
}
