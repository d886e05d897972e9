import type { Row } from "../row.ts";

export const states: Row = {
  name: "states",
  title: "A large state that changed",
  run: (lab) =>
    lab.outcomeOf("states", lab.tiny ? { megabytes: [0.1], rounds: 1 } : { megabytes: [1, 10], rounds: 3 }),
};
