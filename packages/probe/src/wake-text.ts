import { oneLine } from "@watch/core/internal";
import type { Change } from "./gate/delta.ts";

/** A host that turns each line into an event may cut longer ones. */
const MAX_LENGTH = 500;
const MAX_LABEL = 160;
const BRACKET = /^[+-] [[\]{}],?$/;

/** The fields of a wake line that its text shows. */
export interface WakeFacts {
  event: string;
  watch: string;
  at: string;
  changes?: readonly Change[];
  reason?: string;
  quietUntil?: string;
  id?: string;
  attempt?: number;
}

/**
 * A wake as one inert line of at most 500 characters. Watched text is cut to fit; the event and
 * `QUIET` never are.
 *
 * @example wakeText({ ...wake, watch: "deploy" }) // "CHANGE deploy: BUILDING → ERROR (2026-08-09T18:12:00Z)"
 */
export function wakeText(wake: WakeFacts): string {
  const { event, watch, at, changes = [], reason, quietUntil, id, attempt = 1 } = wake;
  const head = oneLine(`${event.toUpperCase()} ${watch}`, MAX_LABEL);
  const facts = [at, id && `wake ${id}`, attempt > 1 && `attempt ${attempt}`].filter(Boolean).join(", ");
  const tail = ` (${oneLine(facts, MAX_LABEL)})${quietUntil ? ` QUIET until ${quietUntil}` : ""}`;

  const room = MAX_LENGTH - head.length - tail.length - ": ".length;
  const each = Math.max(60, Math.floor(room / (changes.length + (reason ? 1 : 0))) - "; ".length);
  const parts = changes.map((change) => {
    const name =
      change.item !== undefined
        ? `${change.check}[${change.item}]: `
        : change.check === watch && changes.length === 1
          ? ""
          : `${change.check}: `;
    return oneLine(name + changeText(change, each - name.length), each);
  });
  const body = oneLine([reason, ...parts].filter(Boolean).join("; "), room);
  return `${head}${body === "" ? "" : `: ${body}`}${tail}`;
}

/** One check's change in about `room` characters: `A → B` for short states, else the lines that moved. */
export function changeText({ from, to, added, removed, more = 0, error, note }: Change, room = 200): string {
  const suffix = note === undefined ? "" : ` [${oneLine(note, 120)}]`;
  const space = Math.max(20, room - suffix.length);
  if (to === null) {
    // A stream may still have items from before it failed.
    const cause = oneLine(`cannot measure: ${error}`, added.length > 0 ? Math.floor(space / 2) : space);
    const items = added.length > 0 ? `; ${linesText(added, [], more, space - cause.length - 2)}` : "";
    return cause + items + suffix;
  }

  const show = (text: string | null, max: number) =>
    text === "" ? "(empty)" : oneLine(text ?? "(none)", max);
  if (added.length + removed.length === 0) return show(to, Math.min(space, 80)) + suffix;
  const isStream = to === "" && added.length > 0;
  if (!isStream && from !== to && !from?.includes("\n") && !to.includes("\n")) {
    const before = show(from, Math.floor(space / 2) - 2);
    return `${before} → ${show(to, space - before.length - 3)}${suffix}`;
  }
  return linesText(added, removed, more, space) + suffix;
}

function linesText(added: string[], removed: string[], more: number, space: number): string {
  const lines = [...added.map((line) => `+ ${line.trim()}`), ...removed.map((line) => `- ${line.trim()}`)];
  const shown: string[] = [];
  // Lines that hold only a bracket, as in indented JSON, say the least, so they go last.
  lines.sort((a, b) => Number(BRACKET.test(a)) - Number(BRACKET.test(b)));
  let left = space - " (+0,000,000 more)".length;
  for (const line of lines) {
    if (shown.length > 0 && Math.min(line.length, 40) > left) break;
    const cut = oneLine(line, Math.max(10, Math.min(left, lines.length === 1 ? left : 160)));
    shown.push(cut);
    left -= cut.length + " | ".length;
  }
  const rest = lines.length - shown.length + more;
  return `${shown.join(" | ")}${rest > 0 ? ` (+${rest} more)` : ""}`;
}
