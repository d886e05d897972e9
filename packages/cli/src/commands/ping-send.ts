import { oneLine } from "@watch/core/internal";
import { type Command, Option } from "commander";
import { refusedPing, resolve, type SendInput, type Sent, send } from "../operations/ping.ts";
import { openProject } from "../operations/project.ts";
import { exitWith, REFUSED } from "../terminal/exit-status.ts";
import { duration, example, ownFlags, repeated, type SharedFlags } from "../terminal/flags.ts";
import { show, warn } from "../terminal/output.ts";
import { troubleShower } from "../terminal/trouble.ts";

const EVIDENCE = ["subject", "value", "source"] as const;

interface SendFlags
  extends SharedFlags,
    Omit<SendInput, "evidence" | "options" | "corrections">,
    Partial<Record<(typeof EVIDENCE)[number] | "option" | "correction", string[]>> {}

export function declareSending(ping: Command): void {
  ping
    .command("send")
    .summary("ping about a condition, unless it is already open")
    .description("Send one ping for a key. It exits 1 if it is refused, or if a sink fails and it must wait.")
    .argument("<name>", "the watch")
    .requiredOption("--key <key>", "names the condition; it is not sent again until it is resolved")
    .option("--report <text>", "what happened")
    .option("--ask <text>", "a question that needs an answer")
    .option("--subject <text>", "evidence: what was measured; repeat all three for more", repeated)
    .option("--value <text>", "evidence: what it read", repeated)
    .option("--source <text>", "evidence: where that came from", repeated)
    .option("--option <text>", "an answer to offer; repeatable", repeated)
    .option("--correction <text>", "corrects an earlier claim, even if the key is open; repeatable", repeated)
    .addOption(
      new Option("--severity <level>", "(default: warning, or info for a notice)").choices([
        "info",
        "warning",
        "critical",
      ]),
    )
    .option("--title <text>", "a heading")
    .option("--stakes <text>", "what depends on the answer")
    .option("--recommendation <text>", "the answer that you would give")
    .option("--expires-in <duration>", "refuse an answer after this long", duration)
    .option("--otherwise <text>", "what happens if nobody answers")
    .option("--parent <key>", "hold it while this wider condition is open")
    .option("--strict", "refuse a figure in the text that no evidence carries")
    .option("--notice", "a report that opens no condition, such as a digest")
    .addHelpText(
      "after",
      example(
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
    .summary("close a condition")
    .description("Close a condition, with a recovery notice. Its next occurrence pings afresh.")
    .argument("<name>", "the watch")
    .argument("<key>", "the condition")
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
  const entries = Math.max(1, ...EVIDENCE.map(given));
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
    evidence: subject.map((one, index) => ({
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
