import { userInfo } from "node:os";
import { WatchError } from "@watch/core";
import { oneLine } from "@watch/core/internal";
import { renderMessage } from "@watch/ping";
import { severitySchema } from "@watch/ping/internal";
import { type Command, Option } from "commander";
import {
  acknowledge,
  answer,
  type FullPingList,
  listInFull,
  mute,
  refusedPing,
  resolve,
  retry,
  type SendInput,
  type Sent,
  send,
} from "../operations/ping.ts";
import { openProject } from "../operations/project.ts";
import { testSinks } from "../operations/sinks.ts";
import { exitWith, REFUSED } from "../terminal/exit-status.ts";
import { duration, example, ownFlags, repeated, type SharedFlags } from "../terminal/flags.ts";
import { show, warn } from "../terminal/output.ts";
import { muteNote, openPingNote, undeliveredNote } from "../terminal/ping-notes.ts";
import { troubleShower } from "../terminal/trouble.ts";

export function declare(program: Command): void {
  const ping = program
    .command("ping")
    .description("Send, answer and close a watch's pings, whether or not the watch is running.")
    .addHelpText("after", example("watchctl ping test deploy", "watchctl ping list deploy"));
  declareSending(ping);
  declareAnswering(ping);
  declareUpkeep(ping);
}

const EVIDENCE = ["subject", "value", "source"] as const;

interface SendFlags
  extends SharedFlags,
    Omit<SendInput, "evidence" | "options" | "corrections">,
    Partial<Record<(typeof EVIDENCE)[number] | "option" | "correction", string[]>> {}

function declareSending(ping: Command): void {
  ping
    .command("send")
    .summary("ping about a problem, unless it is already open")
    .description("Send one ping for a key. It exits 1 if it is refused, or if a sink fails and it must wait.")
    .argument("<name>", "the watch")
    .requiredOption("--key <key>", "names the problem; it is not sent again until it is resolved")
    .option("--report <text>", "what happened")
    .option("--ask <text>", "a question that needs an answer")
    .option(
      "--subject <text>",
      "evidence: what was measured; repeat all three for more (default: the board)",
      repeated,
    )
    .option("--value <text>", "evidence: what it read", repeated)
    .option("--source <text>", "evidence: where that came from", repeated)
    .option("--option <text>", "an answer to offer; repeatable", repeated)
    .option("--correction <text>", "corrects an earlier claim, even if the key is open; repeatable", repeated)
    .addOption(
      new Option("--severity <level>", "(default: warning, or info for a notice)").choices(
        severitySchema.options,
      ),
    )
    .option("--title <text>", "a heading")
    .option("--stakes <text>", "what depends on the answer")
    .option("--recommendation <text>", "the answer that you would give")
    .option("--expires-in <duration>", "refuse an answer after this long", duration)
    .option("--otherwise <text>", "what happens if nobody answers")
    .option("--parent <key>", "hold it while this wider problem is open")
    .option("--strict", "refuse a figure in the text that no evidence carries")
    .option("--notice", "a report that opens no problem, such as a digest")
    .addHelpText(
      "after",
      example(
        "watchctl ping send deploy --key failed --report 'The deploy failed.'",
        "watchctl ping send deploy --key failed --ask 'Roll back?' --option yes --option no \\",
        "  --subject deploy --value ERROR --source 'cat deploy.state'",
      ),
    )
    .action(async (name: string, flags: SendFlags) => {
      const lacking = lackingEvidence(flags);
      const sent = lacking
        ? refusedPing("no-evidence", lacking)
        : await send(openProject(flags), name, inputFrom(flags), { listen: troubleShower });
      await tell(flags, name, sent);
    });

  ping
    .command("resolve")
    .summary("close a problem")
    .description("Close a problem, with a recovery notice. Its next occurrence pings afresh.")
    .argument("<name>", "the watch")
    .argument("<key>", "the problem")
    .option("--silent", "send no recovery notice")
    .option("--note <text>", "add this to the notice")
    .addHelpText("after", example("watchctl ping resolve deploy failed --note 'Rolled back.'"))
    .action(async (name: string, key: string, flags: SharedFlags & { silent?: boolean; note?: string }) => {
      const input = { key, silent: flags.silent, note: flags.note };
      await tell(flags, name, await resolve(openProject(flags), name, input, { listen: troubleShower }));
    });
}

