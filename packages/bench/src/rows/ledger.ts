import type { Row } from "../row.ts";

export const ledger: Row = {
  name: "ledger",
  title: "A large ledger",
  run: (lab) => lab.outcomeOf("ledger", lab.tiny ? { lines: 200, rounds: 1 } : { lines: 5_000, rounds: 3 }),
};
