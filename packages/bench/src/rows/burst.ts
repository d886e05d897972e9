import type { Row } from "../row.ts";

export const burst: Row = {
  name: "burst",
  title: "Many pings from one pass",
  run: (lab) =>
    lab.outcomeOf("burst", lab.tiny ? { sizes: [3, 30], rounds: 1 } : { sizes: [30, 300, 3_000], rounds: 3 }),
};
