import { realpathSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { WatchError } from "@watch/core";
import { decodeText, quote } from "@watch/core/internal";
import { ifThere, readIfThere } from "./files.ts";

const MAX_BYTES = 1024 * 1024;

/**
 * Reads a document that a ledger line cites. The ledger is data, so the path must stay inside the
 * project, links included. Line endings are left out of it, so that a checkout on Windows is no news.
 */
export function readCitedFile(dir: string, path: string): { path: string; text: string } {
  const real = ifThere(() => realpathSync(resolve(dir, path)));
  const inside = relative(realpathSync(dir), real ?? resolve(realpathSync(dir), path));
  if (inside.split(sep)[0] === ".." || isAbsolute(inside)) {
    throw new WatchError(
      "outside-project",
      `${quote(path)} is outside the project. Cite a file inside ${dir}.`,
    );
  }
  const bytes = real === undefined ? undefined : readIfThere(real, MAX_BYTES);
  if (!bytes)
    throw new WatchError("no-such-document", `${quote(path)} does not exist. Give its path from ${dir}.`);
  return {
    path: isAbsolute(path) ? inside.replaceAll(sep, "/") : path,
    text: decodeText(bytes).replace(/\r\n?/g, "\n"),
  };
}
