/** What `assay verify` and `assay seal` conclude about a bundle. Consistent, signed and reproduced are separate claims. */
import { z } from "zod";
import type { Bundle } from "./bundle.js";
import { type Seal } from "./seal.js";
/** What running a bundle's job again showed. */
export declare const Rerun: z.ZodObject<{
    changedInputs: z.ZodArray<z.ZodString>;
    differences: z.ZodArray<z.ZodString>;
}, z.core.$strip>;
export type Rerun = z.infer<typeof Rerun>;
export declare const Verification: z.ZodObject<{
    schema: z.ZodLiteral<"assay.verification/v1">;
    bundle: z.ZodString;
    consistent: z.ZodLiteral<true>;
    signed: z.ZodNullable<z.ZodBoolean>;
    reproduced: z.ZodNullable<z.ZodBoolean>;
    manifest: z.ZodObject<{
        schema: z.ZodLiteral<"assay.bundle/v1">;
        kind: z.ZodString;
        scoring: z.ZodString;
        tool: z.ZodObject<{
            name: z.ZodLiteral<"assay">;
            version: z.ZodString;
            commit: z.ZodNullable<z.ZodString>;
        }, z.core.$strict>;
        inputs: z.ZodRecord<z.ZodString, z.ZodString>;
        enforcement: z.ZodObject<{
            level: z.ZodEnum<{
                host: "host";
                kernel: "kernel";
            }>;
            landlock: z.ZodNullable<z.ZodInt>;
            seccomp: z.ZodBoolean;
        }, z.core.$strip>;
    }, z.core.$strict>;
    sealedBy: z.ZodArray<z.ZodString>;
    missingSigners: z.ZodArray<z.ZodString>;
    rerun: z.ZodOptional<z.ZodObject<{
        changedInputs: z.ZodArray<z.ZodString>;
        differences: z.ZodArray<z.ZodString>;
    }, z.core.$strip>>;
}, z.core.$strip>;
export type Verification = z.infer<typeof Verification>;
export declare function verification(folder: string, { manifest, seals }: Bundle, keys: readonly Uint8Array[], rerun?: Rerun): Verification;
/** The bundle's envelope with one more signature. Those of other keys stay. */
export declare function withSeal({ statement, seals }: Bundle, seal: Seal): string;
