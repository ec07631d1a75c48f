/** What an admission reads and runs, worked out from its manifest and tables before there is a sandbox. */
import { basename, resolve } from "node:path";
import { gitPermissions } from "../../host/git-layout.ts";
import { combine, type Permissions } from "../../host/grants.ts";
import { ownProgram } from "../../host/machine.ts";
import { field, peek, strings } from "../../host/peek.ts";
import { readTable } from "./table.ts";

function repositoriesIn(table: string): string[] {
  const rows = peek(table, (text) => readTable(Buffer.from(text), table, ["id", "repository"]).rows) ?? [];
  return [...new Set(rows.flatMap(({ cells }) => cells.repository ?? []))];
}

/** `manifest` is unchecked, and its paths start at `folder`. The labels are not among them. */
export function subjectPermissions(folder: string, manifest: unknown): Permissions {
  const components = [field(manifest, "fitted")].flat();
  const paths = (holders: readonly unknown[], ...names: string[]): string[] =>
    holders
      .flatMap((holder) => names.flatMap((name) => strings(field(holder, name))))
      .map((path) => resolve(folder, path));
  const tables = [...paths([manifest], "population"), ...paths(components, "training")];
  const [repositories = folder] = paths([manifest], "repositories");
  const programs = components.flatMap((component) => strings(field(component, "command")).slice(0, 1));
  return combine(
    {
      read: [
        ...tables,
        ...paths([manifest], "packs", "budget"),
        ...paths(components, "files", "pools"),
        ...ownProgram(),
      ],
      run: ["git", ...programs.filter((program) => basename(program) === program)],
      temp: true,
    },
    ...tables.flatMap(repositoriesIn).map((name) => gitPermissions(resolve(repositories, name))),
  );
}
