import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { failedReading, orThrow } from "@watch/core";
import { count, formatTime, MAX_OUTPUT_BYTES, validate } from "@watch/core/internal";
import * as z from "zod/mini";
import type { Probe } from "../probe.ts";
import { healthOf, type ProbeOptions, shapeFields, shapeReading } from "../shape.ts";
import { type Content, contentValue, toContent, toText } from "./content.ts";
import { digest, faultOf, locate, openRegular, pathSchema, readAt, type Scope } from "./file-access.ts";
import { listFolder } from "./folder.ts";

/** What a file probe's `select` and `healthy` are given beside the content. */
export interface FileFacts {
  /** The content, unparsed. */
  readonly text: string;
  /** In ISO 8601. For a folder, that of its newest file. */
  readonly modifiedAt: string;
}

export type FileOptions<Value = unknown> = ProbeOptions<unknown, Value, FileFacts>;

/**
 * A probe whose state is a file's text, parsed if it is JSON, or a folder's listing without `.kit` and
 * `.git`. Binary data reads as its size and hash. A missing path, a pipe or device, over 16 MiB or
 * 10,000 entries, or a path that has become a link out of its folder is a failed poll.
 *
 * @example file("build/status.json")
 */
export function file<Value = unknown>(path: string, options: FileOptions<Value> = {}): Probe<NoInfer<Value>> {
  orThrow(validate(pathSchema, path, "bad-probe", "file"));
  const schema = z.strictObject(shapeFields<unknown, FileFacts>());
  const shape = orThrow(validate(schema, options, "bad-probe", "file"));
  const { source = path, timeout } = shape;
  // Keyed by the resolved path, because watches in several folders may share this probe.
  const scopes = new Map<string, Scope>();

  return {
    source,
    timeout,
    ...healthOf(shape),
    async read({ signal, now: at, dir = "." }) {
      try {
        const address = resolve(dir, path);
        const { real, scope } = await locate(dir, path, scopes.get(address));
        scopes.set(address, scope);
        const stats = await stat(real);
        const { modified, ...content } = stats.isDirectory()
          ? await listFolder(real, signal)
          : { ...contentOf(await readWhole(real, stats.size), path), modified: stats.mtimeMs };
        const facts = { text: content.text, modifiedAt: formatTime(Math.floor(modified)) };
        const reading = await shapeReading<Value, unknown, FileFacts>(shape, contentValue(content), facts, {
          source,
          at,
        });
        return reading.measured ? { ...reading, modifiedAt: Math.floor(modified) } : reading;
      } catch (thrown) {
        return failedReading(faultOf(path, thrown), { source, at });
      }
    },
  };
}

/** The size is only a hint: a file may grow meanwhile, and those in `/proc` claim to be empty. */
async function readWhole(real: string, size: number): Promise<Buffer> {
  const handle = await openRegular(real);
  try {
    for (let most = size; most <= MAX_OUTPUT_BYTES; most = Math.min(most * 2 + 4096, MAX_OUTPUT_BYTES)) {
      const bytes = await readAt(handle, 0, most + 1);
      if (bytes.length <= most) return bytes;
      if (most === MAX_OUTPUT_BYTES) break;
    }
    throw new Error("The file is over the limit of 16 MiB. Follow it as a log, or watch its folder.");
  } finally {
    await handle.close();
  }
}

function contentOf(bytes: Buffer, path: string): Content {
  const text = toText(bytes);
  if (!isBinary(text)) return toContent(text, /\.json$/i.test(path));
  return { text: `binary data, ${count(bytes.length, "byte")}, sha256 ${digest(bytes)}` };
}

/** Text has no NUL, and few control characters beyond spacing and terminal colours. */
function isBinary(text: string): boolean {
  const sample = text.slice(0, 4096);
  const controls = sample.match(/\p{Cc}/gu)?.filter((found) => !"\t\n\r\f\b\x1b".includes(found)) ?? [];
  return text.includes("\0") || controls.length > sample.length / 16;
}
