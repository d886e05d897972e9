import { ok } from "neverthrow";
import { hashText } from "./hash.ts";
import { type Json, MAX_OUTPUT_BYTES, stableJson, TOO_LARGE } from "./json.ts";
import { hideSecrets } from "./secrets.ts";
import { clip, exceedsBytes } from "./text.ts";
import { formatTime, type Instant } from "./time.ts";

interface Taken {
  /** The command, URL or label that gives this reading again. It holds no secret. */
  readonly source: string;
  /** When it was taken, in ISO 8601. */
  readonly at: string;
  /** Present where the check says what good looks like. A failed poll is never healthy. It is no part of the fingerprint. */
  readonly healthy?: boolean;
}

/** A poll that gave a value. */
export interface Measured<Value = unknown> extends Taken {
  readonly measured: true;
  /** The value after `select`, masks and sorting. */
  readonly value: Value;
  /** What the probe gave before them. */
  readonly raw: unknown;
  /** The value as lines: text as it is, anything else as indented JSON with sorted keys. */
  readonly text: string;
  /** Equal for two readings that are the same state: the same `text`, exit code and status. */
  readonly fingerprint: string;
  readonly exit?: number;
  readonly status?: number;
  /** The end of what a command that failed wrote to stderr. It is no part of the state. */
  readonly stderr?: string;
  /** Set where a stage of a pipeline failed and the exit code does not say so. It is part of the state, and never healthy. */
  readonly hiddenFailure?: true;
  /** What makes this reading less than it seems, each with its cure. The preflight shows them. They are no part of the state. */
  readonly warnings?: readonly string[];
  /** Set where a server asked for a wait, and its last reply is given again. `at` is that reply's time, and this is no new poll. */
  readonly reused?: true;
  /** @internal How the fingerprint that the first release gave this state ends, if that differs. It keeps an upgrade from waking. */
  readonly formerly?: string;
  /** Present when the probe is a stream, which gives new items in place of a state. */
  readonly stream?: StreamBatch;
  /** Present when the probe is a set: each item's own reading, by its key. */
  readonly set?: ReadonlyMap<string, Measured>;
  /** Set where the items of a set drop off as a matter of course, as a feed's do, so that leaving is no news. */
  readonly rolling?: boolean;
  /** What the probe must remember. It is stored with the gate, and handed back at the next poll. */
  readonly cursor?: Json;
  /** When the source last changed, in milliseconds since the epoch, where it can say. It is no part of the state. */
  readonly modifiedAt?: number;
}

/** A poll that failed. It is never a value. */
export interface Unmeasured extends Taken {
  readonly measured: false;
  readonly error: string;
  /** What the probe asks to be handed at its next poll, if it has not yet given a stream's cursor. */
  readonly cursor?: Json;
}

/** One result of a check, with its time. Narrow it on `measured`. */
export type Reading<Value = unknown> = Measured<Value> | Unmeasured;

export interface StreamBatch {
  readonly items: readonly string[];
  /** Where the next poll starts. It is stored with the items, and handed back to the probe. */
  readonly cursor: Json;
  /** Something the reader should know, such as that items may have been missed. */
  readonly note?: string;
  /** How much is left unread because the batch was full. */
  readonly behindBytes?: number;
  /** How many more items were read, and only counted, by a poll that was asked to catch up. */
  readonly dropped?: number;
}

export interface ReadingOptions {
  /** Default: now. */
  at?: Instant;
  source?: string;
  raw?: unknown;
  /** A command's exit code, which is part of the state. */
  exit?: number;
  /** An HTTP status, which is part of the state. */
  status?: number;
}

/**
 * Fingerprints a value for the gate. A value that JSON would flatten, such as a `Map` or `NaN`,
 * gives an unmeasured reading that says why.
 *
 * @example const { wake } = observe(gate, { deploy: await toReading("READY") }, Date.now());
 */
export async function toReading<Value>(value: Value, options: ReadingOptions = {}): Promise<Reading<Value>> {
  const json = typeof value === "string" ? ok(value) : stableJson(value);
  if (json.isErr()) return failedReading(json.error.message, options);
  const canonical = json.value;
  if (exceedsBytes(canonical, MAX_OUTPUT_BYTES)) return failedReading(TOO_LARGE, options);

  const { exit, status, raw = value } = options;
  const codes = [exit, status].filter((code) => code !== undefined);
  return {
    measured: true,
    value,
    raw,
    text: typeof value === "object" ? indented(canonical) : canonical,
    fingerprint: [await hashText(canonical), ...codes].join(":"),
    ...(exit !== undefined && { exit }),
    ...(status !== undefined && { status }),
    ...taken(options),
  };
}

/** Indenting can make deep JSON 200 times longer, so it stays on one line where that would add over 16 MiB. */
function indented(canonical: string): string {
  const json: Json = JSON.parse(canonical);
  return indentation(json, 1) > MAX_OUTPUT_BYTES ? canonical : JSON.stringify(json, null, 2);
}

function indentation(json: Json, level: number): number {
  if (typeof json !== "object" || json === null) return 0;
  const items = Array.isArray(json) ? json : Object.values(json);
  const closing = items.length === 0 ? 0 : 2 * level - 1;
  return items.reduce<number>((sum, item) => sum + 1 + 2 * level + indentation(item, level + 1), closing);
}

/** The reading for a poll that failed. */
export function failedReading(error: string, options: ReadingOptions = {}): Unmeasured {
  return { measured: false, error: clip(hideSecrets(error), 2000), ...taken(options) };
}

/** The reading for a poll of a stream. Every item is news, so a stream has one state: readable. */
export function streamReading(
  stream: StreamBatch,
  options: ReadingOptions = {},
): Measured<readonly string[]> {
  const { items } = stream;
  return {
    measured: true,
    value: items,
    raw: items,
    text: "",
    fingerprint: "stream",
    stream,
    ...taken(options),
  };
}

function taken({ source = "the caller", at = Date.now() }: ReadingOptions): Taken {
  return { source, at: formatTime(at) };
}

/** What to write after a value whose exit code or status is not the usual one. */
export function codeSuffix({ exit, status }: Pick<ReadingOptions, "exit" | "status">): string {
  return exit ? ` (exit ${exit})` : status !== undefined && status !== 200 ? ` (status ${status})` : "";
}
