import { webhook } from "@watch/ping/sinks";
import { each } from "@watch/probe";
import { http } from "@watch/probe/node";
import { defineWatch } from "@watch/runtime";
import * as z from "zod";

const forge = process.env.FORGE_URL ?? "http://127.0.0.1:8080";
const Pulls = z.array(
  z.object({ number: z.number(), jobs: z.array(z.object({ name: z.string(), status: z.string() })) }),
);
const Freeze = z.object({ frozen: z.boolean() });

/** Only failed jobs are listed, so that jobs which start and pass spend none of the budget. */
const failedJobs = http(`${forge}/pulls`, {
  select: (body) =>
    Pulls.parse(body).flatMap(({ number, jobs }) =>
      jobs.filter(({ status }) => status === "failed").map(({ name }) => `${number}/jobs/${name}`),
    ),
});

async function restart(job: string, signal: AbortSignal): Promise<void> {
  const reply = await fetch(`${forge}/pulls/${job}/rerun`, { method: "POST", signal });
  if (!reply.ok) throw new Error(`The restart was answered with ${reply.status}.`);
}

export default defineWatch({
  name: "pulls",
  every: "1m",
  bounds: { wakeCost: "10m" },
  checks: { jobs: each(failedJobs, { key: (job) => job, select: () => "failed" }) },
  conditions: { frozen: http(`${forge}/freeze`, { select: (body) => Freeze.parse(body).frozen }) },
  standing: [
    {
      class: "prohibition",
      key: "freeze",
      text: "Restart nothing in a release freeze.",
      while: "frozen",
      forbids: ["restart"],
    },
  ],
  sinks: [webhook({ env: "HOOK_URL" })],
  async act(pass) {
    const { jobs } = pass.board;
    if (!jobs.measured) {
      pass.ping({ key: "blind", report: "The pull requests cannot be read.", evidence: [jobs] });
      return;
    }
    for (const { key } of pass.openPings) if (!(key in jobs.value)) pass.resolve(key);

    for (const job of Object.keys(jobs.value)) {
      const asked = pass.openPings.find(({ key }) => key === job);
      if (asked && asked.answer?.option !== "retry") continue;
      // A restart that a crash cut short blocks the next one, until a person has said to go on.
      for (const open of pass.openInterventions) if (asked && open.subject === job) pass.retire(open.key);

      const limit = asked ? {} : { limit: 2, per: "24h" };
      const result = await pass.intervene({ action: "restart", subject: job, ...limit }, (signal) =>
        restart(job, signal),
      );
      // The watch wakes again when the prohibition is lifted, and the ask keeps its answer until then.
      if (result.outcome === "refused" && result.code === "prohibition") continue;
      pass.resolveWith({ silent: true }, job);
      if (result.outcome === "done" || result.outcome === "already-done") continue;
      pass.ping({
        key: job,
        ask: "This job keeps failing. Restart it again?",
        options: ["retry", "ignore"],
        evidence: [{ subject: job, value: result.reason, source: jobs.source }],
      });
    }
  },
});
