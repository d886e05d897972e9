import { orThrow } from "@watch/core";
import { clip, count, messageOf, validate } from "@watch/core/internal";
import * as z from "zod/mini";
import type { AnyPass } from "./pass.ts";
import { costOf, type ModelName, type Price, type Tokens } from "./price.ts";

export interface MeterOptions {
  /** The most calls to the model. Default: 12. */
  maxSteps?: number | undefined;
  /** Prices by the model's name, which outrank the built-in table. */
  prices?: Readonly<Record<string, Price>> | undefined;
}

/** What one call to a model said and used. */
export interface Step {
  text: string;
  /** The tools that it called, each with its input as JSON. */
  calls: readonly { name: string; input: string }[];
  /** `undefined` if the provider did not say. The cost is then unknown. */
  tokens: Tokens | undefined;
}

export interface Meter {
  readonly maxSteps: number;
  /** Whether another step may be taken. If not, the journal says why, and `act` should return so that the pass commits. */
  mayStep(): Promise<boolean>;
  /** Calls the model as a hop, and stores its cost before returning. It gives `undefined`, with no call, if no step may be taken. */
  step<Response>(
    model: ModelName,
    call: () => PromiseLike<Response>,
    read: (response: Response) => Step,
  ): Promise<Response | undefined>;
}

const rate = z.number().check(z.gte(0));
const optionsSchema = z.strictObject({
  maxSteps: z._default(z.int().check(z.gte(1)), 12),
  prices: z._default(
    z.record(
      z.string(),
      z.strictObject({
        input: rate,
        output: rate,
        cacheRead: z.optional(rate),
        cacheWrite: z.optional(rate),
      }),
    ),
    {},
  ),
});

/**
 * Counts, prices and bounds the steps of one model's loop.
 *
 * @example const response = await meterFor(pass).step({ model: "gpt-5" }, () => ask(messages), readStep);
 */
export function meterFor(pass: AnyPass, options: MeterOptions = {}): Meter {
  const { maxSteps, prices } = orThrow(validate(optionsSchema, options, "usage", "The agent's options"));
  let taken = 0;
  let stopped = false;

  async function mayStep(): Promise<boolean> {
    if (stopped) return false;
    const affordable = await pass.withinBudget();
    if (affordable && taken < maxSteps) return true;
    stopped = true;
    const limit = affordable ? `its limit of ${count(maxSteps, "step")}` : "maxSpend";
    pass.warn("model", `The model was stopped at ${limit}, before it had finished.`);
    return false;
  }

  async function spend(name: ModelName, hop: string, used: Tokens | undefined): Promise<void> {
    const cost =
      used &&
      (await costOf(name, used, prices, pass.now).catch((thrown) => {
        pass.warn("model", `A step of ${name.model} could not be priced: ${messageOf(thrown)}`);
        return undefined;
      }));
    const spent = { model: name.model, hop, tokens: { input: used?.input ?? 0, output: used?.output ?? 0 } };
    // The pass journals a row that it refuses.
    pass.spend(cost === undefined ? spent : { ...spent, usd: Number(cost.toFixed(9)) });
    await pass.withinBudget();
  }

  return {
    maxSteps,
    mayStep,
    async step(model, call, read) {
      pass.signal.throwIfAborted();
      if (!(await mayStep())) return undefined;
      taken += 1;
      const { response, step } = await pass.hop(
        "model",
        async () => {
          const response = await call();
          return { response, step: read(response) };
        },
        { detail: ({ step }) => describe(step) },
      );
      await spend(model, "model", step.tokens);
      return response;
    },
  };
}

function describe({ text, calls }: Step): string {
  const called = calls.map(({ name, input }) => `Called ${name} ${clip(input, 200)}`);
  return [clip(text, 1200), ...called].filter(Boolean).join("\n");
}

/** What an adapter has its framework's loop end on, in place of a step that may not be taken. */
export const STOPPED = "The pass ended at its limit of steps or spend.";
