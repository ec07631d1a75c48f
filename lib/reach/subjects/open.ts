/** Chooses the kind of subject that a target is. */
import { AssayError } from "../../error.ts";
import type { FileView } from "../../file-view.ts";
import type { Subject, SubjectRequest } from "../subject.ts";

/** Undefined for a target of another kind. */
type Opener = (request: SubjectRequest, files: FileView) => Promise<Subject | undefined>;

/** The first to know the target takes it, so the particular come before the general. */
const KINDS: readonly Opener[] = [];

export async function openSubject(request: SubjectRequest, files: FileView): Promise<Subject> {
  for (const open of KINDS) {
    const subject = await open(request, files);
    if (subject) return subject;
  }
  throw new AssayError("not-a-program", {
    message: `${request.target} is nothing that can be triaged`,
    hint: "Name a program, a folder of source, an unpacked root or an image.",
  });
}
