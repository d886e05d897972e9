import type { Row } from "../row.ts";

export const simulate: Row = {
  name: "simulate",
  title: "The simulator",
  run: (lab) => lab.outcomeOf("simulate", lab.tiny ? { days: 2, rounds: 1 } : { days: 30, rounds: 3 }),
};
