/**
 * The trace: one envelope for every claim about code, with a variant for each job.
 * It holds no clock and no machine path, so equal inputs give equal bytes.
 */
import { z } from "zod";
export declare const TRACE_SCHEMA = "assay.trace/v1";
export declare const Address: z.ZodString;
/** Where a path starts. `kind` says why that code runs: `program`, `export`, `initialiser` and so on. */
export declare const Entry: z.ZodUnion<readonly [z.ZodObject<{
    object: z.ZodString;
    address: z.ZodString;
    file: z.ZodString;
    line: z.ZodInt;
    kind: z.ZodString;
    function: z.ZodString;
}, z.core.$strip>, z.ZodObject<{
    object: z.ZodString;
    address: z.ZodString;
    kind: z.ZodString;
    function: z.ZodString;
}, z.core.$strip>, z.ZodObject<{
    file: z.ZodString;
    line: z.ZodInt;
    kind: z.ZodString;
    function: z.ZodString;
}, z.core.$strip>]>;
export type Entry = z.infer<typeof Entry>;
export declare const Hop: z.ZodUnion<readonly [z.ZodObject<{
    object: z.ZodString;
    address: z.ZodString;
    file: z.ZodString;
    line: z.ZodInt;
    function: z.ZodString;
    symbol: z.ZodOptional<z.ZodString>;
    target: z.ZodEnum<{
        complete: "complete";
        incomplete: "incomplete";
        unresolved: "unresolved";
    }>;
    via: z.ZodString;
    site: z.ZodOptional<z.ZodString>;
    data: z.ZodOptional<z.ZodLiteral<true>>;
}, z.core.$strip>, z.ZodObject<{
    object: z.ZodString;
    address: z.ZodString;
    function: z.ZodString;
    symbol: z.ZodOptional<z.ZodString>;
    target: z.ZodEnum<{
        complete: "complete";
        incomplete: "incomplete";
        unresolved: "unresolved";
    }>;
    via: z.ZodString;
    site: z.ZodOptional<z.ZodString>;
    data: z.ZodOptional<z.ZodLiteral<true>>;
}, z.core.$strip>, z.ZodObject<{
    file: z.ZodString;
    line: z.ZodInt;
    function: z.ZodString;
    symbol: z.ZodOptional<z.ZodString>;
    target: z.ZodEnum<{
        complete: "complete";
        incomplete: "incomplete";
        unresolved: "unresolved";
    }>;
    via: z.ZodString;
    site: z.ZodOptional<z.ZodString>;
    data: z.ZodOptional<z.ZodLiteral<true>>;
}, z.core.$strip>]>;
export type Hop = z.infer<typeof Hop>;
export declare const Witness: z.ZodObject<{
    kind: z.ZodString;
    provenance: z.ZodString;
    relation: z.ZodEnum<{
        may: "may";
        must: "must";
        no: "no";
        unknown: "unknown";
    }>;
}, z.core.$strip>;
export type Witness = z.infer<typeof Witness>;
export declare const Guard: z.ZodObject<{
    object: z.ZodOptional<z.ZodString>;
    address: z.ZodOptional<z.ZodString>;
    file: z.ZodOptional<z.ZodString>;
    line: z.ZodOptional<z.ZodInt>;
    kind: z.ZodString;
    effect: z.ZodEnum<{
        branches: "branches";
        constrains: "constrains";
        exits: "exits";
        returns: "returns";
        throws: "throws";
        "value-only": "value-only";
    }>;
    source: z.ZodOptional<z.ZodString>;
    function: z.ZodOptional<z.ZodString>;
}, z.core.$strip>;
export type Guard = z.infer<typeof Guard>;
/** The identities of all that a detection depends on. docs/trace.md says what each covers. */
export declare const DetectionDigests: z.ZodObject<{
    analyzer: z.ZodString;
    facts: z.ZodString;
    acquisition: z.ZodString;
    configuration: z.ZodString;
    population: z.ZodString;
    input: z.ZodString;
}, z.core.$strip>;
export type DetectionDigests = z.infer<typeof DetectionDigests>;
export declare const ReachTrace: z.ZodObject<{
    schema: z.ZodLiteral<"assay.trace/v1">;
    judgment: z.ZodEnum<{
        discharged: "discharged";
        indeterminate: "indeterminate";
        unguarded: "unguarded";
    }>;
    entry: z.ZodNullable<z.ZodUnion<readonly [z.ZodObject<{
        object: z.ZodString;
        address: z.ZodString;
        file: z.ZodString;
        line: z.ZodInt;
        kind: z.ZodString;
        function: z.ZodString;
    }, z.core.$strip>, z.ZodObject<{
        object: z.ZodString;
        address: z.ZodString;
        kind: z.ZodString;
        function: z.ZodString;
    }, z.core.$strip>, z.ZodObject<{
        file: z.ZodString;
        line: z.ZodInt;
        kind: z.ZodString;
        function: z.ZodString;
    }, z.core.$strip>]>>;
    hops: z.ZodArray<z.ZodUnion<readonly [z.ZodObject<{
        object: z.ZodString;
        address: z.ZodString;
        file: z.ZodString;
        line: z.ZodInt;
        function: z.ZodString;
        symbol: z.ZodOptional<z.ZodString>;
        target: z.ZodEnum<{
            complete: "complete";
            incomplete: "incomplete";
            unresolved: "unresolved";
        }>;
        via: z.ZodString;
        site: z.ZodOptional<z.ZodString>;
        data: z.ZodOptional<z.ZodLiteral<true>>;
    }, z.core.$strip>, z.ZodObject<{
        object: z.ZodString;
        address: z.ZodString;
        function: z.ZodString;
        symbol: z.ZodOptional<z.ZodString>;
        target: z.ZodEnum<{
            complete: "complete";
            incomplete: "incomplete";
            unresolved: "unresolved";
        }>;
        via: z.ZodString;
        site: z.ZodOptional<z.ZodString>;
        data: z.ZodOptional<z.ZodLiteral<true>>;
    }, z.core.$strip>, z.ZodObject<{
        file: z.ZodString;
        line: z.ZodInt;
        function: z.ZodString;
        symbol: z.ZodOptional<z.ZodString>;
        target: z.ZodEnum<{
            complete: "complete";
            incomplete: "incomplete";
            unresolved: "unresolved";
        }>;
        via: z.ZodString;
        site: z.ZodOptional<z.ZodString>;
        data: z.ZodOptional<z.ZodLiteral<true>>;
    }, z.core.$strip>]>>;
    witnesses: z.ZodArray<z.ZodObject<{
        kind: z.ZodString;
        provenance: z.ZodString;
        relation: z.ZodEnum<{
            may: "may";
            must: "must";
            no: "no";
            unknown: "unknown";
        }>;
    }, z.core.$strip>>;
    guards: z.ZodArray<z.ZodObject<{
        object: z.ZodOptional<z.ZodString>;
        address: z.ZodOptional<z.ZodString>;
        file: z.ZodOptional<z.ZodString>;
        line: z.ZodOptional<z.ZodInt>;
        kind: z.ZodString;
        effect: z.ZodEnum<{
            branches: "branches";
            constrains: "constrains";
            exits: "exits";
            returns: "returns";
            throws: "throws";
            "value-only": "value-only";
        }>;
        source: z.ZodOptional<z.ZodString>;
        function: z.ZodOptional<z.ZodString>;
    }, z.core.$strip>>;
    reasons: z.ZodArray<z.ZodObject<{
        code: z.ZodString;
        message: z.ZodString;
    }, z.core.$strip>>;
    assumptions: z.ZodOptional<z.ZodArray<z.ZodObject<{
        code: z.ZodString;
        message: z.ZodString;
    }, z.core.$strip>>>;
    job: z.ZodLiteral<"reach">;
    operation: z.ZodObject<{
        kind: z.ZodLiteral<"execute">;
        resource: z.ZodString;
        authority: z.ZodLiteral<"process">;
    }, z.core.$strip>;
    digests: z.ZodObject<{
        analyzer: z.ZodString;
        facts: z.ZodString;
        configuration: z.ZodString;
        target: z.ZodString;
        input: z.ZodString;
    }, z.core.$strip>;
}, z.core.$strip>;
export type ReachTrace = z.infer<typeof ReachTrace>;
export declare const AffectedTrace: z.ZodObject<{
    schema: z.ZodLiteral<"assay.trace/v1">;
    judgment: z.ZodEnum<{
        discharged: "discharged";
        indeterminate: "indeterminate";
        unguarded: "unguarded";
    }>;
    entry: z.ZodNullable<z.ZodUnion<readonly [z.ZodObject<{
        object: z.ZodString;
        address: z.ZodString;
        file: z.ZodString;
        line: z.ZodInt;
        kind: z.ZodString;
        function: z.ZodString;
    }, z.core.$strip>, z.ZodObject<{
        object: z.ZodString;
        address: z.ZodString;
        kind: z.ZodString;
        function: z.ZodString;
    }, z.core.$strip>, z.ZodObject<{
        file: z.ZodString;
        line: z.ZodInt;
        kind: z.ZodString;
        function: z.ZodString;
    }, z.core.$strip>]>>;
    hops: z.ZodArray<z.ZodUnion<readonly [z.ZodObject<{
        object: z.ZodString;
        address: z.ZodString;
        file: z.ZodString;
        line: z.ZodInt;
        function: z.ZodString;
        symbol: z.ZodOptional<z.ZodString>;
        target: z.ZodEnum<{
            complete: "complete";
            incomplete: "incomplete";
            unresolved: "unresolved";
        }>;
        via: z.ZodString;
        site: z.ZodOptional<z.ZodString>;
        data: z.ZodOptional<z.ZodLiteral<true>>;
    }, z.core.$strip>, z.ZodObject<{
        object: z.ZodString;
        address: z.ZodString;
        function: z.ZodString;
        symbol: z.ZodOptional<z.ZodString>;
        target: z.ZodEnum<{
            complete: "complete";
            incomplete: "incomplete";
            unresolved: "unresolved";
        }>;
        via: z.ZodString;
        site: z.ZodOptional<z.ZodString>;
        data: z.ZodOptional<z.ZodLiteral<true>>;
    }, z.core.$strip>, z.ZodObject<{
        file: z.ZodString;
        line: z.ZodInt;
        function: z.ZodString;
        symbol: z.ZodOptional<z.ZodString>;
        target: z.ZodEnum<{
            complete: "complete";
            incomplete: "incomplete";
            unresolved: "unresolved";
        }>;
        via: z.ZodString;
        site: z.ZodOptional<z.ZodString>;
        data: z.ZodOptional<z.ZodLiteral<true>>;
    }, z.core.$strip>]>>;
    witnesses: z.ZodArray<z.ZodObject<{
        kind: z.ZodString;
        provenance: z.ZodString;
        relation: z.ZodEnum<{
            may: "may";
            must: "must";
            no: "no";
            unknown: "unknown";
        }>;
    }, z.core.$strip>>;
    guards: z.ZodArray<z.ZodObject<{
        object: z.ZodOptional<z.ZodString>;
        address: z.ZodOptional<z.ZodString>;
        file: z.ZodOptional<z.ZodString>;
        line: z.ZodOptional<z.ZodInt>;
        kind: z.ZodString;
        effect: z.ZodEnum<{
            branches: "branches";
            constrains: "constrains";
            exits: "exits";
            returns: "returns";
            throws: "throws";
            "value-only": "value-only";
        }>;
        source: z.ZodOptional<z.ZodString>;
        function: z.ZodOptional<z.ZodString>;
    }, z.core.$strip>>;
    reasons: z.ZodArray<z.ZodObject<{
        code: z.ZodString;
        message: z.ZodString;
    }, z.core.$strip>>;
    assumptions: z.ZodOptional<z.ZodArray<z.ZodObject<{
        code: z.ZodString;
        message: z.ZodString;
    }, z.core.$strip>>>;
    job: z.ZodLiteral<"affected">;
    operation: z.ZodObject<{
        kind: z.ZodLiteral<"test">;
        resource: z.ZodString;
        authority: z.ZodLiteral<"process">;
    }, z.core.$strip>;
    digests: z.ZodObject<{
        analyzer: z.ZodString;
        facts: z.ZodString;
        configuration: z.ZodString;
        input: z.ZodString;
    }, z.core.$strip>;
}, z.core.$strip>;
export type AffectedTrace = z.infer<typeof AffectedTrace>;
export declare const DetectionTrace: z.ZodObject<{
    schema: z.ZodLiteral<"assay.trace/v1">;
    judgment: z.ZodEnum<{
        discharged: "discharged";
        indeterminate: "indeterminate";
        unguarded: "unguarded";
    }>;
    entry: z.ZodNullable<z.ZodUnion<readonly [z.ZodObject<{
        object: z.ZodString;
        address: z.ZodString;
        file: z.ZodString;
        line: z.ZodInt;
        kind: z.ZodString;
        function: z.ZodString;
    }, z.core.$strip>, z.ZodObject<{
        object: z.ZodString;
        address: z.ZodString;
        kind: z.ZodString;
        function: z.ZodString;
    }, z.core.$strip>, z.ZodObject<{
        file: z.ZodString;
        line: z.ZodInt;
        kind: z.ZodString;
        function: z.ZodString;
    }, z.core.$strip>]>>;
    hops: z.ZodArray<z.ZodUnion<readonly [z.ZodObject<{
        object: z.ZodString;
        address: z.ZodString;
        file: z.ZodString;
        line: z.ZodInt;
        function: z.ZodString;
        symbol: z.ZodOptional<z.ZodString>;
        target: z.ZodEnum<{
            complete: "complete";
            incomplete: "incomplete";
            unresolved: "unresolved";
        }>;
        via: z.ZodString;
        site: z.ZodOptional<z.ZodString>;
        data: z.ZodOptional<z.ZodLiteral<true>>;
    }, z.core.$strip>, z.ZodObject<{
        object: z.ZodString;
        address: z.ZodString;
        function: z.ZodString;
        symbol: z.ZodOptional<z.ZodString>;
        target: z.ZodEnum<{
            complete: "complete";
            incomplete: "incomplete";
            unresolved: "unresolved";
        }>;
        via: z.ZodString;
        site: z.ZodOptional<z.ZodString>;
        data: z.ZodOptional<z.ZodLiteral<true>>;
    }, z.core.$strip>, z.ZodObject<{
        file: z.ZodString;
        line: z.ZodInt;
        function: z.ZodString;
        symbol: z.ZodOptional<z.ZodString>;
        target: z.ZodEnum<{
            complete: "complete";
            incomplete: "incomplete";
            unresolved: "unresolved";
        }>;
        via: z.ZodString;
        site: z.ZodOptional<z.ZodString>;
        data: z.ZodOptional<z.ZodLiteral<true>>;
    }, z.core.$strip>]>>;
    witnesses: z.ZodArray<z.ZodObject<{
        kind: z.ZodString;
        provenance: z.ZodString;
        relation: z.ZodEnum<{
            may: "may";
            must: "must";
            no: "no";
            unknown: "unknown";
        }>;
    }, z.core.$strip>>;
    guards: z.ZodArray<z.ZodObject<{
        object: z.ZodOptional<z.ZodString>;
        address: z.ZodOptional<z.ZodString>;
        file: z.ZodOptional<z.ZodString>;
        line: z.ZodOptional<z.ZodInt>;
        kind: z.ZodString;
        effect: z.ZodEnum<{
            branches: "branches";
            constrains: "constrains";
            exits: "exits";
            returns: "returns";
            throws: "throws";
            "value-only": "value-only";
        }>;
        source: z.ZodOptional<z.ZodString>;
        function: z.ZodOptional<z.ZodString>;
    }, z.core.$strip>>;
    reasons: z.ZodArray<z.ZodObject<{
        code: z.ZodString;
        message: z.ZodString;
    }, z.core.$strip>>;
    assumptions: z.ZodOptional<z.ZodArray<z.ZodObject<{
        code: z.ZodString;
        message: z.ZodString;
    }, z.core.$strip>>>;
    job: z.ZodLiteral<"trace">;
    operation: z.ZodObject<{
        kind: z.ZodString;
        resource: z.ZodString;
        authority: z.ZodString;
    }, z.core.$strip>;
    packs: z.ZodArray<z.ZodObject<{
        digest: z.ZodString;
        reviewed: z.ZodBoolean;
    }, z.core.$strip>>;
    digests: z.ZodObject<{
        analyzer: z.ZodString;
        facts: z.ZodString;
        acquisition: z.ZodString;
        configuration: z.ZodString;
        population: z.ZodString;
        input: z.ZodString;
    }, z.core.$strip>;
}, z.core.$strip>;
export type DetectionTrace = z.infer<typeof DetectionTrace>;
export declare const Trace: z.ZodDiscriminatedUnion<[z.ZodObject<{
    schema: z.ZodLiteral<"assay.trace/v1">;
    judgment: z.ZodEnum<{
        discharged: "discharged";
        indeterminate: "indeterminate";
        unguarded: "unguarded";
    }>;
    entry: z.ZodNullable<z.ZodUnion<readonly [z.ZodObject<{
        object: z.ZodString;
        address: z.ZodString;
        file: z.ZodString;
        line: z.ZodInt;
        kind: z.ZodString;
        function: z.ZodString;
    }, z.core.$strip>, z.ZodObject<{
        object: z.ZodString;
        address: z.ZodString;
        kind: z.ZodString;
        function: z.ZodString;
    }, z.core.$strip>, z.ZodObject<{
        file: z.ZodString;
        line: z.ZodInt;
        kind: z.ZodString;
        function: z.ZodString;
    }, z.core.$strip>]>>;
    hops: z.ZodArray<z.ZodUnion<readonly [z.ZodObject<{
        object: z.ZodString;
        address: z.ZodString;
        file: z.ZodString;
        line: z.ZodInt;
        function: z.ZodString;
        symbol: z.ZodOptional<z.ZodString>;
        target: z.ZodEnum<{
            complete: "complete";
            incomplete: "incomplete";
            unresolved: "unresolved";
        }>;
        via: z.ZodString;
        site: z.ZodOptional<z.ZodString>;
        data: z.ZodOptional<z.ZodLiteral<true>>;
    }, z.core.$strip>, z.ZodObject<{
        object: z.ZodString;
        address: z.ZodString;
        function: z.ZodString;
        symbol: z.ZodOptional<z.ZodString>;
        target: z.ZodEnum<{
            complete: "complete";
            incomplete: "incomplete";
            unresolved: "unresolved";
        }>;
        via: z.ZodString;
        site: z.ZodOptional<z.ZodString>;
        data: z.ZodOptional<z.ZodLiteral<true>>;
    }, z.core.$strip>, z.ZodObject<{
        file: z.ZodString;
        line: z.ZodInt;
        function: z.ZodString;
        symbol: z.ZodOptional<z.ZodString>;
        target: z.ZodEnum<{
            complete: "complete";
            incomplete: "incomplete";
            unresolved: "unresolved";
        }>;
        via: z.ZodString;
        site: z.ZodOptional<z.ZodString>;
        data: z.ZodOptional<z.ZodLiteral<true>>;
    }, z.core.$strip>]>>;
    witnesses: z.ZodArray<z.ZodObject<{
        kind: z.ZodString;
        provenance: z.ZodString;
        relation: z.ZodEnum<{
            may: "may";
            must: "must";
            no: "no";
            unknown: "unknown";
        }>;
    }, z.core.$strip>>;
    guards: z.ZodArray<z.ZodObject<{
        object: z.ZodOptional<z.ZodString>;
        address: z.ZodOptional<z.ZodString>;
        file: z.ZodOptional<z.ZodString>;
        line: z.ZodOptional<z.ZodInt>;
        kind: z.ZodString;
        effect: z.ZodEnum<{
            branches: "branches";
            constrains: "constrains";
            exits: "exits";
            returns: "returns";
            throws: "throws";
            "value-only": "value-only";
        }>;
        source: z.ZodOptional<z.ZodString>;
        function: z.ZodOptional<z.ZodString>;
    }, z.core.$strip>>;
    reasons: z.ZodArray<z.ZodObject<{
        code: z.ZodString;
        message: z.ZodString;
    }, z.core.$strip>>;
    assumptions: z.ZodOptional<z.ZodArray<z.ZodObject<{
        code: z.ZodString;
        message: z.ZodString;
    }, z.core.$strip>>>;
    job: z.ZodLiteral<"reach">;
    operation: z.ZodObject<{
        kind: z.ZodLiteral<"execute">;
        resource: z.ZodString;
        authority: z.ZodLiteral<"process">;
    }, z.core.$strip>;
    digests: z.ZodObject<{
        analyzer: z.ZodString;
        facts: z.ZodString;
        configuration: z.ZodString;
        target: z.ZodString;
        input: z.ZodString;
    }, z.core.$strip>;
}, z.core.$strip>, z.ZodObject<{
    schema: z.ZodLiteral<"assay.trace/v1">;
    judgment: z.ZodEnum<{
        discharged: "discharged";
        indeterminate: "indeterminate";
        unguarded: "unguarded";
    }>;
    entry: z.ZodNullable<z.ZodUnion<readonly [z.ZodObject<{
        object: z.ZodString;
        address: z.ZodString;
        file: z.ZodString;
        line: z.ZodInt;
        kind: z.ZodString;
        function: z.ZodString;
    }, z.core.$strip>, z.ZodObject<{
        object: z.ZodString;
        address: z.ZodString;
        kind: z.ZodString;
        function: z.ZodString;
    }, z.core.$strip>, z.ZodObject<{
        file: z.ZodString;
        line: z.ZodInt;
        kind: z.ZodString;
        function: z.ZodString;
    }, z.core.$strip>]>>;
    hops: z.ZodArray<z.ZodUnion<readonly [z.ZodObject<{
        object: z.ZodString;
        address: z.ZodString;
        file: z.ZodString;
        line: z.ZodInt;
        function: z.ZodString;
        symbol: z.ZodOptional<z.ZodString>;
        target: z.ZodEnum<{
            complete: "complete";
            incomplete: "incomplete";
            unresolved: "unresolved";
        }>;
        via: z.ZodString;
        site: z.ZodOptional<z.ZodString>;
        data: z.ZodOptional<z.ZodLiteral<true>>;
    }, z.core.$strip>, z.ZodObject<{
        object: z.ZodString;
        address: z.ZodString;
        function: z.ZodString;
        symbol: z.ZodOptional<z.ZodString>;
        target: z.ZodEnum<{
            complete: "complete";
            incomplete: "incomplete";
            unresolved: "unresolved";
        }>;
        via: z.ZodString;
        site: z.ZodOptional<z.ZodString>;
        data: z.ZodOptional<z.ZodLiteral<true>>;
    }, z.core.$strip>, z.ZodObject<{
        file: z.ZodString;
        line: z.ZodInt;
        function: z.ZodString;
        symbol: z.ZodOptional<z.ZodString>;
        target: z.ZodEnum<{
            complete: "complete";
            incomplete: "incomplete";
            unresolved: "unresolved";
        }>;
        via: z.ZodString;
        site: z.ZodOptional<z.ZodString>;
        data: z.ZodOptional<z.ZodLiteral<true>>;
    }, z.core.$strip>]>>;
    witnesses: z.ZodArray<z.ZodObject<{
        kind: z.ZodString;
        provenance: z.ZodString;
        relation: z.ZodEnum<{
            may: "may";
            must: "must";
            no: "no";
            unknown: "unknown";
        }>;
    }, z.core.$strip>>;
    guards: z.ZodArray<z.ZodObject<{
        object: z.ZodOptional<z.ZodString>;
        address: z.ZodOptional<z.ZodString>;
        file: z.ZodOptional<z.ZodString>;
        line: z.ZodOptional<z.ZodInt>;
        kind: z.ZodString;
        effect: z.ZodEnum<{
            branches: "branches";
            constrains: "constrains";
            exits: "exits";
            returns: "returns";
            throws: "throws";
            "value-only": "value-only";
        }>;
        source: z.ZodOptional<z.ZodString>;
        function: z.ZodOptional<z.ZodString>;
    }, z.core.$strip>>;
    reasons: z.ZodArray<z.ZodObject<{
        code: z.ZodString;
        message: z.ZodString;
    }, z.core.$strip>>;
    assumptions: z.ZodOptional<z.ZodArray<z.ZodObject<{
        code: z.ZodString;
        message: z.ZodString;
    }, z.core.$strip>>>;
    job: z.ZodLiteral<"affected">;
    operation: z.ZodObject<{
        kind: z.ZodLiteral<"test">;
        resource: z.ZodString;
        authority: z.ZodLiteral<"process">;
    }, z.core.$strip>;
    digests: z.ZodObject<{
        analyzer: z.ZodString;
        facts: z.ZodString;
        configuration: z.ZodString;
        input: z.ZodString;
    }, z.core.$strip>;
}, z.core.$strip>, z.ZodObject<{
    schema: z.ZodLiteral<"assay.trace/v1">;
    judgment: z.ZodEnum<{
        discharged: "discharged";
        indeterminate: "indeterminate";
        unguarded: "unguarded";
    }>;
    entry: z.ZodNullable<z.ZodUnion<readonly [z.ZodObject<{
        object: z.ZodString;
        address: z.ZodString;
        file: z.ZodString;
        line: z.ZodInt;
        kind: z.ZodString;
        function: z.ZodString;
    }, z.core.$strip>, z.ZodObject<{
        object: z.ZodString;
        address: z.ZodString;
        kind: z.ZodString;
        function: z.ZodString;
    }, z.core.$strip>, z.ZodObject<{
        file: z.ZodString;
        line: z.ZodInt;
        kind: z.ZodString;
        function: z.ZodString;
    }, z.core.$strip>]>>;
    hops: z.ZodArray<z.ZodUnion<readonly [z.ZodObject<{
        object: z.ZodString;
        address: z.ZodString;
        file: z.ZodString;
        line: z.ZodInt;
        function: z.ZodString;
        symbol: z.ZodOptional<z.ZodString>;
        target: z.ZodEnum<{
            complete: "complete";
            incomplete: "incomplete";
            unresolved: "unresolved";
        }>;
        via: z.ZodString;
        site: z.ZodOptional<z.ZodString>;
        data: z.ZodOptional<z.ZodLiteral<true>>;
    }, z.core.$strip>, z.ZodObject<{
        object: z.ZodString;
        address: z.ZodString;
        function: z.ZodString;
        symbol: z.ZodOptional<z.ZodString>;
        target: z.ZodEnum<{
            complete: "complete";
            incomplete: "incomplete";
            unresolved: "unresolved";
        }>;
        via: z.ZodString;
        site: z.ZodOptional<z.ZodString>;
        data: z.ZodOptional<z.ZodLiteral<true>>;
    }, z.core.$strip>, z.ZodObject<{
        file: z.ZodString;
        line: z.ZodInt;
        function: z.ZodString;
        symbol: z.ZodOptional<z.ZodString>;
        target: z.ZodEnum<{
            complete: "complete";
            incomplete: "incomplete";
            unresolved: "unresolved";
        }>;
        via: z.ZodString;
        site: z.ZodOptional<z.ZodString>;
        data: z.ZodOptional<z.ZodLiteral<true>>;
    }, z.core.$strip>]>>;
    witnesses: z.ZodArray<z.ZodObject<{
        kind: z.ZodString;
        provenance: z.ZodString;
        relation: z.ZodEnum<{
            may: "may";
            must: "must";
            no: "no";
            unknown: "unknown";
        }>;
    }, z.core.$strip>>;
    guards: z.ZodArray<z.ZodObject<{
        object: z.ZodOptional<z.ZodString>;
        address: z.ZodOptional<z.ZodString>;
        file: z.ZodOptional<z.ZodString>;
        line: z.ZodOptional<z.ZodInt>;
        kind: z.ZodString;
        effect: z.ZodEnum<{
            branches: "branches";
            constrains: "constrains";
            exits: "exits";
            returns: "returns";
            throws: "throws";
            "value-only": "value-only";
        }>;
        source: z.ZodOptional<z.ZodString>;
        function: z.ZodOptional<z.ZodString>;
    }, z.core.$strip>>;
    reasons: z.ZodArray<z.ZodObject<{
        code: z.ZodString;
        message: z.ZodString;
    }, z.core.$strip>>;
    assumptions: z.ZodOptional<z.ZodArray<z.ZodObject<{
        code: z.ZodString;
        message: z.ZodString;
    }, z.core.$strip>>>;
    job: z.ZodLiteral<"trace">;
    operation: z.ZodObject<{
        kind: z.ZodString;
        resource: z.ZodString;
        authority: z.ZodString;
    }, z.core.$strip>;
    packs: z.ZodArray<z.ZodObject<{
        digest: z.ZodString;
        reviewed: z.ZodBoolean;
    }, z.core.$strip>>;
    digests: z.ZodObject<{
        analyzer: z.ZodString;
        facts: z.ZodString;
        acquisition: z.ZodString;
        configuration: z.ZodString;
        population: z.ZodString;
        input: z.ZodString;
    }, z.core.$strip>;
}, z.core.$strip>], "job">;
export type Trace = z.infer<typeof Trace>;
