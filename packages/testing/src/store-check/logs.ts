import { type Checks, expectSame, WATCH } from "./trial.ts";

export const LOGS: Checks = {
  async "reads a log's lines unchanged, oldest first, and apart from other logs"(trial) {
    const lines = [
      "same",
      "same",
      " padded ",
      "nul \0",
      "é🙂 \u2028 \u0085",
      '{ "b": 1.0 }',
      "x".repeat(100_000),
    ];
    await trial.store.append(WATCH, "journal", lines);
    await trial.store.append(WATCH, "journal", []);
    await trial.store.append(WATCH, "tick", ["another log"]);
    await trial.store.append("other", "journal", ["another watch"]);
    await trial.other.append(WATCH, "journal", ["last"]);
    expectSame(await trial.lines("journal"), [...lines, "last"], "The lines");
  },

  async "loses none of many concurrent appends"(trial) {
    const marks = Array.from({ length: 10 }, (_, turn) => String(turn).repeat(10_000));
    await Promise.all(marks.map((mark, turn) => trial.handle(turn).append(WATCH, "journal", [mark])));
    expectSame((await trial.lines("journal")).sort(), marks, "The lines");
  },

  async "drops only the oldest lines of a long log"(trial) {
    const lines = Array.from({ length: 1000 }, (_, at) => `${at} `.padEnd(10_000, "x"));
    for (let at = 0; at < lines.length; at += 10)
      await trial.store.append(WATCH, "journal", lines.slice(at, at + 10));
    const kept = await trial.lines("journal");
    expectSame(kept, lines.slice(-Math.max(10, kept.length)), "The newest lines");
  },
};
