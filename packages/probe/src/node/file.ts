import { stat } from "node:fs/promises";
import { resolve } from "node:path";
import { failedReading, orThrow } from "@watch/core";
import { formatTime, MAX_OUTPUT_BYTES, validate } from "@watch/core/internal";
import * as z from "zod/mini";
import { type Content, contentValue, toContent } from "../content.ts";
import type { Probe } from "../probe.ts";
import { healthOf, type ProbeOptions, type Shape, shapeFields, shapeReading } from "../shape.ts";
import { faultOf, locate, openRegular, pathSchema, readAt, type Scope } from "./file-access.ts";
import { listFolder } from "./folder.ts";
import { isBinary, lastFrames, sizeAndHash, toText, withFormer } from "./text.ts";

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
    async read({ signal, now: at, dir = ".", wantsFormer }) {
      try {
        const address = resolve(dir, path);
        const { real, scope } = await locate(dir, path, scopes.get(address));
        scopes.set(address, scope);
        const stats = await stat(real);
        const { modified, former, ...content }: Found = stats.isDirectory()
          ? await listFolder(real, signal)
          : { ...contentOf(await readWhole(real, stats.size), path), modified: stats.mtimeMs };
        const modifiedAt = formatTime(Math.floor(modified));
        const read = (content: Content, how: Shape<unknown, FileFacts>) =>
          shapeReading<Value, unknown, FileFacts>(
            how,
            contentValue(content),
            { text: content.text, modifiedAt },
            { source, at },
          );
        const before =
          former && wantsFormer?.() !== false
            ? await read(former, { ...shape, healthy: undefined })
            : undefined;
        const reading = withFormer(await read(content, shape), before);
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

interface Found extends Content {
  modified: number;
  /** The content with its carriage returns, if it had any. */
  former?: Content;
}

function contentOf(bytes: Buffer, path: string): Omit<Found, "modified"> {
  const text = toText(bytes);
  if (isBinary(text)) return { text: sizeAndHash(bytes) };
  const declared = /\.json$/i.test(path);
  const shown = lastFrames(text, bytes);
  return { ...toContent(shown, declared), ...(shown !== text && { former: toContent(text, declared) }) };
}
