import { parseDuration } from "@watch/core";
import { MINUTE, own, quote } from "@watch/core/internal";
import type { PassLine } from "@watch/runtime";
import * as z from "zod/mini";
import type { AnyPass } from "./pass.ts";
import { defineTool, done, refused, type ToolDefinition } from "./tool.ts";

const AGENT = "agent";
/** Only a standing line has a source, so a note says whose it is in this field. */
const RECORDED_BY = "recorded-by";

/** The keys of the pings and lines that the runtime writes. */
const OWN_PING = /^(approval|watch):/i;
const OWN_LINE = /^((approval|watch|board|ping|intervention|pass):|quiet-streak$)/i;

const described = <Schema extends z.ZodMiniType>(schema: Schema, description: string) =>
  schema.check(z.describe(description));

const words = (description: string, most = 1000) =>
  described(
    z.string().check(
      z.refine((text) => /\S/.test(text), "must not be blank"),
      z.maxLength(most),
    ),
    description,
  );

const newKey = (reserved: RegExp, description: string) =>
  words(description, 100).check(
    z.refine((key) => /^\w[\w.:/-]*$/.test(key), 'must be letters, digits and dashes, such as "api-down"'),
    z.refine((key) => !reserved.test(key), "is kept for the watch itself. Choose another"),
  );

/** The tools that every watch has, whatever actions it declares. */
export function keeperTools(pass: AnyPass): ToolDefinition[] {
  return [recordLine(pass), ...pingTools(pass), followUp(pass)];
}

const isAgents = (line: PassLine) =>
  line.kind === "standing" ? line.source === AGENT : own(Object(line.fields), RECORDED_BY) === AGENT;

function recordLine(pass: AnyPass): ToolDefinition {
  return defineTool({
    name: "record_line",
    description:
      "Records a fact for whoever keeps this watch next. It replaces your earlier line with the same key.",
    most: 10,
    schema: z.strictObject({
      class: described(
        z.enum(["trap", "mechanism", "prohibition", "note"]),
        "trap: something that looks right and is not. mechanism: how the system works. prohibition: what must never be done, which only the operator can lift. note: what is true for now.",
      ),
      key: newKey(OWN_LINE, 'Names the fact, such as "restart-hides-leak".'),
      text: words("The fact, in a sentence that stands alone."),
      forbids: z.optional(
        described(
          z.array(words("An action or a subject.", 200)).check(z.maxLength(10)),
          "For a prohibition.",
        ),
      ),
      rederive: z.optional(words("For a note: how to check it again.", 200)),
    }),
    run({ class: lineClass, forbids, rederive, ...line }) {
      const old = pass.lines().find(({ key }) => key === line.key);
      if (old && (!isAgents(old) || old.class === "prohibition"))
        return refused(
          `[${line.key}] is not yours to change. Use another key, or ask the operator to change it.`,
        );
      if (forbids?.length && lineClass !== "prohibition")
        return refused("Only a prohibition forbids. Change the class, or leave forbids out.");
      const recorded = pass.record(
        lineClass === "note"
          ? { ...line, need: "yes", kind: "situational", rederive, fields: { [RECORDED_BY]: AGENT } }
          : { ...line, class: lineClass, forbids, source: AGENT, by: AGENT },
      );
      return recorded.match(
        ({ warnings }) => done(`[${line.key}] is recorded.`, ...warnings),
        ({ message }) => refused(message),
      );
    },
  });
}

function pingTools(pass: AnyPass): ToolDefinition[] {
  const open = new Set(pass.openPings.map(({ key }) => key).filter((key) => !OWN_PING.test(key)));
  const checks = Object.keys(pass.board);
  const common = {
    key: newKey(OWN_PING, 'Names the condition, such as "api-down". While it is open, it is not sent again.'),
    severity: z.optional(z.enum(["info", "warning", "critical"])),
    evidence: z.optional(
      described(
        z.array(checks.length > 0 ? z.enum(checks) : z.string()).check(z.maxLength(20)),
        "The checks on the board that show it. Their readings are attached. Default: all.",
      ),
    ),
  };

  /** The model only names its evidence, so it cannot make up a reading. */
  function evidenceOf(named: readonly string[] = []) {
    const readings = [...new Set(named.length > 0 ? named : checks.slice(0, 20))].flatMap(
      (check) => own(pass.board, check) ?? [],
    );
    return readings.length > 0 ? readings : [{ subject: "wake", value: pass.id, source: AGENT }];
  }

  function send(draft: Parameters<AnyPass["ping"]>[0] & { key: string }, next: string) {
    return pass.ping(draft).match(
      ({ reason, warnings = [] }) => {
        open.add(draft.key);
        if (reason === "already-open" || reason === "already-answered")
          return refused(
            `[${draft.key}] is already open, and was not sent again. Resolve it first, or leave it.`,
          );
        return done(`[${draft.key}] goes to the operator after this pass.`, ...warnings, next);
      },
      ({ message }) => refused(message),
    );
  }

  return [
    defineTool({
      name: "ask_operator",
      description:
        "Asks the operator for a decision. The answer comes in a later pass, and approves no action.",
      most: 3,
      schema: z.strictObject({
        ...common,
        question: words("It must make sense to someone who has read nothing else."),
        stakes: z.optional(words("What depends on the answer.")),
        options: z.optional(z.array(words("An answer to choose.", 100)).check(z.maxLength(10))),
        recommendation: z.optional(words("What you would do.")),
      }),
      run: ({ question, evidence, ...rest }) =>
        send(
          { ...rest, ask: question, evidence: evidenceOf(evidence) },
          "End the pass: the answer will wake you.",
        ),
    }),
    defineTool({
      name: "report",
      description:
        "Tells the operator of a problem that needs no answer. It stays open until it is resolved.",
      most: 5,
      schema: z.strictObject({ ...common, text: words("What is wrong, and what you did about it.") }),
      run: ({ text, evidence, ...rest }) =>
        send({ ...rest, report: text, evidence: evidenceOf(evidence) }, "Resolve it when it is over."),
    }),
    defineTool({
      name: "resolve",
      description: "Closes an open ping whose problem is over, or whose answer you have acted on.",
      most: 20,
      schema: z.strictObject({
        key: words("The key of an open ping.", 1000),
        note: z.optional(words("What to tell the operator of how it ended.")),
      }),
      run({ key, note }) {
        if (OWN_PING.test(key))
          return refused("Only the operator or the watch itself closes that ping. Leave it.");
        if (!open.delete(key))
          return refused(`${quote(key)} is not open. You can resolve: ${[...open].join(", ") || "none"}.`);
        pass.resolveWith({ note }, key);
        return done(`[${key}] is resolved.`);
      },
    }),
  ];
}

/** One for a pass, so that wakes cannot multiply, and not so soon that a model could keep itself running. */
function followUp(pass: AnyPass): ToolDefinition {
  return defineTool({
    name: "follow_up",
    description:
      "Wakes you again after a time, even if nothing changes. A change or an answer wakes you anyway.",
    most: 1,
    schema: z.strictObject({
      after: words('How long, such as "10m" or "2h". A minute at least.', 40),
      note: z.optional(words("What to look at then.", 500)),
    }),
    run: ({ after, note }) =>
      parseDuration(after).match(
        (asked) => {
          const wait = asked < MINUTE ? "1m" : after;
          pass.followUp(wait, note);
          return done(`You will be woken in ${wait}.`);
        },
        ({ message }) => refused(message),
      ),
  });
}
