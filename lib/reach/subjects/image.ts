/**
 * A container image, or an unpacked root, as a subject. Its proofs cover every program that its commands may start.
 * Its packages are its distribution's, its application's, and the modules of its Go programs.
 */
import { posix } from "node:path";
import { digestJson } from "../../evidence/digest.ts";
import { ELF_FACT_PACK } from "../../facts/elf.ts";
import { PROGRAM_FACT_PACK } from "../../facts/programs.ts";
import { PROTECTION_FACT_PACK } from "../../facts/protection.ts";
import type { Image } from "../../image/archive.ts";
import { Contents } from "../../image/contents.ts";
import { Starts } from "../../image/starts.ts";
import { readInstalled } from "../../inventory/system/installed.ts";
import type { RootedView } from "../../rooted-view.ts";
import { ANALYZER_DIGEST } from "../../trace/analyzer.ts";
import { type Assumption, distinctReasons, type Reason } from "../../trace/vocabulary.ts";
import type { InstalledPackage, Product, Subject, SubjectRequest } from "../subject.ts";
import { toResult } from "../verdict.ts";
import { openApplication } from "./application.ts";
import { EmbeddedPackages } from "./embedded.ts";
import { InstalledCode, type Usage } from "./installed.ts";
import { Processes } from "./processes.ts";
import { ImageLibraries } from "./surroundings.ts";

type Settings = Pick<Image, "commands" | "environment" | "workingFolder">;

const NO_ENTRY: Reason = { code: "no-entry", message: "nothing says which program is run in it" };
const NO_DATABASE: Reason = {
  code: "no-package-database",
  message: "it has no database of dpkg or apk, so its system files belong to no package",
};
/** What one process assumes, and the image's own assumptions replace. */
const PER_PROCESS = new Set(["entry-points", "own-process", "loader-environment"]);

export function openImage(request: SubjectRequest, image: Image): Promise<Subject> {
  const { reference, manifests, digest } = image;
  const repository = reference?.replace(/@.*|:[^/]*$/, "");
  // A tag may come to mean another image, so it is no name for this one.
  const name = posix.basename(repository ?? request.target).toWellFormed();
  const ids = repository
    ? manifests.map((each) => `pkg:oci/${encodeURIComponent(name)}@${encodeURIComponent(each)}`)
    : [];
  return open(
    request,
    new Contents(image.files),
    { kind: "image", name, digest, ...(ids.length > 0 && { ids }) },
    image,
  );
}

export function openRoot(request: SubjectRequest, files: RootedView): Promise<Subject> {
  const contents = new Contents(files);
  const product: Product = { kind: "root", name: posix.basename(request.target), digest: contents.digest() };
  return open(request, contents, product, { commands: [], environment: [], workingFolder: "/" });
}

async function open(
  request: SubjectRequest,
  contents: Contents,
  product: Product,
  settings: Settings,
): Promise<Subject> {
  const { environment, workingFolder } = settings;
  const commands =
    request.entries.length > 0 ? request.entries.map((entry) => wordsOf(entry, contents)) : settings.commands;
  const installed = readInstalled(contents.files);
  const libraries = new ImageLibraries(contents, installed, [...commands.flat(), ...environment].join("\n"));
  const processes = new Processes(contents, libraries, request.assume.includes("no-inlined-copies"));
  const starts = new Starts(contents, processes.launch);
  starts.follow(commands, environment, workingFolder);

  const isLifted = ({ code }: Reason): boolean =>
    code === "computed-start" && request.assume.includes("no-other-programs");
  const { true: lifted = [], false: blind = [] } = Object.groupBy(
    starts.blindSpots.values(),
    (each) => `${isLifted(each)}`,
  );
  const closed = contents.closed.map((folder) => ({
    code: "unreadable-folder",
    message: `${folder} could not be listed`,
  }));
  const unknowns = distinctReasons([
    ...(commands.length > 0 ? [] : [NO_ENTRY]),
    ...blind,
    ...closed,
    ...processes.unknowns,
  ]);
  const shown = commands.map((words) => words.join(" ")).join("; ");
  const assumptions: Assumption[] = [
    {
      code: "image-configuration",
      message: `Only this is run, with the image's own environment and files, and nothing by docker exec or from a mount: ${shown}.`,
    },
    ...(lifted.length > 0
      ? [
          {
            code: "no-other-programs",
            message: `No other program is started, though ${lifted
              .map(({ message }) => message)
              .sort()
              .join("; ")}.`,
          },
        ]
      : []),
  ];
  const restate: Usage["restate"] = (all) => distinctReasons(all.filter(({ code }) => !PER_PROCESS.has(code)));
  const usage = { runs: processes.runs, used: starts.used, unknowns, coversPrograms: true, assumptions, restate };
  const code = new InstalledCode(contents.files, installed, usage, false);
  const digests = {
    analyzer: ANALYZER_DIGEST,
    facts: digestJson([ELF_FACT_PACK, PROGRAM_FACT_PACK, PROTECTION_FACT_PACK]),
    configuration: digestJson({ commands, mode: request.mode, assume: [...new Set(request.assume)].sort() }),
    target: product.digest,
    input: product.digest,
  };
  const application = await openApplication(request, contents, installed, processes.launches);
  const embedded = new EmbeddedPackages(request, contents, application, usage, digests);
  const isSystem = (each: InstalledPackage): boolean => code.packages.has(each);
  const isListed = installed.packages.length + installed.unlisted.length > 0 || !installed.distribution;
  return {
    product,
    entries: processes.runs.flatMap(({ analysis }) => analysis.entries.filter(({ kind }) => kind === "program")),
    blindSpots: distinctReasons([...unknowns, ...processes.runs.flatMap(({ analysis }) => analysis.blindSpots())]),
    packages: [...code.packages.keys(), ...embedded.packages],
    unlisted: [...(isListed ? installed.unlisted : [NO_DATABASE]), ...embedded.unlisted],
    answerPackage: (each) =>
      isSystem(each) ? toResult(`${each.name}:*`, code.answerPackage(each), digests) : embedded.answer(each),
    answerFunction: (each, named) =>
      isSystem(each)
        ? toResult(`${each.name}:${named.name}`, code.answerFunction(each, named.name), digests)
        : embedded.answer(each, named),
  };
}

/** An entry is a path in the image, or a command with its arguments after spaces. */
const wordsOf = (entry: string, contents: Contents): string[] =>
  contents.fileAt(entry) ? [posix.join("/", entry)] : entry.trim().split(/\s+/);
