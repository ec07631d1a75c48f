/**
 * A native program as a subject. Its packages are those of the root's database. With this machine as the root, only
 * those that the process may load belong to the target.
 */
import { basename, join } from "node:path";
import { AssayError } from "../../error.ts";
import type { FileView } from "../../file-view.ts";
import type { Answer } from "../../graph/answer.ts";
import { type Installed, readInstalled } from "../../inventory/system/installed.ts";
import type { NativeAnalysis } from "../../native/analysis.ts";
import type { Process } from "../../native/loader/process.ts";
import { rootedView } from "../../rooted-view.ts";
import type { Reason } from "../../trace/vocabulary.ts";
import { analyseNative } from "../reach.ts";
import type { InstalledPackage, Subject, SubjectRequest } from "../subject.ts";
import { toResult } from "../verdict.ts";
