import { stat } from "node:fs/promises";
import { dirname } from "node:path";
import { type Duration, failedReading, orThrow, type StreamBatch, streamReading } from "@watch/core";
import { codeOf, functionSchema, validate } from "@watch/core/internal";
import * as z from "zod/mini";
import { applyMasks } from "../masks.ts";
import type { PollContext, Probe } from "../probe.ts";
import { healthOf, judged, type ProbeOptions, shapeFields } from "../shape.ts";
import { faultOf, locate, pathSchema, scopeSchema } from "./file-access.ts";
import { Batch, type LineFilter, lastLineStart, readLines } from "./log-lines.ts";
import { endOf, holds, type LogFile, openLogFile, type Position, positionAt } from "./log-position.ts";
import { planReading, progressSchema } from "./log-rotation.ts";

const ATTEMPTS = 3;
/** A writer goes on with a renamed file until it is told to reopen, so the newest few stay followed. */
const FOLLOWED = 2;
const GAP =
  "The log was truncated, replaced or compressed, so there is a possible gap: lines may have been missed.";
const UNKNOWN_CURSOR =
  "The stored place is not one in this log, so there is a possible gap before these lines.";

const cursorSchema = z.extend(progressSchema, { path: z.string(), scope: scopeSchema });

export interface LogOptions {
  /** Keeps only the lines that pass, such as `/ERROR|FATAL/`. */
  match?: { test(line: string): boolean } | undefined;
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
  /** Where the very first poll starts. Default: `"end"`. */
  from?: "end" | "start" | undefined;
  /** Default: `"30s"`. */
  timeout?: Duration | undefined;
  /** Names the probe in readings and evidence. */
  source?: string | undefined;
}

/**
 * A stream of a log's new whole lines, through rotation, truncation and restarts. Where lines may have been
 * missed, the reading has a note. A poll gives at most 1,000 lines or about 1 MiB, and the rest waits for
 * the next. A line is cut at 64 KiB. A missing log is a failed poll.
 *
 * @example log("logs/app.log", { match: /ERROR|FATAL/ })
 */
export function log(path: string, options: LogOptions = {}): Probe<readonly string[]> {
  orThrow(validate(pathSchema, path, "bad-probe", "log"));
  const shared = shapeFields();
  const schema = z.strictObject({
    match: z.optional(z.custom<LineFilter["match"]>(hasTest, "expected a pattern, such as /ERROR/")),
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

  return {
    kind: "stream",
    source,
    timeout,
    ...healthOf(definition),
    async read(context) {
      const taken = { source, at: context.now };
      try {
        const { cursor, ...told } = await readSettled(definition, context);
        // A note may quote a line, so it is masked too. Masks keep the shape of what they are given.
        const masked = mask.length === 0 ? told : (applyMasks(told, mask) as typeof told);
        const reading = streamReading({ ...masked, cursor }, taken);
        return healthy ? await judged(reading, healthy) : reading;
      } catch (thrown) {
        return failedReading(faultOf(path, thrown), taken);
      }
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
async function readSettled(definition: Definition, context: PollContext): Promise<StreamBatch> {
  for (let attempt = 1; attempt <= ATTEMPTS; attempt++) {
    const opened: LogFile[] = [];
    try {
      const batch = await readOnce(definition, context, opened);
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
  { dir = ".", cursor: stored, signal }: PollContext,
  opened: LogFile[],
): Promise<StreamBatch | undefined> {
  const { path, from } = definition;
  const parsed = cursorSchema.safeParse(stored).data;
  const cursor = parsed?.path === path ? parsed : undefined;
  const { real, scope } = await locate(dir, path, cursor?.scope);
  const live = await openLogFile(real);
  opened.push(live);
  const asOpened = await endOf(live);
  const plan = await planReading(dirname(real), live, cursor, opened);

  const batch = new Batch(definition, signal);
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

  const isUnknown = !cursor && stored !== undefined && stored !== null;
  const note = [isUnknown && UNKNOWN_CURSOR, plan.gap && GAP, batch.note].filter(Boolean).join(" ");
  return {
    items: batch.items,
    cursor: { path, scope, live: position, rotated, since: live.modified },
    ...(note && { note }),
    ...(batch.isFull() && unread > 0 && { behindBytes: unread }),
  };
}
