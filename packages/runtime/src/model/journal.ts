import { clip, formatTime } from "@watch/core/internal";
import type { Message } from "@watch/ping";
import type { Change, QuietEvent } from "@watch/probe";
import type { InterventionResult, RefusalCode } from "./intervention.ts";
import type { Reason } from "./reason.ts";

/** One attempt at one wake. It carries the fields of the first of its `reasons`. */
export type Wake = Reason & {
  wake: true;
  watch: string;
  at: string;
  /** The same on every attempt. */
  id: string;
  attempt: number;
  reasons: Reason[];
  /** A hint: what had moved when the attempt began. */
  changes: Change[];
};

/** What the chassis did, other than wake. */
export type Note =
  | { event: "armed" }
  /** Polls were missed, as when the machine slept or the watch was not running. */
  | { event: "gap"; from: string; to: string; missed: number }
  | {
      event: "intervention";
      action: string;
      subject?: string | undefined;
      outcome: "began" | InterventionResult["outcome"];
      reason?: string | undefined;
      /** What refused it. */
      code?: RefusalCode;
      by?: string;
    }
  /** A pass finished. It has the `id` of its wake, if it had one, and the ids of the `pings` that it sent. */
  | { event: "pass"; quiet: boolean; id?: string; pings?: string[] }
  | { event: "pass-failed"; id: string; attempt: number; error: string; retryAt: string }
  /** Something that `act` asked for was not done. */
  | { event: "refused"; what: string; code: string; reason: string }
  | { event: "warning"; what: string; reason: string }
  /** `during` is the wake that an agent was handling when it sent the ping. */
  | { event: "ping"; id: string; key: string; type: Message["type"]; text: string; during?: string }
  | { event: "delivered"; id: string; sink: string }
  | { event: "undelivered"; id: string; sink: string; reason: string; final: boolean }
  | { event: "damaged"; document: string; reason: string };

/** A line of a watch's journal. */
export type JournalLine = Wake | ((QuietEvent | (Note & { wake: false; at: string })) & { watch: string });

/** What a decision has to say for the journal. */
export type Entry = Wake | QuietEvent | Note;

export function stamp(entry: Entry, watch: string, now: number): JournalLine {
  if (!("wake" in entry))
    return Object.assign({ event: entry.event, wake: false as const, watch, at: formatTime(now) }, entry);
  return Object.assign({ event: entry.event, wake: entry.wake, watch }, entry);
}

const MAX_STORED_TEXT = 2000;

/** A state can be 16 MiB. The journal keeps the start of it. */
export function serialise(line: JournalLine): string {
  return JSON.stringify(line, (_, value) =>
    typeof value === "string" ? clip(value, MAX_STORED_TEXT) : value,
  );
}
