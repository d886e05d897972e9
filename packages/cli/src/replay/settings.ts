import { WatchError } from "@watch/core";
import { quote } from "@watch/core/internal";
import type { Bounds } from "@watch/probe";
import { Command, CommanderError } from "commander";
import { addBoundsFlags, boundsFrom } from "../terminal/flags.ts";

const WAKE_COSTS = ["2m", "10m", "30m"];

/** One row of a comparison. */
export interface Setting {
  name: string;
  bounds: Bounds;
}

/** No gate, then the backoff and some wake costs, each over the bounds that were `given`. */
export function usualSettings({ wakeCost, ...given }: Bounds): Setting[] {
  const costs = new Set([...WAKE_COSTS, ...(wakeCost === undefined ? [] : [wakeCost])]);
  return [
    { name: "no gate", bounds: { budget: Number.MAX_SAFE_INTEGER, settle: "0s" } },
    { name: "backoff", bounds: given },
    ...[...costs].map((cost) => ({ name: `wake-cost=${cost}`, bounds: { ...given, wakeCost: cost } })),
  ];
}

/** Reads a text such as `wake-cost=5m,settle=1h`, by the rules of the flags with those names. */
export function parseSetting(text: string, given: Bounds): Setting {
  const pairs = text.split(",").map((pair) =>
    pair
      .trim()
      .replace(/^--/, "")
      .replace(/\s*[=\s]\s*/, "="),
  );
  const flags = addBoundsFlags(new Command())
    .helpOption(false)
    .exitOverride()
    .configureOutput({ writeErr() {} });
  try {
    flags.parse(
      pairs.map((pair) => `--${pair || "="}`),
      { from: "user" },
    );
  } catch (thrown) {
    if (!(thrown instanceof CommanderError)) throw thrown;
    const cause = thrown.message.replace(/^error: /, "").replace(/\.?$/, ".");
    throw new WatchError("usage", `--try ${quote(text)}: ${cause} Write it like wake-cost=5m,settle=1h.`);
  }
  return { name: pairs.join(","), bounds: boundsFrom({ ...given, ...flags.opts() }) };
}
