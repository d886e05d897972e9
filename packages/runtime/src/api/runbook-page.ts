import { formatDuration } from "@watch/core";
import { escapeCode, escapeProse, own } from "@watch/core/internal";
import { describeCadence } from "@watch/probe/internal";
import { fromSkill, type Runbook } from "../model/runbook.ts";

/** A runbook as a page of Markdown: what a pass checks, in what order, and what each result means. */
export function runbookPage(runbook: Runbook): string {
  const { name, description, checks, meanings, conditions, standing, bounds, stopWhen, sinks, tickCmd } =
    runbook;
  const section = (title: string, rows: readonly (string | false | undefined)[]) => {
    const shown = rows.filter(Boolean);
    return shown.length > 0 && `## ${title}\n\n${shown.join("\n")}`;
  };
  const from = (part: string) => escapeProse(fromSkill(runbook, part).trim());
  const sentences = (...all: (string | false | undefined)[]) => all.filter(Boolean).join(" ");
  const parts = [
    `# Runbook: ${escapeProse(name)}`,
    description,
    runbook.skills.length > 0 && `It extends ${escapeProse(runbook.skills.join(", "))}.`,
    ...runbook.procedures.map(({ skill, text }) =>
      section(skill ? `Procedure, from the skill ${escapeProse(skill)}` : "Procedure", [text.trim()]),
    ),
    section(
      "Checks, in order",
      Object.entries(checks).map(([check, { source }], index) =>
        sentences(
          `${index + 1}. **${escapeProse(check)}**: ${escapeCode(source)}.`,
          escapeProse(own(meanings, check) ?? ""),
          from(`check ${check}`),
        ),
      ),
    ),
    section(
      "Conditions",
      Object.entries(conditions).map(([condition, { source }]) =>
        sentences(`- **${escapeProse(condition)}**: ${escapeCode(source)}`, from(`condition ${condition}`)),
      ),
    ),
    section(
      "Standing lines",
      standing.map(({ key, text, while: condition, forbids = [], commands = [], unless }) =>
        sentences(
          `- \`${key}\` ${escapeProse(text)}`,
          condition && `Binds while ${escapeProse(condition)}.`,
          forbids.length > 0 && `Forbids ${escapeProse(forbids.join(", "))}.`,
          commands.length > 0 && `Forbids running ${commands.map(escapeCode).join(", ")}.`,
          unless && "The operator's yes lets one call past it.",
          from(`line ${key}`),
        ),
      ),
    ),
    section(
      "Actions",
      Object.entries(runbook.actions).map(([action, { description, subjects, limit, per = 0, approval }]) =>
        sentences(
          `- **${escapeProse(action)}**:`,
          description && escapeProse(description),
          subjects && `It is done to ${escapeProse(subjects.join(" or "))}.`,
          limit !== undefined && `At most ${limit} in ${formatDuration(per)}.`,
          approval && "Each run needs the operator's yes.",
          from(`action ${action}`),
        ),
      ),
    ),
    section(
      "Other rules of skills",
      Object.keys(runbook.origins)
        .filter((part) => /^(class|ping guard|ledger guard|destination|schedule|sink) /.test(part))
        .map((part) => `- The ${escapeProse(part)}. ${from(part)}`),
    ),
    section("Timing", [
      Object.keys(checks).length > 0 &&
        `- Polls ${describeCadence(runbook.every)}, with at most ${bounds.budget} change wakes an hour.`,
      `- Passes at least every ${formatDuration(runbook.heartbeat)}, and every ${formatDuration(runbook.pace)} while the board is active.`,
      ...Object.entries(runbook.schedules).map(
        ([schedule, cadence]) => `- Wakes for ${escapeProse(schedule)} ${describeCadence(cadence)}.`,
      ),
      stopWhen && `- Ends when ${escapeCode(stopWhen.source)} holds.`,
      bounds.dryStop !== null && `- Ends after ${bounds.dryStop} unchanged polls in a row.`,
    ]),
    section("On a wake", [
      tickCmd && `- Runs ${escapeCode(tickCmd)}.`,
      runbook.act ? "- Runs the runbook's `act`." : !tickCmd && "- Hands the wake to whoever runs the watch.",
      sinks.length > 0 && `- Pings go to ${escapeProse(sinks.map((sink) => sink.name).join(", "))}.`,
    ]),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
}
