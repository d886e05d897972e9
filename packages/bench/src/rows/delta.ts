import type { Row } from "../row.ts";

export const delta: Row = {
  name: "delta",
  title: "The delta of a 1 MB reading",
  run: (lab) => lab.outcomeOf("delta", lab.tiny ? { bytes: 1e6, rounds: 3 } : { bytes: 1e6, rounds: 21 }),
};
