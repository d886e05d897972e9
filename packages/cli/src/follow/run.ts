import { setTimeout as sleep } from "node:timers/promises";
import { orThrow } from "@watch/core";
import { codeOf, hideCredentials, oneLine, toResult } from "@watch/core/internal";
import { wakeText } from "@watch/probe";
import type { Wake } from "@watch/runtime";
import { checkName } from "@watch/runtime/internal";
import type { Project } from "../operations/project.ts";
import { print, warn } from "../terminal/output.ts";
import { SHORTEST_LINE, wakeJson } from "../terminal/wake-json.ts";
import { linePrinter, type WakeFlags, wakePrinter } from "../terminal/wakes.ts";
import { unmarked } from "./followed.ts";
import { Follower, type Following } from "./follower.ts";
import { HostFiles } from "./host-files.ts";

const LOOK_EVERY = 500;
/** In a large store, looking takes no more than this share of the time. */
const SHARE = 0.05;

const passCommand = ({ watch }: Wake) => `watchctl pass begin ${watch}`;

/** A wake and how to handle it, in a line that a host's monitor will not cut. */
export function wakeLine(wake: Wake): string {
  const next = ` | To handle it, run: ${passCommand(wake)}`;
  return oneLine(wakeText(wake), SHORTEST_LINE - next.length) + next;
}

/** Looks until the signal aborts, or `goesOn` says no to the number of watches that are followed. */
export async function keepFollowing(
  project: Project,
  following: Following,
  goesOn: (watches: number) => boolean = () => true,
): Promise<void> {
  const follower = new Follower(project, following);
  const { signal, onTrouble } = following;
  try {
    while (!signal.aborted) {
      const began = performance.now();
      const looked = await toResult(() => follower.look());
      onTrouble("watches", "look", looked.isErr() ? looked.error.message : undefined);
      if (!goesOn(looked.unwrapOr(Number.POSITIVE_INFINITY))) return;
      await pause(
        Math.min(10 * LOOK_EVERY, Math.max(LOOK_EVERY, (performance.now() - began) / SHARE)),
        signal,
      );
    }
  } finally {
    await follower.stop();
  }
}

function pause(ms: number, signal: AbortSignal): Promise<void> {
  return sleep(ms, undefined, { signal }).catch((thrown) => {
    if (!signal.aborted) throw thrown;
  });
}

/** Says each piece of trouble once, and again only if it has been cured or has changed meanwhile. */
export function sayingOnce(
  say: (watch: string, message: string) => void,
  isNews: (topic: string, text: string) => boolean = () => true,
): Following["onTrouble"] {
  const said = new Map<string, string>();
  return (watch, about, message = "") => {
    const topic = `${watch} ${about}`;
    if (said.get(topic) === message) return;
    said.set(topic, message);
    if (isNews(topic, message) && message !== "") say(watch, hideCredentials(message));
  };
}

export const troubleLine = (watch: string, message: string) =>
  oneLine(`TROUBLE ${watch}: ${message}`, SHORTEST_LINE);

/** A host that is killed tells nobody, and its follower would go on taking wakes that no agent sees. */
export function stopWithHost(agent: string, stopping: AbortController): void {
  const isRunning = () => {
    try {
      return process.kill(Number(agent), 0);
    } catch (thrown) {
      return codeOf(thrown) === "EPERM";
    }
  };
  // From inside a sandbox, the host cannot be seen.
  if (isRunning()) setInterval(() => isRunning() || stopping.abort(), LOOK_EVERY).unref();
}

/** `watchctl run --follow`. */
export async function runFollower(
  project: Project,
  names: readonly string[],
  flags: WakeFlags & { ack?: boolean; agent?: boolean },
  stopping: AbortController,
): Promise<void> {
  for (const name of names) orThrow(checkName(name));
  const { signal } = stopping;
  const [printWake, printLine] = [wakePrinter(flags, stopping), linePrinter(stopping)];
  const withNext = (wake: Wake) =>
    flags.json ? wakeJson({ ...wake, next: passCommand(wake) }, flags.maxLine) : wakeLine(wake);
  const following = {
    names,
    signal,
    ack: flags.ack === true,
    byAgent: flags.agent === true,
    onWake: (wake: Wake, needsPass: boolean) => (needsPass ? printLine(withNext(wake)) : printWake(wake)),
    onTrouble: sayingOnce((watch, message) => warn(`${watch}: ${oneLine(message, 1000)}`)),
  };
  if (!flags.agent) {
    // Trouble in reading the store is reported by the first look.
    const all = (await toResult(() => unmarked(project))).unwrapOr([]);
    const left = all.filter((name) => names.length === 0 || names.includes(name));
    if (left.length > 0)
      warn(`Not followed until you run \`watchctl arm NAME\` here: ${oneLine(left.join(", "), 500)}`);
    return keepFollowing(project, following);
  }

  // A host ignores its monitor's stderr.
  const onTrouble = sayingOnce((watch, message) => {
    const line = flags.json
      ? JSON.stringify({ event: "trouble", watch, message })
      : troubleLine(watch, message);
    print(line).catch(() => stopping.abort());
  });
  const host = new HostFiles(project);
  stopWithHost(host.agent, stopping);
  // A Stop hook that is following lets go at its first wake.
  while (!host.lock()) {
    await pause(LOOK_EVERY, signal);
    if (signal.aborted) return;
  }
  await keepFollowing(project, { ...following, onTrouble, leavesTo: (agent) => host.hasOther(agent) });
  host.remove();
}
