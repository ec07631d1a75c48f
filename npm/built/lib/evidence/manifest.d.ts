/** A bundle's `manifest.json`: an in-toto Statement whose subjects are the bundle's documents. */
import { z } from "zod";
export declare const STATEMENT_TYPE = "https://in-toto.io/Statement/v1";
export declare const PREDICATE_TYPE = "urn:assay:bundle:v1";
export declare const BUNDLE_SCHEMA = "assay.bundle/v1";
/** What held a process to its grants, as observed from inside it. */
export declare const Enforcement: z.ZodObject<{
    level: z.ZodEnum<{
        host: "host";
        kernel: "kernel";
    }>;
    landlock: z.ZodNullable<z.ZodInt>;
    seccomp: z.ZodBoolean;
}, z.core.$strip>;
export type Enforcement = z.infer<typeof Enforcement>;
export declare const BundleManifest: z.ZodObject<{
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
export type BundleManifest = z.infer<typeof BundleManifest>;
export declare const Statement: z.ZodObject<{
    _type: z.ZodLiteral<"https://in-toto.io/Statement/v1">;
    subject: z.ZodArray<z.ZodObject<{
        name: z.ZodString;
        digest: z.ZodObject<{
            sha256: z.ZodString;
        }, z.core.$strict>;
    }, z.core.$strict>>;
    predicateType: z.ZodLiteral<"urn:assay:bundle:v1">;
    predicate: z.ZodObject<{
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
}, z.core.$strict>;
