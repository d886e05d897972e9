import { ok, type Result } from "neverthrow";
import { fail, type WatchError } from "../error.ts";
import { escapeText } from "../markdown/inline.ts";

/** The bytes of a line that has left the ledger. They wait in `retired.md` until a prune archives them. */
export interface Retired {
  key: string;
  class: string;
  how: "superseded" | "retired";
  at: string;
  /** On whose word. */
  by?: string;
  raw: string;
}

const HISTORY_FORMAT = 1;

/** A ledger line never holds a Markdown heading, so each heading in the history starts an entry. */
const ENTRY_START = /(?<=^|[\r\n])(?=## \d+\. \d{4}-\d\d-\d\dT)/;
const ENTRY_HEADING = /^## (\d+)\. ((\d{4}-\d\d-\d\d)T\S*) ?([^\r\n]*)\r?\n?/;

/** `retired.md`, or an archive: a title, then one entry for each line. */
export interface History {
  title: string;
  entries: string[];
}

export function parseHistory(text: string | undefined, title: string): Result<History, WatchError> {
  if (!text)
    return ok({ title: `# ${title}\n<!-- watch-history format: ${HISTORY_FORMAT} -->\n\n`, entries: [] });
  const format = Number(/^<!-- watch-history format: (\d+) -->/m.exec(text)?.[1] ?? HISTORY_FORMAT);
  if (format > HISTORY_FORMAT) {
    return fail(
      "newer-format",
      `"${title}" is in format ${format}, which is newer than this version reads. Upgrade watch.`,
    );
  }
  const entries = text.split(ENTRY_START);
  return ok({ title: ENTRY_HEADING.test(text) ? "" : (entries.shift() ?? ""), entries });
}

export function renderHistory({ title, entries }: History): string {
  const parts = [title, ...entries].filter((part) => part !== "");
  return parts.map((part) => (/[\r\n]$/.test(part) ? part : `${part}\n`)).join("");
}

export function readEntry(entry: string) {
  const [heading = "", serial, at = "", day = "", event = ""] = ENTRY_HEADING.exec(entry) ?? [];
  return { serial: Number(serial ?? 0), at, day, event, raw: entry.slice(heading.length) };
}

/**
 * Adds retired lines to the text of `retired.md`. Write the result before the ledger: a crash
 * between the two then loses nothing, and adding the same lines with the same `at` again changes nothing.
 */
export function appendRetired(
  text: string | undefined,
  retired: readonly Retired[],
): Result<string, WatchError> {
  return parseHistory(text, "Retired lines").map(({ title, entries }) => {
    const fresh = retired.map(({ at, raw, ...line }) => ({
      at,
      event: `${line.class} line ${line.how}${line.by === undefined ? "" : ` by ${escapeText(line.by)}`}`,
      raw: `${raw}\n`,
    }));
    const last = entries.slice(-Math.max(1, fresh.length)).map(readEntry);
    const written = fresh.every(
      ({ at, event, raw }, index) =>
        last[index]?.at === at && last[index].event === event && last[index].raw === raw,
    );
    const first = (last.at(-1)?.serial ?? 0) + 1;
    const added = written
      ? []
      : fresh.map(({ at, event, raw }, index) => `## ${first + index}. ${at} ${event}\n${raw}`);
    return renderHistory({ title, entries: entries.concat(added) });
  });
}
