import { oneLine } from "@watch/core/internal";
import type { Examined } from "../operations/preflight.ts";

/** What a preflight saw and found, a line each. */
export function findingLines({ states, findings }: Examined): string[] {
  return [
    ...Object.entries(states).map(([check, state]) => `${check} is now: ${oneLine(state, 200) || "(empty)"}`),
    ...findings.map(
      ({ level, code, check, message }) =>
        `${level.toUpperCase()} ${code}${check ? ` (${check})` : ""}: ${message}`,
    ),
  ];
}
