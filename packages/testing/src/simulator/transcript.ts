import { oneLine } from "@watch/core/internal";
import { changeText } from "@watch/probe";
import type { JournalLine } from "@watch/runtime";

/** Something that the test did to the watch. */
export interface TestAction {
  event: "test-action";
  at: string;
  text: string;
}

/** One line for each thing that happened. It has no ids, so it is the same whenever the same happens. */
export function transcriptOf(lines: readonly (JournalLine | TestAction)[]): string {
  const firstDay = lines[0]?.at.slice(0, 10);
  return lines
    .flatMap((line) => {
      const text = inWords(line);
      const time = `${line.at.startsWith(firstDay ?? "") ? "" : `${line.at.slice(5, 10)} `}${line.at.slice(11, 19)}`;
      return text === undefined ? [] : [`${time} ${oneLine(text, 300)}`];
    })
    .join("\n");
}

function inWords(line: JournalLine | TestAction): string | undefined {
  if (line.event === "test-action") return `-- ${line.text}`;
  if (line.wake) {
    const changes = line.changes.map(
      (change) =>
        `${change.check}${change.item === undefined ? "" : `[${change.item}]`}: ${changeText(change)}`,
    );
    return [
      line.event.toUpperCase(),
      [line.reason, ...changes].filter(Boolean).join("; "),
      line.attempt > 1 && `(attempt ${line.attempt})`,
    ]
      .filter(Boolean)
      .join(" ");
  }
  switch (line.event) {
    case "baseline":
    case "repeat":
    case "held":
      return `${line.event} ${line.check}: ${line.state ?? "cannot measure"}`;
    case "poll-failed":
      return `poll failed ${line.check}: ${line.error}`;
    case "intervention": {
      const what = [line.action, line.subject].filter(Boolean).join(" ");
      return line.outcome === "began"
        ? undefined
        : `intervention ${what}: ${line.outcome}${line.by ? ` by ${line.by}` : ""}`;
    }
    case "ping":
      return `${line.type} ${line.key}${line.type === "reminder" || line.type === "correction" ? "" : `: ${line.text}`}`;
    case "undelivered":
      return `undelivered to ${line.sink}: ${line.reason}`;
    case "refused":
      return `refused ${line.what}: ${line.code}`;
    case "pass-failed":
      return `pass failed: ${line.error}`;
    case "damaged":
      return `damaged ${line.document}`;
    case "gap":
      return `gap: ${line.missed} polls missed`;
    default:
      return undefined;
  }
}
