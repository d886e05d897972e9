import { WatchError } from "@watch/core";
import { count, formatAge, oneLine } from "@watch/core/internal";
import { needsAttention, type Status } from "@watch/runtime";
import type { Command } from "commander";
import { cronNotes } from "../operations/crons.ts";
import { openProject } from "../operations/project.ts";
import { status, type Unreadable } from "../operations/status.ts";
import { checkNotes } from "../terminal/check-notes.ts";
import { exitWith, REFUSED } from "../terminal/exit-status.ts";
import { example, portNumber, type SharedFlags } from "../terminal/flags.ts";
import { section, show, table } from "../terminal/output.ts";
import { muteNote, openPingNote, undeliveredNote } from "../terminal/ping-notes.ts";
import { interruption } from "../terminal/signals.ts";

interface Flags extends SharedFlags {
  html?: string;
  serve?: boolean;
  port?: number;
  allowAnswers?: boolean;
}

export function declare(program: Command): void {
  program
    .command("status")
    .description(
      "Say how each watch is doing. It only reads, and exits 1 if one is dead, overdue or damaged.",
    )
    .argument("[name]", "one watch (default: all)")
    .option("--html <file>", "write the status page, as one private file")
    .option("--serve", "keep the page live on 127.0.0.1, with /metrics and /health")
    .option("--port <n>", "with --serve: the port (default: any that is free)", portNumber)
    .option("--allow-answers", "with --serve: let whoever opens the page answer, acknowledge and mute")
    .addHelpText("after", example("watchctl status deploy --json", "watchctl status --serve --port 9470"))
    .action(run);
}

async function run(name: string | undefined, flags: Flags): Promise<void> {
  const { html, serve, port, allowAnswers = false } = flags;
  if (serve && html !== undefined) throw new WatchError("usage", "Give --html or --serve, not both.");
  if (!serve && port !== undefined)
    throw new WatchError("usage", "--port is for the live page. Add --serve.");
  if (!serve && allowAnswers)
    throw new WatchError("usage", "--allow-answers is for the live page. Add --serve.");
  const project = openProject(flags);
  const result = await status(project, name);
  if (serve) {
    const { servePage } = await import("../page/serve.ts");
    const { url, closed } = await servePage(project, {
      name,
      port,
      allowAnswers,
      signal: interruption().signal,
    });
    await show(flags, { url }, () => url);
    return closed;
  }

  if (result.watches.some(needsAttention)) exitWith(REFUSED);
  if (html === undefined) return show(flags, result, ({ watches }) => inWords(watches, Date.now()));
  const { writePage } = await import("../page/write-page.ts");
  await writePage(project, result.watches, html);
  await show(flags, { ...result, file: html }, ({ file }) => `Wrote ${file}.`);
}

function inWords(watches: readonly (Status | Unreadable)[], now: number): string {
  if (watches.length === 0) return "No watch is armed. Arm one with: watchctl arm NAME --probe CMD";
  const head = ["WATCH", "HEALTH", "POLLS", "WAKES", "LAST POLL", "NEXT WAKE"];
  const notes = watches.map((watch) =>
    section(
      `${watch.name}:`,
      ("error" in watch ? [watch.error] : notesOn(watch)).map((note) => oneLine(note, 600)),
    ).join("\n"),
  );
  return [table([head, ...watches.map((watch) => rowOf(watch, now))]), ...notes].filter(Boolean).join("\n\n");
}

function rowOf(watch: Status | Unreadable, now: number): string[] {
  const health = needsAttention(watch) ? watch.health.toUpperCase() : watch.health;
  if ("error" in watch) return [watch.name, health, "-", "-", "-", "-"];
  const { name, polls, wakes, lastPoll, nextWake } = watch;
  // A timer means nothing while no process is there to fire it.
  const next = nextWake === null || watch.health !== "alive" ? undefined : Date.parse(nextWake);
  return [
    name,
    health,
    String(polls),
    String(wakes),
    lastPoll === null ? "never" : formatAge(Date.parse(lastPoll), now),
    next === undefined ? "-" : next <= now ? "due" : formatAge(next, now),
  ];
}

function notesOn(watch: Status): string[] {
  const { name, health, lastPass, budget, pendingWake: pending } = watch;
  const notes = [
    health === "dead" && `Nothing is polling. ${watch.reason} Start it with: watchctl run ${name}`,
    health === "overdue" &&
      `No pass has completed ${lastPass ? `since ${lastPass}` : "yet"}. See: watchctl report ${name}`,
    budget.left < budget.of &&
      `budget: ${budget.left} of ${count(budget.of, "wake")} left${budget.quietUntil ? `, quiet until ${budget.quietUntil}` : ""}`,
    watch.spendToday && `spend: ${watch.spendToday.words}`,
    pending &&
      `pending: wake ${pending.id}, attempt ${pending.attempt}, ${count(pending.failures, "failure")}${pending.error ? `: ${pending.error}` : ""}`,
    ...cronNotes(watch),
    ...checkNotes(watch.checks),
    ...watch.openPings.filter(({ answered, ended }) => !answered && !ended).map(openPingNote),
    ...watch.mutes.map(muteNote),
    ...watch.undelivered.map(undeliveredNote),
    ...watch.openInterventions.map(
      ({ key, at }) => `open intervention: ${key} began at ${at}, outcome unknown`,
    ),
    ...watch.warnings.map((warning) => `warning: ${warning}`),
  ];
  return notes.flatMap((note) => note || []);
}
