/**
 * Loads a corpus: every manifest beneath a folder, as one case for each sink.
 * A case keeps what the analyzer is asked apart from the label that it is scored against.
 */
import { dirname, join, posix } from "node:path";
import { AssayError } from "../error.ts";
import { type Digest, digestJson } from "../evidence/digest.ts";
import { parseDocument } from "../evidence/document.ts";
import type { FileView } from "../file-view.ts";
import { byText } from "../order.ts";
import { follow, walk } from "../walk.ts";
import { loadBytecodeFixture } from "./bytecode-fixture.ts";
import { caseName } from "./documents.ts";
import { type Fixture, loadFixture } from "./fixture.ts";
import { type Label, truthOf } from "./labels.ts";
import {
  type Cohort,
  CorpusIndex,
  DEFAULT_COHORT,
  INDEX_FILE,
  MANIFEST_FILE,
  Manifest,
  type Sink,
} from "./manifest.ts";
import { functionName } from "./signature.ts";
import { loadSourceFixture } from "./source-fixture.ts";
import type { Landmarks } from "./witness.ts";

export interface Question {
  fixture: Fixture;
  /** As `assay reach --sink` takes it. */
  sink: string;
  /** The same in parts, for analyzers that take no address, or no name. `object` is a file or a package. */
  name: string;
  object: string;
  address: string | undefined;
}

export interface Case {
  sampleId: string;
  sinkId: string;
  cohort: string;
  cveId: string | undefined;
  question: Question;
  label: Label;
  landmarks: Landmarks;
  /** Covers the sink as asked, its label and the landmarks. */
  labelDigest: Digest;
}

export interface Corpus {
  version: string;
  cohorts: Cohort[];
  /** Sorted by sample and sink. */
  cases: Case[];
}

function normalAddress(address: string): string {
  return `0x${BigInt(address).toString(16)}`;
}

/**
 * Whether a reply's words for a sink mean this one: its name or address, perhaps after its object. In bytecode the name
 * may also have its package, however that is joined to it.
 */
export function asksAbout({ fixture, sink, name, object, address }: Question, words: string): boolean {
  const place = words.startsWith(`${object}:`) ? words.slice(object.length + 1) : words;
  if (fixture.bytecode) {
    const dotted = (text: string): string => `.${text.replace(/::|[#/+$]/g, ".")}`;
    const said = dotted(functionName(place));
    return words === sink || (!said.includes(":") && said.endsWith(dotted(name)));
  }
  return (
    words === sink || (/^0x[0-9a-f]+$/i.test(place) ? normalAddress(place) === address : functionName(place) === name)
  );
}

function questionOf({ object, address: written, signature, sourceLine }: Sink, fixture: Fixture): Question {
  const name = functionName(signature);
  const address = written && !fixture.mode ? normalAddress(written) : undefined;
  const place = (fixture.mode && !fixture.bytecode ? sourceLine : address) ?? name;
  const sink = object ? `${object}:${place}` : `${place}`;
  return { fixture, sink, name, object: object ?? (fixture.mode ? "" : posix.basename(fixture.target)), address };
}

function landmarksOf(manifest: Manifest, { target, mode }: Fixture): Landmarks {
  if (mode) {
    const names = manifest.sinks.flatMap(({ expectedPaths }) => expectedPaths?.flat().map(functionName) ?? []);
    return { places: [], complete: true, names: [...new Set(names)].sort() };
  }
  const places: { name: string; object?: string; address?: string | null }[] = [
    ...(manifest.entrypoints ?? []),
    ...manifest.sinks.map(({ signature, object, address }) => ({ name: signature, object, address })),
    ...(manifest.functions ?? []),
  ];
  return {
    places: places.flatMap(({ name, object = posix.basename(target), address }) =>
      address ? [{ name: functionName(name), object, address: normalAddress(address) }] : [],
    ),
    complete: manifest.functions !== undefined,
  };
}

function casesOf(manifest: Manifest, fixture: Fixture, cohort: string): Case[] {
  const landmarks = landmarksOf(manifest, fixture);
  return manifest.sinks.map((sink) => {
    const question = questionOf(sink, fixture);
    const label = {
      expected: sink.expected,
      expectedPaths: sink.expectedPaths?.map((path) => path.map(functionName)) ?? null,
      expectedUnreachableReasons: sink.expectedUnreachableReasons?.toSorted() ?? null,
    };
    const labelDigest = digestJson({ sink: question.sink, label, landmarks });
    return {
      sampleId: manifest.sampleId,
      sinkId: sink.sinkId,
      cohort,
      cveId: sink.cveId ?? undefined,
      question,
      label,
      landmarks,
      labelDigest,
    };
  });
}

/** A sample whose manifest is spelled otherwise would be left out without a word, and its labels not be withheld. */
function requireExactNames(root: string, paths: readonly string[]): readonly string[] {
  const misspelled = paths.find(
    (path) => posix.basename(path).toLowerCase() === MANIFEST_FILE && !path.endsWith(MANIFEST_FILE),
  );
  if (misspelled === undefined) return paths;
  throw new AssayError("manifest-misnamed", {
    message: `${join(root, misspelled)} has capitals in its name`,
    hint: `Rename it to ${MANIFEST_FILE}.`,
  });
}

