import { oneLine } from "@watch/core/internal";
import type { JournalLine, Runbook } from "@watch/runtime";
import { warn } from "./output.ts";

/** Shows on stderr what a person should see as it happens: trouble, and pings that have no sink to go to. */
export function troubleShower({ name, sinks }: Runbook): (line: JournalLine) => void {
  const say = (text: string) => warn(`${name}: ${oneLine(text, 1000)}`);
  return (line) => {
    if (line.event === "pass-failed")
      say(`the handler failed, and runs again at ${line.retryAt}: ${line.error}`);
    if (line.event === "damaged") say(`${line.document} is damaged. ${line.reason}`);
    if (line.event === "undelivered") say(`a ping did not reach ${line.sink}: ${line.reason}`);
    if (line.event === "ping" && sinks.length === 0)
      say(`${line.type} ${line.key} (${line.id}): ${line.text}`);
  };
}
