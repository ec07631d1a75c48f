/** A private Docker engine without networking, an image made from this machine's packages, and launches on them. */
import { chmodSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import Docker from "dockerode";
import { digestBytes } from "../../lib/evidence/digest.ts";
import { DIST, execute, ROOT } from "../support/assay.ts";
import { type ScratchRepository, scratchRepository } from "../support/repository.ts";
import { type TempFolder, tempFolder } from "../support/temp.ts";

export const TRUSTED = join(ROOT, "dist");
export const IMAGE = "assay-tests";

export async function until(holds: () => unknown, seconds = 120): Promise<void> {
  for (const end = Date.now() + seconds * 1000; !(await holds()); await Bun.sleep(100)) {
    if (Date.now() > end) throw new Error(`still not so after ${seconds} s: ${holds}`);
  }
}

export async function startEngine() {
  const folder = tempFolder();
  const socket = folder.join("docker.sock");
  const places = [
    "--data-root",
    folder.join("data"),
    "--exec-root",
    folder.join("exec"),
    "--pidfile",
    folder.join("pid"),
    "--config-file",
    folder.write("daemon.json", "{}"),
  ];
  const offline = [
    "--bridge",
    "none",
    "--iptables=false",
    "--ip6tables=false",
    "--ip-forward=false",
    "--ip-masq=false",
  ];
  const daemon = Bun.spawn(["dockerd", "--host", `unix://${socket}`, ...places, ...offline], {
    stdout: "ignore",
    stderr: Bun.file(folder.join("log")),
  });
  const docker = new Docker({ socketPath: socket, host: undefined, protocol: "http" });
  await until(() => {
    if (daemon.exitCode !== null) throw new Error(readFileSync(folder.join("log"), "utf8"));
    return docker.ping().catch(() => false);
  });

  const context = (name: string, path: string): void =>
    void folder.write(
      `config/contexts/meta/${digestBytes(name).slice(7)}/meta.json`,
      JSON.stringify({ Name: name, Endpoints: { docker: { Host: `unix://${path}` } } }),
    );
  context("private", socket);
  // Were it heeded, no launch would find its engine.
  const env = { DOCKER_CONFIG: folder.join("config"), DOCKER_HOST: `unix://${folder.join("nothing.sock")}` };
  const cli = (script: string, ...args: string[]) =>
    execute(["bash", "-o", "pipefail", "-c", script, "bash", ...args], {
      env: { ...env, DOCKER_HOST: `unix://${socket}` },
    });
  const source = (await execute([DIST, "--source-commit"])).stdout.trim();
  let outputs = 0;

  /** The command line of a launch, and its output folder. */
  function command(mode: string, flags: string[]) {
    const out = folder.join(`out ${outputs++}`);
    const pinned =
      mode === "profile"
        ? []
        : ["--trusted", TRUSTED, "--source", /^[0-9a-f]{40}$/.test(source) ? source : "0".repeat(40)];
    return {
      out,
      argv: [
        join(TRUSTED, "assay-pr-tests"),
        "--mode",
        "container",
        "--container-mode",
        mode,
        "--docker-context",
        "private",
        ...pinned,
        "--out",
        out,
        ...flags,
      ],
    };
  }
  const retained = (out: string, name: string) =>
    existsSync(join(out, name)) ? JSON.parse(readFileSync(join(out, name), "utf8")) : undefined;

  return {
    folder,
    docker,
    socket,
    env,
    context,
    cli,
    command,
    retained,
    containers: async () => (await docker.listContainers({ all: true })).map(({ Names }) => Names[0]),
    async launch(mode: string, ...flags: string[]) {
      const { out, argv } = command(mode, flags);
      const result = await execute(argv, { env });
      return { ...result, out, exported: retained(out, "export.json"), cleanup: retained(out, "cleanup.json") };
    },
    async stop() {
      daemon.kill();
      await daemon.exited;
      // The engine leaves its network namespace mounted.
      await execute(["umount", folder.join("exec/netns/default")]);
      folder[Symbol.dispose]();
    },
  };
}

export function freePort(): number {
  const probe = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  const { port } = probe;
  probe.stop(true);
  return port;
}

/** A registry in memory, on the loopback address. */
export async function startRegistry(folder: TempFolder) {
  const address = `127.0.0.1:${freePort()}`;
  const settings = folder.write(
    "registry.yml",
    JSON.stringify({ version: "0.1", storage: { inmemory: {} }, http: { addr: address } }),
  );
  const registry = Bun.spawn(["docker-registry", "serve", settings], { stdout: "ignore", stderr: "ignore" });
  await until(() => fetch(`http://${address}/v2/`).catch(() => false));
  return {
    address,
    async stop() {
      registry.kill();
      await registry.exited;
    },
  };
}

/** The container's user is not its owner. */
export function readableRepository(files: Record<string, string>): ScratchRepository {
  const repository = scratchRepository(files);
  chmodSync(repository.path, 0o755);
  return repository;
}
