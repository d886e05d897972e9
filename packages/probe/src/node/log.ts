import { stat } from "node:fs/promises";
import { dirname } from "node:path";
import {
  type Duration,
  failedReading,
  orThrow,
  type Reading,
  type StreamBatch,
  streamReading,
} from "@watch/core";
import { codeOf, functionSchema, validate } from "@watch/core/internal";
import * as z from "zod/mini";
import { applyMasks } from "../masks.ts";
import type { PollContext, Probe } from "../probe.ts";
import { healthOf, judged, type ProbeOptions, shapeFields } from "../shape.ts";
import { faultOf, locate, pathSchema, scopeSchema } from "./file-access.ts";
import { Batch, type LineFilter, type LinePattern } from "./log-batch.ts";
import { catchUp } from "./log-catch-up.ts";
import { exists, type GlobCursor, globCursorSchema, NoMatch, readGlob } from "./log-glob.ts";
import { lastLineStart, readLines } from "./log-lines.ts";
import { endOf, holds, type LogFile, openLogFile, type Position, positionAt } from "./log-position.ts";
import { planReading, progressSchema } from "./log-rotation.ts";
import { tailOf } from "./log-tail.ts";

const ATTEMPTS = 3;
/** A poll stops reading after this share of its timeout, so that it keeps its progress. */
const READING_SHARE = 1 / 3;
/** A writer goes on with a renamed file until it is told to reopen, so the newest few stay followed. */
const FOLLOWED = 2;
const UNKNOWN_CURSOR =
  "The stored place is not one in this log, so there is a possible gap before these lines.";

const cursorSchema = z.extend(progressSchema, { path: z.string(), scope: scopeSchema });

export interface LogOptions {
  /** Keeps only the lines that pass, such as `/ERROR|FATAL/`. */
  match?: { test(line: string): boolean } | undefined;
  /**
   * Makes one item of an event that has several lines. `true` knows the traces of Python, Java, Node and Go. A
   * pattern, such as `/^\d{4}-/`, says which lines start an event. An event is kept if any of its lines passes `match`.
   */
  multiline?: boolean | { test(line: string): boolean } | undefined;
  /**
   * Maps a line that matched. `true` keeps it; `false`, `null` and `undefined` drop it; a structure
   * becomes JSON. If it throws, the line is kept, with a note.
   */
  select?: ((line: string) => unknown) | undefined;
  /** Applied last. Each match becomes `<masked>`. */
  mask?: ProbeOptions<string, string, never>["mask"];
  /**
   * Judges the lines that one poll kept, which are none for a quiet poll. If it throws, or gives anything but
   * yes or no, the poll has failed, and the next one reads those lines again.
   */
  healthy?: ((lines: readonly string[]) => boolean | Promise<boolean>) | undefined;
  /** Whether each turn of health is pinged. Default: only where no `act`, tick command or agent handles the wake. */
  ping?: boolean | undefined;
  /** Where the very first poll starts, in the files that it finds. Default: `"end"`. */
  from?: "end" | "start" | undefined;
  /** Default: `"30s"`. */
  timeout?: Duration | undefined;
  /** Names the probe in readings and evidence. */
  source?: string | undefined;
}

/**
 * A stream of a log's new whole lines, through rotation, truncation and restarts. Where lines may have been
 * missed, the reading has a note. A poll gives at most 1,000 lines or about 1 MiB, and the rest waits for
 * the next, unless the poll is asked to `catchUp`. A line is cut at 64 KiB. A missing log is a failed poll.
 *
 * A path that names no file may be a glob, for up to 500 files. Each item then starts with its file's path.
 *
 * @example log("logs/app.log", { match: /ERROR|FATAL/ })
 * @example log("logs/app-*.log", { match: /ERROR|Traceback/, multiline: true })
 */
export function log(path: string, options: LogOptions = {}): Probe<readonly string[]> {
  orThrow(validate(pathSchema, path, "bad-probe", "log"));
  const shared = shapeFields();
  const schema = z.strictObject({
    match: z.optional(z.custom<LinePattern>(hasTest, "expected a pattern, such as /ERROR/")),
    multiline: z.optional(
      z.custom<boolean | LinePattern>(
        (value) => typeof value === "boolean" || hasTest(value),
        "expected true, or a pattern for the first line of an event",
      ),
    ),
    select: z.optional(functionSchema<(line: string) => unknown>()),
    from: z._default(z.enum(["end", "start"]), "end"),
    mask: shared.mask,
    healthy: z.optional(functionSchema<(lines: unknown) => unknown>()),
    ping: shared.ping,
    timeout: shared.timeout,
    source: shared.source,
  });
  const definition = { ...orThrow(validate(schema, options, "bad-probe", "log")), path };
  const { source = path, timeout, mask, healthy } = definition;

  async function readBatch(context: PollContext, stopAt: number): Promise<Reading<readonly string[]>> {
    const taken = { source, at: context.now };
    try {
      const { cursor, ...told } = await readSettled(definition, context, stopAt);
      // A note may quote a line, so it is masked too. Masks keep the shape of what they are given.
      const masked = mask.length === 0 ? told : (applyMasks(told, mask) as typeof told);
      const reading = streamReading({ ...masked, cursor }, taken);
      return healthy ? await judged(reading, healthy) : reading;
    } catch (thrown) {
      const failed = failedReading(faultOf(path, thrown), taken);
      return thrown instanceof NoMatch && !context.cursor ? { ...failed, cursor: thrown.cursor } : failed;
    }
  }

  return {
    kind: "stream",
    source,
    timeout,
    ...healthOf(definition),
    tail: definition.multiline ? undefined : (dir) => tailOf(dir, path),
    async read(context) {
      const stopAt = performance.now() + timeout * READING_SHARE;
      const first = await readBatch(context, stopAt);
      if (!context.catchUp) return first;
      return catchUp(first, (cursor) => readBatch({ ...context, cursor }, stopAt), stopAt);
    },
  };
}

