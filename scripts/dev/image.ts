/** Wraps layers as `docker save` would, for measurements and tests. */
import { digestBytes } from "../../lib/evidence/digest.ts";

/** `config` has Docker's fields, such as `Cmd`. `compress` is applied to each layer. */
export function imageArchive(
  layers: readonly Uint8Array[],
  config: object,
  compress = (layer: Uint8Array): Uint8Array => layer,
): Promise<Uint8Array> {
  const rootfs = { type: "layers", diff_ids: layers.map(digestBytes) };
  const names = layers.map((_, at) => `${at}/layer.tar`);
  return new Bun.Archive({
    "manifest.json": JSON.stringify([{ Config: "config.json", RepoTags: ["service:1"], Layers: names }]),
    "config.json": JSON.stringify({ architecture: "amd64", os: "linux", config, rootfs }),
    ...Object.fromEntries(layers.map((layer, at) => [names[at], compress(layer)])),
  }).bytes();
}
