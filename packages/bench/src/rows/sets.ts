import type { Row } from "../row.ts";

export const sets: Row = {
  name: "sets",
  title: "A set whose items keep being replaced",
  async run(lab) {
    const size = lab.tiny ? { items: 100, polls: 20 } : { items: 5_000, polls: 500 };
    const plain = await lab.outcomeOf("sets", { ...size, learned: false });
    const learned = await lab.outcomeOf("sets", { ...size, learned: true });
    return { figures: [...plain.figures, ...learned.figures], noticed: plain.noticed + learned.noticed };
  },
};