function hasTest(value: unknown): boolean {
  return typeof value === "object" && value !== null && "test" in value && typeof value.test === "function";
}

interface Definition extends LineFilter {
  path: string;
  from: "end" | "start";
}

/** A rotation in the middle of a read spoils it, and it is begun again from the same cursor. */
async function readSettled(
  definition: Definition,
  context: PollContext,
  stopAt: number,
): Promise<StreamBatch> {
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const opened: LogFile[] = [];
    try {
      const batch = await readOnce(definition, context, stopAt, opened);
      if (batch) return batch;
    } catch (thrown) {
      if (codeOf(thrown) !== "ENOENT" || attempt === ATTEMPTS) throw thrown;
    } finally {
      await Promise.all(opened.map(({ handle }) => handle.close()));
    }
  }
  throw new Error(
    "The log keeps being rewritten while it is read. If it is not appended to, watch it as a file.",
  );
}

async function readOnce(
  definition: Definition,
  context: PollContext,
  stopAt: number,
  opened: LogFile[],
): Promise<StreamBatch | undefined> {
  const { path } = definition;
  const { dir = ".", cursor: stored, signal } = context;
  const ofFile = cursorSchema.safeParse(stored).data;
  const ofGlob = ofFile ? undefined : globCursorSchema.safeParse(stored).data;
  const fileCursor = ofFile?.path === path ? ofFile : undefined;
  const globCursor = ofGlob?.glob === path ? ofGlob : undefined;

  const batch = new Batch(definition, context, stopAt);
  const read =
    !fileCursor && (await isGlob(dir, path, globCursor))
      ? await readGlob(definition, { dir, cursor: globCursor, signal }, batch, opened)
      : await readFile(definition, { dir, cursor: fileCursor }, batch, opened);
  if (!read) return undefined;

  const { items, cursor, unread, gaps } = read;
  const isUnknown = !fileCursor && !globCursor && stored !== undefined && stored !== null;
  const notes = [isUnknown && UNKNOWN_CURSOR, gaps.length > 0 && gapNote(path, gaps), batch.note];
  const note = notes.filter(Boolean).join(" ");
  return { items, cursor, ...(note && { note }), ...(unread > 0 && { behindBytes: unread }) };
}

/** A file may really be called `app[1].log`. Once a path has been read one way, it stays so. */
async function isGlob(dir: string, path: string, cursor: GlobCursor | undefined): Promise<boolean> {
  return /[*?[{]|[@+!]\(/.test(path) && (Boolean(cursor?.files.length) || !(await exists(dir, path)));
}

function gapNote(path: string, [first, ...others]: readonly string[]): string {
  const which =
    first === path ? "The log" : `${first}${others.length > 0 ? `, with ${others.length} more,` : ""}`;
  return `${which} was truncated, replaced or compressed, so there is a possible gap: lines may have been missed.`;
}

async function readFile(
  { path, from }: Definition,
  { dir, cursor }: { dir: string; cursor: z.infer<typeof cursorSchema> | undefined },
  batch: Batch,
  opened: LogFile[],
) {
  const { real, scope } = await locate(dir, path, cursor?.scope);
  const live = await openLogFile(real);
  opened.push(live);
  const asOpened = await endOf(live);
  const plan = await planReading(dirname(real), live, cursor, opened);

  const rotated: Position[] = [];
  let unread = 0;
  for (const [at, { file, from }] of plan.rotated.entries()) {
    const newer = plan.rotated.length - 1 - at;
    const place = await readLines(file, from, newer > 0 || live.size > 0, batch);
    unread += file.size - place.offset;
    const mayHaveMore = newer < FOLLOWED || place.offset < file.size || file.modified >= live.modified;
    if (mayHaveMore) rotated.push(await positionAt(file, place));
  }
  const start = !cursor && from === "end" ? await lastLineStart(live) : plan.live;
  const position = await positionAt(live, await readLines(live, start, false, batch));
  unread += live.size - position.offset;
  const now = await stat(real, { bigint: true });
  if (String(now.ino) !== live.inode || !(await holds(live, asOpened))) return undefined;

  return {
    items: batch.items,
    cursor: { path, scope, live: position, rotated, since: live.modified },
    unread: batch.isFull() ? unread : 0,
    gaps: plan.gap ? [path] : [],
  };
}