function lackingEvidence(flags: SendFlags): string | undefined {
  const given = (flag: (typeof EVIDENCE)[number]) => flags[flag]?.length ?? 0;
  const entries = Math.max(...EVIDENCE.map(given));
  const short = EVIDENCE.filter((flag) => given(flag) < entries).map((flag) => `--${flag}`);
  if (short.length === 0) return undefined;
  return `A ping needs evidence, each entry with a subject, a value and a source. Add ${short.join(", ")}.`;
}

function inputFrom(flags: SendFlags): SendInput {
  const { subject = [], value = [], source = [], option, correction, ...rest } = ownFlags(flags);
  return {
    ...rest,
    options: option,
    corrections: correction,
    evidence:
      subject.length === 0
        ? undefined
        : subject.map((one, index) => ({
            subject: one,
            value: value[index] ?? "",
            source: source[index] ?? "",
          })),
  };
}

async function tell(flags: SharedFlags, name: string, sent: Sent): Promise<void> {
  if (sent.refusal !== undefined || sent.reason === "undelivered") exitWith(REFUSED);
  for (const warning of sent.warnings) warn(`warning: ${warning}`);
  if (sent.refusal !== undefined) warn(`error: ${sent.refusal}`);
  if (sent.refusal === undefined || flags.json) await show(flags, sent, () => inWords(name, sent));
}

function inWords(name: string, { id, reason, undelivered }: Sent): string {
  const verb = undelivered.length > 0 ? "Queued" : "Sent";
  const outcomes: Partial<Record<Sent["reason"], string>> = {
    new: `${verb} ${id}.`,
    correction: `${verb} a correction to ${id}.`,
    recovered: `Closed ${id}. ${verb} its recovery notice.`,
    silent: `Closed ${id}, with no notice.`,
    held: `Holding ${id} for a mute, quiet hours, its group or its parent.`,
    "already-open": `Not sent again: ${id} is open.`,
    "already-answered": `Not sent again: ${id} has been answered, and is open until it is resolved.`,
    "not-open": "No ping is open with that key.",
    undelivered: `The message for ${id} has not reached every sink, and stays in the outbox. See: watchctl ping list ${name}`,
  };
  return [
    outcomes[reason],
    ...undelivered.map(({ sink, error }) => oneLine(`${sink}: ${error ?? "no result yet"}`, 600)),
  ].join("\n  ");
}

type Flags = SharedFlags & { by?: string };

function declareAnswering(ping: Command): void {
  ping
    .command("answer")
    .summary("answer an ask")
    .description(
      "Answer an ask, which wakes the watch. It exits 1 if the ask is closed, answered or expired.",
    )
    .argument("<name>", "the watch")
    .argument("<id>", "the ping's id, so that a late answer never lands on a newer ask")
    .option("--option <option>", "one of the ask's options")
    .option("--text <text>", "an answer in words")
    .option("--by <who>", "who answers (default: your user name)")
    .addHelpText("after", example("watchctl ping answer deploy deploy-mjm8w2ps-1 --option yes"))
    .action(async (name: string, id: string, flags: Flags & { option?: string; text?: string }) => {
      const { option, text, by = userName() } = flags;
      if (option === undefined && text === undefined)
        throw new WatchError("usage", "Say what the answer is: add --option or --text.");
      const answered = await answer(openProject(flags), name, { id, option, text, by });
      await show(flags, answered, () => `Answered ${id}.`);
    });

  ping
    .command("ack")
    .summary("stop a ping's reminders")
    .description("Acknowledge a ping. It stays open, and an ask can still be answered.")
    .argument("<name>", "the watch")
    .argument("<ping>", "the ping's id or key")
    .option("--by <who>", "who acknowledges (default: your user name)")
    .addHelpText("after", example("watchctl ping ack deploy failed"))
    .action(async (name: string, ping: string, flags: Flags) => {
      const done = await acknowledge(openProject(flags), name, { ping, by: flags.by ?? userName() });
      await show(flags, done, () => `Acknowledged ${ping}.`);
    });
}

