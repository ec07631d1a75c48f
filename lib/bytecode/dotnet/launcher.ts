/** Recognises the native executable that the SDK puts before an assembly, which a single-file publication packs it into. */
import { bufferOf } from "../../reader.ts";

/** The SHA-256 of ".net core bundle". In every launcher since .NET Core 3, the bundle's offset comes before it. */
const MARK = Buffer.from("8b1202b96a612038727b930214d7a03213f5b9e6efae3318ee3b2dce24b36aae", "hex");
const OFFSET_SIZE = 8;
/** A scanner holds the mark too, but not the name of the function that a launcher calls. */
const CALLED = "hostfxr_main_startupinfo";

/** Where the header of its bundle lies, or 0 if it has none. Undefined for a file that is no launcher. */
export function bundleOffset(bytes: Uint8Array): number | undefined {
  const buffer = bufferOf(bytes);
  const at = buffer.indexOf(MARK, OFFSET_SIZE);
  const isLauncher = at >= 0 && (buffer.includes(CALLED) || buffer.includes(Buffer.from(CALLED, "utf16le")));
  return isLauncher ? Number(buffer.readBigUInt64LE(at - OFFSET_SIZE)) : undefined;
}