/** Each sample's folder, as a prefix, with the files that lie nearer to its manifest than to any other. */
function groupBySample(paths: readonly string[]): Map<string, string[]> {
  const prefixOf = (path: string): string => path.slice(0, path.lastIndexOf("/") + 1);
  const manifests = paths.filter((path) => posix.basename(path) === MANIFEST_FILE);
  const samples = new Map(manifests.map((path) => [prefixOf(path), [] as string[]]));
  for (const path of paths) {
    let prefix = prefixOf(path);
    while (prefix && !samples.has(prefix)) prefix = prefixOf(prefix.slice(0, -1));
    samples.get(prefix)?.push(path.slice(prefix.length));
  }
  return samples;
}

/** `corpus.json` lies in the corpus's folder or in the one above. */
function readIndex(files: FileView, root: string): Omit<Corpus, "cases"> {
  const path = [root, dirname(root)].map((folder) => join(folder, INDEX_FILE)).find((place) => files.kind(place));
  const index = path ? parseDocument(CorpusIndex, files.read(path), { name: path }) : {};
  const { cohorts = [DEFAULT_COHORT] } = index;
  const ids = new Map<string, string>();
  for (const [at, { id }] of cohorts.entries()) claim(ids, "cohort", id, `${path} (cohorts.${at})`);
  return { version: index.version ?? index.corpusVersion ?? "unversioned", cohorts };
}

function cohortOf({ cohort }: Manifest, cohorts: readonly Cohort[], path: string): Cohort {
  const found = cohorts.find(({ id }) => cohort === undefined || id === cohort);
  if (found) return found;
  throw new AssayError("unknown-cohort", {
    message: `${path} names the cohort ${cohort}, which ${INDEX_FILE} does not declare`,
    hint: `Declare it there, or use one of: ${cohorts.map(({ id }) => id).join(", ")}.`,
  });
}

/** A sidecar that names no dead case of its cohort would check nothing, and say nothing of it. */
export function requireSidecars({ cohorts, cases }: Corpus): void {
  for (const { id, sidecar } of cohorts) {
    if (
      sidecar === undefined ||
      cases.some((each) => each.cohort === id && caseName(each) === sidecar && truthOf(each.label) === "dead")
    )
      continue;
    throw new AssayError("unknown-control", {
      message: `the sidecar of the cohort ${id} is ${sidecar}, which is not one of its dead cases`,
      hint: `Name one as SAMPLE/SINK in ${INDEX_FILE}.`,
    });
  }
}

/** The ids of the cohorts that are `wanted`, in the corpus's order; all of them by default. */
export function cohortsAmong({ cohorts }: Corpus, wanted: readonly string[] | undefined, who: string): string[] {
  const known = cohorts.map(({ id }) => id);
  const unknown = wanted?.find((id) => !known.includes(id));
  if (unknown === undefined) return known.filter((id) => wanted?.includes(id) ?? true);
  throw new AssayError("unknown-cohort", {
    message: `${who} names the cohort ${unknown}, which the corpus does not have`,
    hint: `Use one of: ${known.join(", ")}.`,
  });
}

function claim(owners: Map<string, string>, what: string, id: string, owner: string): void {
  const earlier = owners.get(id);
  if (earlier !== undefined) {
    throw new AssayError("duplicate-id", {
      message: `the ${what} ${JSON.stringify(id)} appears in ${earlier} and again in ${owner}`,
      hint: `Give each its own ${what}.`,
    });
  }
  owners.set(id, owner);
}

/** `root` is absolute. */
export function loadCorpus(files: FileView, root: string): Corpus {
  const { kind } = follow(files, root);
  const samples =
    kind === "directory" ? groupBySample(requireExactNames(root, walk(files, root))) : new Map<string, string[]>();
  if (samples.size === 0) {
    const problem = kind === "directory" ? `holds no ${MANIFEST_FILE}` : kind ? "is not a folder" : "does not exist";
    throw new AssayError("corpus-missing", {
      message: `${root} ${problem}`,
      hint: `Give a folder that has a ${MANIFEST_FILE} and a binary or source for each sample, at any depth.`,
    });
  }

  const index = readIndex(files, root);
  const sampleIds = new Map<string, string>();
  const cases = [...samples].flatMap(([prefix, names]) => {
    const path = join(root, prefix, MANIFEST_FILE);
    const manifest = parseDocument(Manifest, files.read(path), { name: path });
    claim(sampleIds, "sampleId", manifest.sampleId, path);
    const sinkIds = new Map<string, string>();
    for (const [at, { sinkId }] of manifest.sinks.entries()) claim(sinkIds, "sinkId", sinkId, `${path} (sinks.${at})`);
    const cohort = cohortOf(manifest, index.cohorts, path);
    const isSource = manifest.sourceFolder !== undefined && manifest.binary === undefined;
    const loadFolder = manifest.compiledFolder ? loadBytecodeFixture : isSource && loadSourceFixture;
    const fixture = loadFolder ? loadFolder(files, path, manifest, cohort) : loadFixture(files, path, manifest, names);
    return casesOf(manifest, fixture, cohort.id);
  });
  cases.sort((a, b) => byText(a.sampleId, b.sampleId) || byText(a.sinkId, b.sinkId));
  return { ...index, cases };
}
