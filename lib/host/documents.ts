/** What the host says about itself. The rest of `host/` imports only the types, so that start-up loads no zod. */
import { z } from "zod";

export const PERMISSIONS_SCHEMA = "assay.permissions/v1";

/** Everything that a script may do. Paths are real and sorted; a folder covers all that lies beneath it. */
export const Grants = z.object({
  read: z.array(z.string()),
  write: z.array(z.string()),
  run: z.array(z.string()),
  /** Variable names. A final `*` matches any ending. */
  env: z.array(z.string()),
  net: z.boolean(),
  /** Private temporary folders, to read and write. */
  temp: z.boolean(),
});
export type Grants = z.infer<typeof Grants>;

export const PermissionsReport = z.object({
  schema: z.literal(PERMISSIONS_SCHEMA),
  command: z.string(),
  ...Grants.shape,
});

export const Hardware = z.object({
  cpu: z.string(),
  cores: z.int().positive(),
  /** The operating system and architecture, such as `linux-x64`. */
  platform: z.string(),
});
export type Hardware = z.infer<typeof Hardware>;
