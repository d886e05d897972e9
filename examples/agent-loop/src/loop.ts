import {
  appendRetired,
  createLedger,
  orThrow,
  parseLedger,
  record,
  renderLedger,
  wakePrompt,
} from "@watch/core";
import {
  createPings,
  drain,
  type Pings,
  pingsSchema,
  raise,
  reconfigure,
  resolve,
  type Sink,
} from "@watch/ping";
import { createGate, gateSchema, observe, poll } from "@watch/probe";
import { command } from "@watch/probe/node";
import * as z from "zod";
import { filesIn } from "./files.ts";
import { type Model, plainRule } from "./model.ts";

/** One file holds both, so a wake is never marked as told without the pings that it raised. */
const State = z.object({ gate: gateSchema, pings: pingsSchema });

const git = (args: string) =>
  command(`git ${args}`, {
    select(output, { exit }) {
      if (exit !== 0) throw new Error(`git exited with ${exit}.`);
      return output;
    },
  });
const head = git("log -1 --format='%h %s'");
const conflicts = git("diff-files --name-only --diff-filter=U");

/** Polls once, wakes the model if there is news, and sends what is due. It keeps nothing in memory. */
export async function step(repo: string, { sinks, model = plainRule }: { sinks: Sink[]; model?: Model }) {
  const files = filesIn(repo);
  const fresh = { gate: createGate(), pings: createPings({ watch: "repo", sinks }) };
  const saved = files.read("state.json");
  const state = saved === undefined ? fresh : State.parse(JSON.parse(saved));
  let pings = reconfigure(state.pings, fresh.pings);

  const board = { head: await poll(head, { dir: repo }), conflicts: await poll(conflicts, { dir: repo }) };
  const { gate, wake } = observe(state.gate, board, Date.now());

  // The gate takes the first poll as its baseline, but the model should see how things stand.
  if (wake || saved === undefined) {
    const ledger = () => orThrow(parseLedger(files.read("ledger.md") ?? renderLedger(createLedger("repo"))));
    if (files.read("ledger.md") === undefined) files.write("ledger.md", renderLedger(ledger()));
    const prompt = wakePrompt(ledger(), { path: files.path("ledger.md") });
    const decision = await model({ prompt, changes: wake?.changes ?? [], board });

    for (const line of decision.record ?? []) {
      // Read afresh, because a person may have edited it while the model ran.
      const recorded = record(ledger(), line, Date.now());
      if (recorded.isErr()) console.warn(`Not recorded: ${line.text} ${recorded.error.message}`);
      else {
        files.write("retired.md", orThrow(appendRetired(files.read("retired.md"), recorded.value.retired)));
        files.write("ledger.md", renderLedger(recorded.value.ledger));
      }
    }
    for (const key of decision.resolve ?? []) pings = orThrow(resolve(pings, key, Date.now())).pings;
    for (const ping of decision.ping ?? []) pings = orThrow(raise(pings, ping, Date.now())).pings;
  }

  const save = (pings: Pings) => files.write("state.json", JSON.stringify({ gate, pings }));
  await drain(pings, sinks, { save });
}
