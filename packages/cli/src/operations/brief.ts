import { lstatSync, readFileSync, rmSync } from "node:fs";
import { dirname, isAbsolute, join, relative } from "node:path";
import { createLedger, orThrow, WatchError, wakePrompt } from "@watch/core";
import { byteLength, decodeText } from "@watch/core/internal";
import { renderBrief } from "@watch/probe";
import { briefOwner } from "@watch/probe/internal";
import { checkName } from "@watch/runtime/internal";
import { findLedger, ledgerPath } from "./ledger.ts";
import { type Project, requireWatch } from "./project.ts";
import { writeWhole } from "./write-whole.ts";

const BRIEF = ".claude/loop.md";
const MAX_READ_BYTES = 1024 * 1024;

/** Writes the `loop.md` that has a host's scheduler run one pass. It replaces only this watch's own. */
export async function writeBrief(
  project: Project,
  name: string,
  storeFlag = "",
): Promise<{ path: string; bytes: number }> {
  await requireWatch(project, name);
  const ledger = (await findLedger(project, name)) ?? createLedger(name);
  const located = ledgerPath(project, name);
  // The brief may be committed, so it names no folder outside the project.
  const path = isAbsolute(located) ? relative(project.dir, located) : located;
  const file = join(project.dir, BRIEF);
  const prompt = wakePrompt(ledger, { path });
  const plain = orThrow(renderBrief({ name, prompt, existing: readBrief(file) }));
  const brief = onStore(plain, storeFlag);
  // The flags count towards the host's limit, as would a prompt that much longer.
  orThrow(renderBrief({ name, prompt: prompt + ".".repeat(brief.length - plain.length) }));
  writeWhole(file, brief);
  return { path: BRIEF, bytes: byteLength(brief) };
}

/** Removes a watch's own brief, even after the watch has gone. */
export function removeBrief({ dir }: Project, name: string): { path: string; removed: boolean } {
  orThrow(checkName(name));
  const file = join(dir, BRIEF);
  const existing = readBrief(file);
  if (existing === undefined) return { path: BRIEF, removed: false };
  if (briefOwner(existing) !== name) throw notOurs(`${BRIEF} is not the brief of ${name}`);
  rmSync(file);
  return { path: BRIEF, removed: true };
}

/** A scheduler's shell may lack `WATCH_STORE`, so each step names the store. The prohibitions stay as written. */
function onStore(brief: string, storeFlag: string): string {
  const at = brief.lastIndexOf("\n## Steps\n");
  return brief.slice(0, at) + brief.slice(at).replace(/(`watchctl [^`]*)`/g, `$1${storeFlag}\``);
}

function readBrief(file: string): string | undefined {
  const folder = lstatSync(dirname(file), { throwIfNoEntry: false });
  if (folder && !folder.isDirectory()) throw notOurs(".claude is a link or a file");
  const stats = lstatSync(file, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (!stats.isFile() || stats.size > MAX_READ_BYTES) throw notOurs(`${BRIEF} was not written by watchctl`);
  return decodeText(readFileSync(file));
}

function notOurs(why: string): WatchError {
  return new WatchError("brief-not-ours", `${why}, so it was left alone. Move it away yourself.`);
}
