import { expect, test } from "vitest";
import { fromFunction } from "../function.ts";
import { command } from "../node/command.ts";
import { celHealthy, celPredicate, celSelect } from "../patterns/cel.ts";
import { poll } from "../probe.ts";
import { until } from "./until.ts";
import { judge } from "./watch-for.ts";

const cel = (source) => celPredicate(source)._unsafeUnwrap();
const broken = command("sh -c 'echo token expired >&2; exit 1' | wc -l");

test.each([
  ["success", { verdict: "predicate-holds" }],
  ["failure", { verdict: "non-converged", cause: "fails", polls: 1 }],
])("a run that completes with %s has reached that finish line", async (conclusion, verdict) => {
  const run = fromFunction(() => ({ status: "completed", conclusion }));
  const goal = { holds: cel('json.status == "completed"'), fails: cel('json.conclusion == "failure"') };
  expect(await until(run, { ...goal, maxPolls: 5 })).toMatchObject(verdict);
});

test("a failure condition that cannot be applied blocks, even where the predicate holds", async () => {
  const goal = { holds: () => true, fails: cel("json.absent"), maxPolls: 1 };
  expect(await until(command("echo {}"), goal)).toMatchObject({ verdict: "blocked", cause: "predicate" });
});

test("a broken pipeline's zero reaches no finish line, and the verdict says why", async () => {
  expect(
    await until(broken, { holds: cel("int(text.trim()) == 0"), maxPolls: 2, every: "1ms" }),
  ).toMatchObject({
    cause: "max-polls",
    reason: expect.stringContaining("pipeline failed"),
    stderr: "token expired",
  });
});

test("watch mode judges a broken pipeline an error", async () => {
  const { judgment } = judge(undefined, await poll(broken), { anomaly: () => false }, 0);
  expect(judgment).toMatchObject({ judgment: "error", error: expect.stringContaining("token expired") });
});

test.each([
  ["json.jobs.all(job, job.ok)", { jobs: [] }, 1],
  ["(json.jobs) . all(job, job.ok) && json.jobs.all(job, job.done)", { jobs: [] }, 1],
  ["json.all(key, json[key])", {}, 1],
  ["json.all(job, job.steps.all(step, step.matches('ok')))", [{ steps: ["ok"] }, { steps: [] }], 1],
  ["json.jobs.all(job, job.ok)", { jobs: [{ ok: true }] }, 0],
  ["size(json) == 0 || json.all(job, job.ok)", [], 0],
  ["json.all(job, job.ok) && size(json) > 0", [], 0],
])("%s over %j earns %i warnings, in holds, healthy and select", async (source, value, warnings) => {
  const script = `echo '${JSON.stringify(value)}'`;
  const results = [
    await until(command(script), { holds: cel(source), maxPolls: 1 }),
    await poll(command(script, { healthy: celHealthy(source) })),
    await poll(command(script, { select: celSelect(source) })),
  ];
  for (const result of results) {
    expect(result.measured ?? result.verdict !== "blocked").toBe(true);
    expect(result.warnings ?? []).toEqual(Array(warnings).fill(expect.stringContaining("empty list")));
  }
});
