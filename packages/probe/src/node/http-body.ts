import type { Transform } from "node:stream";
import { createBrotliDecompress, createInflateRaw, createUnzip } from "node:zlib";
import { MAX_OUTPUT_BYTES, messageOf, quote } from "@watch/core/internal";

export interface BodyReader {
  write(chunk: Buffer): void;
  end(): void;
  cancel(): void;
}

/** Gathers a body, decompressing it as it arrives. The limit holds both before and after that. */
export function readBody(
  encoding: string,
  done: (bytes: Buffer) => void,
  fail: (error: Error) => void,
): BodyReader {
  const chunks: Buffer[] = [];
  let inflater: Transform | undefined;
  let received = 0;
  let kept = 0;
  const overflow = () =>
    fail(new Error("The body is over the limit of 16 MiB. Ask for a smaller part of it."));
  const finish = () => done(Buffer.concat(chunks));
  const keep = (chunk: Buffer) => {
    kept += chunk.length;
    if (kept > MAX_OUTPUT_BYTES) overflow();
    else chunks.push(chunk);
  };
  const corrupt = (cause: unknown) =>
    fail(new Error(`Cannot decompress the body as ${quote(encoding)}: ${messageOf(cause)}.`));

  return {
    write(chunk) {
      if (received === 0 && chunk.length > 0) {
        if (/zstd|compress|,/.test(encoding)) return corrupt("only one of gzip, deflate and br is supported");
        inflater = inflaterFor(encoding, chunk)?.on("data", keep).on("error", corrupt);
      }
      received += chunk.length;
      if (received > MAX_OUTPUT_BYTES) overflow();
      else if (inflater) inflater.write(chunk);
      else keep(chunk);
    },
    end() {
      // An inflater ends by itself at bytes that trail its data, perhaps long before the reply does.
      if (!inflater || inflater.readableEnded) finish();
      else inflater.on("end", finish).end();
    },
    cancel: () => inflater?.destroy(),
  };
}

function inflaterFor(encoding: string, [first = 0]: Buffer): Transform | undefined {
  if (encoding === "br") return createBrotliDecompress();
  if (encoding === "gzip" || encoding === "x-gzip") return createUnzip();
  // Some servers leave out the zlib wrapper, whose first byte names method 8.
  if (encoding === "deflate") return (first & 0x0f) === 8 ? createUnzip() : createInflateRaw();
  return undefined;
}
