/**
 * A container image, from what `docker save` writes or from an OCI layout.
 * Its id is its configuration's digest, and each layer is checked against that configuration, so the id binds every file.
 */
import { z } from "zod";
import { AssayError } from "../error.ts";
import { Digest, digestBytes } from "../evidence/digest.ts";
import { parseDocument } from "../evidence/document.ts";
import { type RootedView, rootedView } from "../rooted-view.ts";
import { LayeredFiles } from "./layers.ts";
import { Allowance, damagedImage, readTar } from "./tar.ts";

const MAX_NESTING = 4;
/** Docker mounts about an eighth as many. */
const MAX_LAYERS = 1000;
/** How both formats name a file by its digest. */
const NAMED_BY_DIGEST = /([0-9a-f]{64})(?:\.json)?$/;

const Words = z.array(z.string()).nullish();

const Configuration = z.object({
  config: z
    .object({
      Entrypoint: Words,
      Cmd: Words,
      Env: Words,
      Shell: Words,
      WorkingDir: z.string().nullish(),
      Healthcheck: z.object({ Test: Words }).nullish(),
    })
    .nullish(),
  rootfs: z.object({ diff_ids: z.array(Digest).nullish() }),
});

const DockerManifest = z.array(z.object({ Config: z.string(), RepoTags: Words, Layers: Words }));

const Descriptor = z.object({
  digest: Digest,
  platform: z.object({ os: z.string(), architecture: z.string() }).optional(),
  annotations: z.record(z.string(), z.string()).optional(),
});

/** An index or a manifest. */
const OciDocument = z.object({
  manifests: z.array(Descriptor).optional(),
  config: Descriptor.optional(),
  layers: z.array(Descriptor).optional(),
});

export interface Image {
  files: RootedView;
  digest: Digest;
  /** Its reference, such as `docker.io/library/nginx:1.27`, where it has one. */
  reference: string | undefined;
  /** Of its manifest and of the indexes above that, by which a registry would know it. */
  manifests: Digest[];
  /** What a container of it runs: its command, and its health check. */
  commands: string[][];
  environment: string[];
  workingFolder: string;
}

interface Listed extends Pick<Image, "reference" | "manifests"> {
  configuration: string;
  layers: string[];
}

export const isLayout = (folder: RootedView): boolean =>
  folder.kind("/oci-layout") !== undefined && folder.kind("/index.json") !== undefined;

export async function readImageArchive(name: string, bytes: Uint8Array): Promise<Image> {
  const files = new LayeredFiles();
  files.apply(name, (await readTar(name, bytes, new Allowance(), false)).entries);
  return readImage(name, rootedView(files));
}

export async function readImage(name: string, layout: RootedView): Promise<Image> {
  const read = (path: string): Uint8Array => {
    if (layout.paths.follow(path)?.kind !== "file") throw damagedImage(`${name} lacks ${path}`);
    return layout.read(`/${path}`);
  };
  const { configuration, layers, ...names } = onlyImage(name, listImages(name, layout, read));
  if (layers.length > MAX_LAYERS) throw damagedImage(`${name} has more than ${MAX_LAYERS} layers`);
  const bytes = checked(name, configuration, read(configuration));
  const { config, rootfs } = parseDocument(Configuration, bytes, { name: `the configuration of ${name}` });
  const digests = rootfs.diff_ids ?? [];
  if (digests.length !== layers.length)
    throw damagedImage(`${name} has ${layers.length} layers, and its configuration names ${digests.length}`);
  const allowance = new Allowance();
  const files = new LayeredFiles(allowance);
  for (const [at, path] of layers.entries()) {
    const layer = `layer ${at + 1} of ${name}`;
    const { entries, digest } = await readTar(layer, read(path), allowance);
    if (digest !== digests[at]) throw damagedImage(`${layer} is not the one that its configuration names`);
    files.apply(layer, entries);
  }
  const [form, ...check] = config?.Healthcheck?.Test ?? [];
  const health =
    form === "CMD-SHELL" ? [...(config?.Shell ?? ["/bin/sh", "-c"]), ...check] : form === "CMD" ? check : [];
  const command = [...(config?.Entrypoint ?? []), ...(config?.Cmd ?? [])];
  return {
    ...names,
    files: rootedView(files),
    digest: digestBytes(bytes),
    commands: command.length === 0 ? [] : [command, ...(health.length > 0 ? [health] : [])],
    environment: config?.Env ?? [],
    workingFolder: config?.WorkingDir || "/",
  };
}

function checked(name: string, path: string, bytes: Uint8Array): Uint8Array {
  const hex = NAMED_BY_DIGEST.exec(path)?.[1];
  if (hex !== undefined && digestBytes(bytes) !== `sha256:${hex}`)
    throw damagedImage(`${path} in ${name} has another digest`);
  return bytes;
}

function listImages(name: string, layout: RootedView, read: (path: string) => Uint8Array): Listed[] {
  const parse = <Schema extends z.ZodType>(schema: Schema, path: string) =>
    parseDocument(schema, checked(name, path, read(path)), { name: `${path} in ${name}` });
  const blob = ({ digest }: { digest: Digest }): string => `blobs/${digest.replace(":", "/")}`;
  const below = (document: z.infer<typeof OciDocument>, manifests: Digest[], reference?: string): Listed[] => {
    const { config, layers = [] } = document;
    if (config) return [{ configuration: blob(config), layers: layers.map(blob), manifests, reference }];
    // Other platforms' images are often listed and left out. Attestations have the platform `unknown`.
    const held = (document.manifests ?? []).filter(
      (each) => each.platform?.os !== "unknown" && layout.kind(`/${blob(each)}`),
    );
    const usual = held.filter(
      ({ platform }) => !platform || `${platform.os}/${platform.architecture}` === "linux/amd64",
    );
    const distinct = new Map((usual.length > 0 ? usual : held).map((each) => [each.digest, each]));
    if (manifests.length > MAX_NESTING || distinct.size > 1) throw several(name);
    return [...distinct.values()].flatMap((each) => {
      const own =
        each.annotations?.["io.containerd.image.name"] ?? each.annotations?.["org.opencontainers.image.ref.name"];
      return below(parse(OciDocument, blob(each)), [...manifests, each.digest], reference ?? own);
    });
  };
  const listed = isLayout(layout) ? below(parse(OciDocument, "index.json"), []) : [];
  if (listed.length > 0 || !layout.kind("/manifest.json")) return listed;
  return parse(DockerManifest, "manifest.json").map(({ Config, RepoTags, Layers }) => ({
    configuration: Config,
    layers: Layers ?? [],
    reference: RepoTags?.[0],
    manifests: [],
  }));
}

const several = (name: string): AssayError =>
  new AssayError("several-images", {
    message: `${name} holds more than one image`,
    hint: "Save each image in an archive of its own.",
  });

function onlyImage(name: string, [first, second]: Listed[]): Listed {
  if (second) throw several(name);
  if (first) return first;
  throw new AssayError("not-an-image", {
    message: `${name} is an archive with no container image in it`,
    hint: "Write one with `docker save`. If it is a file system, unpack it and name that folder, with --entry.",
  });
}
