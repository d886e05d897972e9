import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { consoleSink } from "@watch/ping/sinks";
import { changeText } from "@watch/probe";
import { filesIn } from "./files.ts";
import { step } from "./loop.ts";
import { type Model, plainRule } from "./model.ts";
import { scratchRepo } from "./scratch-repo.ts";

const sinks = [consoleSink({ write: console.log })];
const model: Model = (wake) => {
  const news = wake.changes.map((change) => `${change.check}: ${changeText(change)}`);
  console.log(`The model is woken. ${news.join("; ") || "This is its first look."}`);
  return plainRule(wake);
};
console.log("The model here is a plain rule, not a language model. Give `step` your own.");

const [path] = process.argv.slice(2);
while (path) {
  await step(resolve(process.env.INIT_CWD ?? ".", path), { sinks, model });
  await sleep(5000);
}

const repo = scratchRepo();
async function scene(title: string, happen?: () => void) {
  console.log(`\n# ${title}`);
  happen?.();
  await step(repo.dir, { sinks, model });
}
await scene("The loop starts.");
await scene("Nothing happens, so nothing wakes.");
await scene("A commit lands.", () => repo.commit("Add a heading"));
await scene("A merge stops on a conflict.", repo.conflict);
await scene("Each step starts from the files alone, as after a restart. Nothing repeats.");
await scene("The conflict is settled.", () => repo.commit("Merge the branch"));
console.log(`\n${filesIn(repo.dir).read("ledger.md")}`);
repo.remove();
