import { type Duration, orThrow, toReading, WatchError } from "@watch/core";
import {
  formatTime,
  functionSchema,
  MINUTE,
  messageOf,
  positiveDurationSchema,
  SECOND,
  validate,
} from "@watch/core/internal";
import { parseGrade, repliesToGrade, type ToGrade } from "@watch/measure";
import { GRADE_BEAT } from "@watch/measure/internal";
import type { Probe } from "@watch/probe";
import * as z from "zod/mini";
import { JsonDocument } from "../engine/documents.ts";
import { EvidenceStore } from "../engine/evidence.ts";
import { defineWatch } from "../model/define-watch.ts";
import { checkName, UNGRADED } from "../model/names.ts";
import type { Pass } from "../model/pass.ts";
import type { Runbook } from "../model/runbook.ts";
import type { Store } from "../ports/store.ts";
import { storeSchema, UNBOUNDED } from "./settings.ts";

/** Answers `grade: B — one line`. What it spends is the beat's own, and not the graded agent's. */
export type Grader = (
  reply: ToGrade,
  context: { signal: AbortSignal; spend: Pass["spend"] },
) => string | Promise<string>;

export interface GradeBeatOptions {
  /** Default: `evidenceOf`, followed by `.grades`. */
  name?: string;
  /** The watch whose replies are graded, and which gets the verdicts. */
  evidenceOf: string;
  store: Store;
  grader: Grader;
  /** The off switch. A function is asked before each reply. Default: on. */
  enabled?: boolean | (() => boolean | Promise<boolean>);
  /** How long the grader may take over one reply. Default: `"2m"`. */
  timeout?: Duration;
}

const optionsSchema = z.strictObject({
  name: z.optional(z.string()),
  evidenceOf: z.string(),
  store: storeSchema,
  grader: functionSchema<Grader>(),
  enabled: z._default(z.union([z.boolean(), functionSchema<() => boolean | Promise<boolean>>()]), true),
  timeout: z._default(positiveDurationSchema, 2 * MINUTE),
});

const ungradedSchema = z.object({
  format: z.literal(1),
  failed: z.array(z.object({ ask: z.string(), at: z.number() })),
});

/** A poll is never exactly on time. */
const SOONEST_BEAT = GRADE_BEAT.every - 5 * SECOND;

/**
 * A watch that has another's replies graded: from 20 seconds after it starts, up to five a minute.
 *
 * @example await startWatch(gradeBeat({ evidenceOf: "support", store, grader }), { store });
 */
export function gradeBeat(options: GradeBeatOptions): Runbook {
  const {
    evidenceOf,
    name = `${evidenceOf}.grades`,
    store,
    grader,
    enabled,
    timeout,
  } = orThrow(validate(optionsSchema, options, "bad-runbook", "The grade beat"));
  if (name === evidenceOf)
    throw new WatchError(
      "bad-runbook",
      `The grade beat would grade its own passes. Give it a name other than ${name}.`,
    );
  const evidenceStore = new EvidenceStore({ store, watch: orThrow(checkName(evidenceOf)) });
  const ungraded = new JsonDocument({ store, watch: name }, UNGRADED, ungradedSchema, {
    format: 1,
    failed: [],
  });
  const isOn = () => (typeof enabled === "function" ? enabled() : enabled);

  async function waiting(now: number): Promise<ToGrade[]> {
    if (!(await isOn())) return [];
    const skip = (await ungraded.read()).failed.map(({ ask }) => ask);
    return repliesToGrade((await evidenceStore.read(now)).evidence, now, skip);
  }

  // Its state is the time of the last beat that found work, so running out of work is no change.
  const beat: Probe = {
    source: `the ungraded replies of ${evidenceOf}`,
    timeout: 30 * SECOND,
    async read({ now, cursor }) {
      const last = typeof cursor === "number" ? cursor : null;
      const due = (last === null || Math.abs(now - last) >= SOONEST_BEAT) && (await waiting(now)).length > 0;
      const at = due ? now : last;
      const reading = await toReading(at === null ? "none yet" : `beat ${at.toString(36)}`, {
        source: beat.source,
        at: now,
      });
      return reading.measured ? { ...reading, cursor: at } : reading;
    },
  };

  async function grade(
    reply: ToGrade,
    { hop, spend, warn, signal, now }: Pick<Pass, "hop" | "spend" | "warn" | "signal" | "now">,
  ) {
    const ask = reply.ask.id;
    const verdict = await hop("The grader", (signal) => grader(reply, { signal, spend }), {
      timeout: `${timeout}ms`,
    })
      .then((answer) => orThrow(parseGrade(answer)))
      .catch((thrown) => {
        signal.throwIfAborted();
        warn(ask, `The reply stays ungraded. ${messageOf(thrown)}`);
      });
    if (verdict)
      return evidenceStore.add([{ type: "verdict", ask, grade: verdict.grade, at: formatTime(now) }], +now);
    await ungraded.edit(({ failed }) => ({
      format: 1,
      failed: [...failed.filter(({ at }) => at > +now - GRADE_BEAT.lookBack), { ask, at: +now }],
    }));
  }

  return defineWatch({
    name,
    description: `Has the replies of ${evidenceOf} graded.`,
    startAfter: `${GRADE_BEAT.startAfter}ms`,
    every: `${GRADE_BEAT.every}ms`,
    timeout: `${GRADE_BEAT.replies * timeout + MINUTE}ms`,
    checks: { beat },
    bounds: UNBOUNDED,
    retireAfter: "never",
    async act(pass) {
      const replies = await evidenceStore.withDetails(await waiting(+pass.now));
      if (replies.length === 0) pass.quiet();
      for (const reply of replies) if (await isOn()) await grade(reply, pass);
    },
  });
}
