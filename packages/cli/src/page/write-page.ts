import { randomUUID } from "node:crypto";
import { realpath, rename, rm, stat, writeFile } from "node:fs/promises";
import { WatchError } from "@watch/core";
import { codeOf, messageOf, quote } from "@watch/core/internal";
import type { Status } from "@watch/runtime";
import type { Project } from "../operations/project.ts";
import type { Unreadable } from "../operations/status.ts";
import { renderPage } from "./document.ts";
import { snapshots } from "./snapshot.ts";

/** Replaces `file` whole, with a page that only its owner can read. */
export async function writePage(
  project: Project,
  watches: readonly (Status | Unreadable)[],
  file: string,
): Promise<void> {
  const refusal = (why: string) =>
    new WatchError(
      "bad-file",
      `Cannot write ${quote(file)} (${why}). Give --html a file in a folder that exists and can be written.`,
    );
  // A rename would replace a device or a pipe.
  if ((await stat(file).catch(() => undefined))?.isFile() === false) throw refusal("not a regular file");

  const now = Date.now();
  const page = renderPage(await snapshots(project)(watches, () => true, now), now, { live: false });
  const target = await realpath(file).catch(() => file);
  const aside = `${target}.${randomUUID()}.new`;
  try {
    await writeFile(aside, page, { mode: 0o600, flag: "wx" });
    await rename(aside, target);
  } catch (thrown) {
    await rm(aside, { force: true }).catch(() => undefined);
    throw refusal(codeOf(thrown) ?? messageOf(thrown));
  }
}
