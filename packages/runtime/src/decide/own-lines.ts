import type { SituationalLine } from "@watch/core";
import {
  byteLength,
  clip,
  codeSuffix,
  count,
  type Edit,
  formatTime,
  MAX_LINE_BYTES,
  ownKey,
  tag,
  writeLine,
} from "@watch/core/internal";
import type { Board } from "../model/board.ts";
import type { Reason } from "../model/reason.ts";

/** The lines that the chassis keeps in the ledger itself. They need no admission. */

type OwnLine = Omit<SituationalLine, "kind" | "fields"> & Partial<Pick<SituationalLine, "fields">>;

/** Builds a line with less and less `room` for each text until it is within the limit, since escapes add bytes. */
export function fittedLine(build: (room: number) => OwnLine): Edit {
  for (let room = 1000; ; room = Math.floor(room / 2)) {
    const line: SituationalLine = { kind: "situational", fields: {}, ...build(room) };
    if (room < 10 || byteLength(writeLine(line)) < MAX_LINE_BYTES * 0.75) return { key: line.key, line };
  }
}

/** The same state with newer evidence is a refresh, and retires nothing. */
export function boardLines(board: Board): Edit[] {
  return Object.values(board).map((reading) =>
    fittedLine((room) => ({
      key: ownKey("board", reading.subject),
      class: "board",
      text: readingInWords(reading, room),
      evidence: reading.at,
      rederive: clip(reading.source, room),
    })),
  );
}

function readingInWords(reading: Board[string], room: number): string {
  if (!reading.measured) return `${reading.subject} cannot be measured: ${clip(reading.error, room)}`;
  const { subject, value, text, exit, status, fingerprint } = reading;
  if (fingerprint === "stream") return `${subject} is being read.`;
  const code = codeSuffix({ exit, status });
  const shown = typeof value === "string" ? text : clip(text, 20 * room).replace(/\n */g, " ");
  // The fingerprint tells two long states apart when they are cut to the same words.
  const cut = shown.length > room ? `${clip(shown, room)} [${fingerprint}]` : shown;
  const more = [
    reading.stderr && ` Its stderr: ${clip(reading.stderr, room / 2)}`,
    reading.change && ` Last change: ${clip(reading.change, room / 2)}`,
  ];
  return `${subject} is ${cut || "empty"}${code}.${more.join("")}`;
}

export function quietStreakLine(streak: number, watch: string, now: number): Edit {
  return fittedLine(() => ({
    key: "pass:quiet-streak",
    class: "quiet-streak",
    text: `${count(streak, "quiet pass", "quiet passes")} in a row.`,
    evidence: formatTime(now),
    rederive: `watchctl status ${watch}`,
  }));
}

/** What an intervention meant is known only from the board after it, so its pass record is written then. */
export function outcomeRecords(reasons: readonly Reason[], board: Board, now: number): Edit[] {
  const acted = reasons.flatMap((reason) => (reason.event === "outcome" ? reason.interventions : []));
  const meant = clip(
    `Afterwards ${Object.values(board)
      .map((reading) => readingInWords(reading, 100))
      .join(" ")}`,
    500,
  );
  return [...new Set(acted.flatMap(({ condition }) => condition ?? []))].map((condition) => {
    const actions = acted
      .filter((one) => one.condition === condition)
      .map(({ action, subject = "", outcome }) => `${`${action} ${subject}`.trim()} (${outcome})`);
    const key = recordKey(condition);
    const fields = { did: clip(actions.join(", "), 500), meant };
    return {
      key,
      line: { kind: "record", key, class: "pass", text: condition, fields, evidence: formatTime(now) },
    };
  });
}

/** The words of a condition, such as `pass:deploy-building-to-error`. One that is cut short is told apart by a tag. */
function recordKey(condition: string): string {
  const words =
    condition
      .replaceAll("→", " to ")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  const slug = words.join("-");
  const start = slug.slice(0, 61).replace(/-[^-]*$/, "");
  return ownKey("pass", slug !== "" && slug.length <= 60 ? slug : `${start}~${tag(condition)}`);
}