/** A container may run under a user id that has no name. */
function userName(): string {
  try {
    return userInfo().username;
  } catch {
    throw new WatchError("usage", "This user has no name. Say who you are with --by.");
  }
}

function declareUpkeep(ping: Command): void {
  ping
    .command("mute")
    .summary("hold new pings for a time")
    .description("Hold new pings and reminders. When the mute ends, what is still open is sent.")
    .argument("<name>", "the watch")
    .requiredOption("--for <duration>", "how long; 0 lifts the mute", duration)
    .option("--key <key>", "only this key, or with a final * every key that starts so")
    .addHelpText("after", example("watchctl ping mute deploy --for 2h --key 'disk*'"))
    .action(async (name: string, flags: SharedFlags & { for: string; key?: string }) => {
      const muted = await mute(openProject(flags), name, flags, { listen: troubleShower });
      await show(flags, muted, ({ mutes }) => lines(mutes.map(muteNote), "Nothing is muted."));
    });

  ping
    .command("list")
    .summary("show open pings, mutes and what is undelivered")
    .description(
      "Show open pings, with each ask in full, the last few to close, mutes and what is undelivered. It only reads.",
    )
    .argument("<name>", "the watch")
    .addHelpText("after", example("watchctl ping list deploy --json"))
    .action(async (name: string, flags: SharedFlags) => {
      await show(flags, await listInFull(openProject(flags), name), listInWords);
    });

  ping
    .command("retry")
    .summary("send again what a sink refused")
    .description(
      "Queue again what a sink refused, as after its URL is corrected. It exits 1 if any still fails.",
    )
    .argument("<name>", "the watch")
    .addHelpText("after", example("watchctl ping retry deploy"))
    .action(async (name: string, flags: SharedFlags) => {
      const left = await retry(openProject(flags), name);
      if (left.undelivered.some(({ error }) => error !== null)) exitWith(REFUSED);
      await show(flags, left, () => lines(left.undelivered.map(undeliveredNote), "Nothing is undelivered."));
    });

  ping
    .command("test")
    .summary("send a test message to each sink")
    .description("Send one test message straight to each sink. It stores nothing, and exits 1 if any fails.")
    .argument("<name>", "the watch")
    .addHelpText("after", example("watchctl ping test deploy"))
    .action(async (name: string, flags: SharedFlags) => {
      const tested = await testSinks(openProject(flags), name);
      if (tested.sinks.some(({ delivered }) => !delivered)) exitWith(REFUSED);
      await show(flags, tested, ({ sinks }) =>
        lines(
          sinks.map(({ sink, error }) => `${sink}: ${error === null ? "delivered" : `FAILED: ${error}`}`),
        ),
      );
    });
}

function listInWords({ openPings, closedPings, mutes, undelivered }: FullPingList): string {
  const open = openPings.flatMap((ping) => {
    const { message, ended } = ping;
    const ask =
      message?.type === "ask" ? renderMessage({ ...message, ended: ended ?? undefined }).split("\n") : [];
    return [lines([openPingNote(ping)]), ...ask.map((line) => `  ${line}`)];
  });
  const upkeep = lines([...mutes.map(muteNote), ...undelivered.map(undeliveredNote)]);
  const current = [...open, upkeep].filter(Boolean).join("\n") || "Nothing is open, muted or undelivered.";
  const closed = closedPings.map(({ message: { id, key, type, body }, closedAt, ended }) =>
    [`closed ${type}: ${key} (${id}, at ${closedAt}): ${oneLine(body, 200)}`, type === "ask" && ended]
      .filter(Boolean)
      .join(" "),
  );
  return [current, lines(closed)].filter(Boolean).join("\n");
}

function lines(notes: readonly string[], otherwise = ""): string {
  return notes.map((note) => oneLine(note, 1000)).join("\n") || otherwise;
}
