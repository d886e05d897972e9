import { appendRetired, orThrow, prune } from "@watch/core";
import { defineWatch, type Store } from "@watch/runtime";
import { fileStore, tick } from "@watch/runtime/node";
import * as z from "zod/mini";
import { boardLedger, boardLine } from "../board-ledger.ts";
import { figure, ratio } from "../figure.ts";
import { race, report, settings } from "../in-child.ts";
import { noticed } from "../row.ts";

const { lines, days, rounds } = settings({ lines: z.int(), days: z.int(), rounds: z.int() });
const HOUR = 3_600_000;

async function save(store: Store, watch: string, document: string, text: string): Promise<void> {
  await store.commit(watch, [{ document, text, version: (await store.load(watch, document))?.version }]);
}

/** A wake and a superseded line for each hour, with each day's lines pruned to its archive. */
async function addHistory(store: Store, watch: string): Promise<void> {
  for (let day = days; day > 0; day--) {
    const times = Array.from({ length: 24 }, (_, hour) =>
      new Date(Date.now() - (24 * day - hour) * HOUR).toISOString(),
    );
    const retired = times.map((at, n) => ({ key: `job-${n}`, class: "board", at, raw: boardLine(n) }));
    const text = appendRetired(
      undefined,
      retired.map((line) => ({ ...line, how: "superseded" })),
    );
    const archive = {
      read: async (date: string) => (await store.load(watch, `archive/${date}.md`))?.text,
      write: (date: string, text: string) => save(store, watch, `archive/${date}.md`, text),
    };
    orThrow(await prune(orThrow(text), archive));
    const changes = [{ check: "state", from: "up", to: "down", added: ["down"], removed: ["up"] }];
    const wake = (at: string) => JSON.stringify({ event: "change", wake: true, at, watch, changes });
    await store.append(watch, "journal", times.map(wake));
  }
}

async function main(): Promise<void> {
  const dir = process.cwd();
  const store = fileStore(dir);
  let seen = 0;

  const prepare = async (name: string) => {
    let state = 0;
    let passes = 0;
    const runbook = defineWatch({
      name,
      bounds: { budget: 1_000 },
      checks: { state: () => state },
      act(pass) {
        const text = `Restart ${state} did not help.`;
        orThrow(pass.record({ class: "trap", key: "latest", text, by: "operator" }));
        if (pass.lines().length >= lines) passes++;
      },
    });
    await save(store, name, "ledger.md", boardLedger(name, lines));
    const poll = async () => orThrow(await tick(runbook, { dir, trigger: true }));
    await poll();
    return async () => {
      state++;
      passes = 0;
      await poll();
      seen += noticed(`The ${name} watch`, passes, 1);
    };
  };

  await addHistory(store, "old");
  const ms = await race(rounds, { fresh: await prepare("fresh"), old: await prepare("old") });
  const figures = [
    ratio("Pass with history / with none", ms("old"), ms("fresh"), 1.2),
    figure(`Pass over ${lines.toLocaleString("en-US")} lines, with ${days} days of history`, "ms", ms("old")),
  ];
  report({ figures, noticed: seen });
}

void main();
