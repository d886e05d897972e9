import type { Row } from "../row.ts";

export const pass: Row = {
  name: "pass",
  title: "A pass with a long history",
  run: (lab) =>
    lab.outcomeOf(
      "pass",
      lab.tiny ? { lines: 200, days: 10, rounds: 3 } : { lines: 5_000, days: 365, rounds: 11 },
    ),
};
