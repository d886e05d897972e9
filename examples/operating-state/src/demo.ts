import { orThrow } from "@watch/core";
import { renderCard } from "@watch/measure";
import { memoryStore, readStatus, startWatch } from "@watch/runtime";
import {
  type Grader,
  gradeBeat,
  operatingState,
  promoteProposal,
  type Runner,
  readMeasurements,
  recordEvidence,
  thumbPing,
} from "@watch/runtime/measuring";
import { virtualClock } from "@watch/testing";

const clock = virtualClock();
const store = memoryStore();
const options = { store, clock };
const say = (label: string, text: string) => console.log(`  ${label.padEnd(9)}${text}`);

// The agent. It echoes, after whatever greeting its owner has promoted.
let greeting = "";
const replies = new Map<string, string>();
async function ask(text: string): Promise<string> {
  const id = `a${replies.size + 1}`;
  replies.set(id, `${greeting} ${text}`.trim());
  say("reply", `${id}: ${replies.get(id)}`);
  const times = { askedAt: clock.now(), repliedAt: clock.now() };
  orThrow(
    await recordEvidence(
      "shop",
      [{ type: "ask", id, agent: "echo", edge: "chat", marker: id, ...times }],
      options,
    ),
  );
  return id;
}

// The grader and the critic are plain functions. No model is called.
const grader: Grader = ({ ask, thumbs }) => {
  const greets = /^hello/i.test(replies.get(ask.id) ?? "");
  const answer = greets ? "grade: A — it greets" : `grade: D — no greeting, and ${thumbs.down} thumb down`;
  say("grade", `${ask.id}: ${answer}`);
  return answer;
};
const critic: Runner = ({ red }) =>
  red?.metric === "trust" ? { agent: "echo", text: "Hello, friend." } : undefined;

const shop = operatingState({
  name: "shop",
  store,
  ground: { ceiling: 100, reserve: 10 },
  // A bad reply stays in the count, so the built-in "< 1.0" would never clear.
  thresholds: { trust: "trust < 0.8", experience: "experience < 0.8" },
  ownerOf: () => "shop-lead",
  critic,
  reviewers: { length: ({ text }) => ({ passed: text.length < 80 }) },
  onPromoted({ id, agent, text }) {
    greeting = text;
    say("promoted", `${id} reaches ${agent}: ${text}`);
  },
  sinks: [
    {
      name: "chat",
      send: ({ type, key, body }) =>
        say(
          type === "recovery" ? "green" : key.startsWith("red") ? "red" : "draft",
          type === "recovery" ? key.replace("red:", "") : body,
        ),
    },
  ],
});

async function showCard(): Promise<void> {
  const five = orThrow(await readMeasurements("shop", options));
  const { checks, thresholds } = orThrow(await readStatus("shop", options));
  const colours = checks
    .filter(({ check }) => thresholds.includes(check))
    .map(({ state }) => (state?.startsWith("red") ? "red" : "green"));
  console.log(`\n${renderCard(five, colours)}\n`);
}

console.log("The grader and the critic are plain functions, and the clock is virtual.\n");
const watches = [];
for (const runbook of [shop, gradeBeat({ evidenceOf: "shop", store, grader })])
  watches.push(orThrow(await startWatch(runbook, options)));

await ask("Hello, are you open?");
const curt = await ask("Where is my order?");
orThrow(await thumbPing("shop", curt, false, options));
say("thumb", `down on ${curt}`);
await clock.advance("2m");
await showCard();

orThrow(await promoteProposal("shop", "p1", { by: "shop-lead" }, options));
await clock.advance("1s");
for (const text of ["Is it in stock?", "Can I return it?", "Do you deliver?", "Thank you."])
  orThrow(await thumbPing("shop", await ask(text), true, options));
await clock.advance("2m");
await showCard();
await Promise.all(watches.map((watch) => watch.stop()));
