import type { Row } from "../row.ts";

export const logs: Row = {
  name: "logs",
  title: "A long log, and a busy one",
  run: (lab) =>
    lab.outcomeOf(
      "logs",
      lab.tiny ? { bytes: 2e6, rounds: 1, minutes: 4 } : { bytes: 100e6, rounds: 7, minutes: 120 },
    ),
};
