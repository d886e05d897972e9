/** Runs the runbook on files in the current folder, and tells its parent of each journal line and message. */
import { startWatch } from "@watch/runtime/node";
import { runbookWith } from "./parity-runbook.mjs";

const runbook = runbookWith((message) => void process.send({ message }));
const started = await startWatch(runbook, { dir: process.cwd(), onEvent: (line) => process.send({ line }) });
const watch = started._unsafeUnwrap();
process.on("message", ({ answer }) =>
  answer ? watch.answer(answer, { option: "yes", by: "operator" }) : watch.trigger(),
);
process.send({ ready: true });
