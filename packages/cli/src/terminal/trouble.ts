import { oneLine } from "@watch/core/internal";
import type { JournalLine, Runbook, Template } from "@watch/runtime";
import { warn } from "./output.ts";

/** Shows on stderr what a person should see as it happens: trouble, and pings that have no sink to go to. */
export function troubleShower(runbook: Runbook): (line: JournalLine) => void {
  return troubleListener(runbook, (text) => warn(`${runbook.name}: ${oneLine(text, 1000)}`));
}

export function troubleListener(
  { sinks }: Runbook,
  say: (text: string) => void,
): (line: JournalLine) => void {
  return (line) => {
    if (line.event === "pass-failed")
      say(`the handler failed, and runs again at ${line.retryAt}: ${line.error}`);
    if (line.event === "damaged") say(`${line.document} is damaged. ${line.reason}`);
    if (line.event === "undelivered") say(`a ping did not reach ${line.sink}: ${line.reason}`);
    if (line.event === "ping" && sinks.length === 0)
      say(`${line.type} ${line.key} (${line.id}): ${line.text}`);
  };
}

/** One `onEvent` for many watches. It knows each runbook that has been through `follow`, and the instances of each template. */
export function troubleRouter() {
  const showers = new Map<string, (line: JournalLine) => void>();
  const follow = (runbook: Runbook): Runbook => {
    showers.set(runbook.name, troubleShower(runbook));
    return runbook;
  };
  const followInstances = (template: Template): Template => ({
    name: template.name,
    instance: (id, params) => follow(template.instance(id, params)),
  });
  return { follow, followInstances, onEvent: (line: JournalLine) => showers.get(line.watch)?.(line) };
}
