import * as z from "zod/mini";
import type { Evidence } from "./evidence.ts";
import { sumUsd } from "./usd.ts";

/** What the measurements that have no window are read from. Counts of separate asks add up. */
export const countsSchema = z.object({
  graded: z.int(),
  passed: z.int(),
  served: z.int(),
  marked: z.int(),
  thumbs: z.int(),
  thumbsUp: z.int(),
  spent: z.string(),
  /** The spend that names a known ask. */
  attributed: z.string(),
});
export type Counts = z.infer<typeof countsSchema>;

export const noCounts: Counts = {
  graded: 0,
  passed: 0,
  served: 0,
  marked: 0,
  thumbs: 0,
  thumbsUp: 0,
  spent: "0",
  attributed: "0",
};

/** Counts evidence, on top of what was counted `earlier`. */
export function countsOf({ asks, verdicts, thumbs, spends }: Evidence, earlier = noCounts): Counts {
  const served = [...asks.values()].filter(({ repliedAt }) => repliedAt !== undefined);
  const attributed = spends.filter(({ ask }) => ask !== undefined && asks.has(ask));
  return {
    graded: earlier.graded + verdicts.size,
    passed: earlier.passed + [...verdicts.values()].filter(({ grade }) => grade <= "C").length,
    served: earlier.served + served.length,
    marked: earlier.marked + served.filter(({ marker }) => marker !== undefined).length,
    thumbs: earlier.thumbs + thumbs.length,
    thumbsUp: earlier.thumbsUp + thumbs.filter(({ up }) => up).length,
    spent: sumUsd([earlier.spent, ...spends.map(({ usd }) => usd)]),
    attributed: sumUsd([earlier.attributed, ...attributed.map(({ usd }) => usd)]),
  };
}
