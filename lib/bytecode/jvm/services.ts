/** Service providers: `META-INF/services` and a module's `provides`. The platform looks some up unasked. */

import { reasonOf } from "../../damage.ts";
import { JVM_FACTS } from "../../facts/jvm.ts";
import { type Node, Steps } from "../graph.ts";
import { type JavaClass, PLATFORM } from "./classes.ts";
import { slashed } from "./descriptors.ts";
import { textOf } from "./metadata.ts";
import type { World } from "./world.ts";

export class Services {
  private readonly providers = new Map<string, string[]>();
  /** The platform's services that wait for live code to use a package, by that package's prefix. */
  private readonly waiting = new Map<string, string[]>();

  constructor(private readonly world: World) {
    const list = (service: string, names: string[]) => this.providers.getOrInsert(slashed(service), []).push(...names);
    for (const archive of world.classes.archives)
      for (const entry of archive.resources) {
        const service = /(?:^|\/)META-INF\/services\/([^/]+)$/.exec(entry.name)?.[1];
        try {
          if (service) list(service, textOf(entry).replace(/#.*/g, "").match(/\S+/g) ?? []);
        } catch (error) {
          world.graph.blindSpot(undefined, reasonOf(error, "damaged-archive", `${entry.name} in ${archive.name}`));
        }
      }
    for (const { file } of world.classes.named("module-info").copies)
      for (const [service = "", ...names] of file?.provides ?? []) list(service, names);
  }

  /** A server asks for the services of its own interfaces, which a web archive leaves out. */
  start(isHosted: boolean): void {
    for (const service of this.providers.keys()) {
      const { outside } = this.world.classes.named(service);
      if (outside !== PLATFORM && !(outside && isHosted)) continue;
      const family = JVM_FACTS.lazyServices.find(({ services }) => services.some((each) => service.startsWith(each)));
      if (!family || isHosted) this.provide(undefined, service);
      else for (const prefix of family.usedBy) this.waiting.getOrInsert(prefix, []).push(service);
    }
  }

  /** Live code calls into this class of the platform. */
  uses(from: Node, { name }: JavaClass): void {
    for (const [prefix, services] of this.waiting)
      if (name.startsWith(prefix) && this.waiting.delete(prefix))
        for (const service of services) this.provide(from, service);
  }

  provide(from: Node | undefined, service: string): void {
    const { world } = this;
    for (const name of this.providers.get(service) ?? []) {
      const type = world.classes.named(slashed(name));
      const plain = type.called("<init>").filter(({ member }) => member.descriptor === "()V");
      world.construct(from, type, Steps.load, plain);
      for (const method of type.called("provider")) world.open(from, method, Steps.load);
    }
  }
}
