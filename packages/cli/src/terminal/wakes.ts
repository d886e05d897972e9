import { wakeText } from "@watch/probe";
import type { Wake } from "@watch/runtime";
import { InvalidArgumentError, Option } from "commander";
import { exitWith, REFUSED } from "./exit-status.ts";
import { print } from "./output.ts";
import { SHORTEST_LINE, wakeJson } from "./wake-json.ts";

export interface WakeFlags {
  json?: boolean;
  maxLine?: number;
}

export function maxLineOption(): Option {
  const words = `with --json: cut each wake's line to this many characters, from ${SHORTEST_LINE} up`;
  return new Option("--max-line <n>", words).argParser((text) => {
    if (/^\s*\d{1,15}\s*$/.test(text) && Number(text) >= SHORTEST_LINE) return Number(text);
    throw new InvalidArgumentError(`Give a number of characters from ${SHORTEST_LINE} up, such as 4000.`);
  });
}

/** Prints each wake as one line. */
export function wakePrinter(
  { json, maxLine }: WakeFlags,
  stopping: AbortController,
): (wake: Wake) => Promise<void> {
  const printLine = linePrinter(stopping);
  // A wake in words is never longer than the least `maxLine`.
  return (wake) => printLine(json ? wakeJson(wake, maxLine) : wakeText(wake));
}

/** Stops the run once nobody is reading. */
export function linePrinter(stopping: AbortController): (line: string) => Promise<void> {
  return (line) =>
    print(line).catch((thrown) => {
      // Throwing leaves the wake pending for the next run.
      exitWith(REFUSED);
      stopping.abort();
      throw thrown;
    });
}
