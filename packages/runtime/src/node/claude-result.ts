import { jsonOrNothing } from "@watch/core/internal";
import * as z from "zod/mini";
import type { Spend } from "../model/pass.ts";

/** Rounded, since the amounts are sums of floating-point numbers. */
const usd = z.number().check(
  z.gte(0),
  z.lt(1e9),
  z.overwrite((amount) => Number(amount.toFixed(10))),
);

/** What `claude -p` prints last, with `--output-format json` or `stream-json`. */
const resultSchema = z.object({
  type: z.literal("result"),
  total_cost_usd: usd,
  modelUsage: z._default(
    z.record(z.string().check(z.minLength(1), z.maxLength(200)), z.object({ costUSD: z.optional(usd) })),
    {},
  ),
});

/** The spend that a tick command's output reports, if it ends with Claude Code's result. */
export function spendIn(output: string): Spend[] {
  // The result is the whole output, a line of it, or with `--verbose` the last item of an array.
  const candidates = [
    output,
    ...output.split("\n").filter((line) => line.includes("total_cost_usd")),
  ].flatMap(jsonOrNothing);
  const result = candidates.map((json) => resultSchema.safeParse(json).data).findLast((parsed) => parsed);
  if (!result) return [];
  const byModel = Object.entries(result.modelUsage).flatMap(([model, { costUSD }]) =>
    costUSD === undefined ? [] : [{ model, usd: costUSD }],
  );
  const itemised = Math.abs(byModel.reduce((sum, { usd }) => sum + usd, 0) - result.total_cost_usd) < 1e-9;
  return itemised
    ? byModel
    : [{ model: Object.keys(result.modelUsage)[0] ?? "claude", usd: result.total_cost_usd }];
}
