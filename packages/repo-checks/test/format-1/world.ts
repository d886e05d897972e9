import { defineRules, streamReading } from "@watch/core";
import { each } from "@watch/probe";
import { defineTemplate, defineWatch } from "@watch/runtime";
import { gradeBeat, operatingState, threshold } from "@watch/runtime/measuring";
import * as z from "zod";

/** The writer's last day starts here, and it stops five minutes in. */
export const LAST_DAY = Date.parse("2026-03-10T12:00:00Z");
export const minute = (n: number) => LAST_DAY + n * 60_000;

export const rules = defineRules({
  classes: { "legal-hold": { kind: "standing", exempt: true, fields: z.object({ matter: z.string() }) } },
});

export const RESTART = { action: "restart", subject: "web", limit: 1, per: "6h" };
export const DRAIN = { action: "drain", subject: "web" };
export const askDown = (pass) =>
  pass.ping({
    key: "down",
    ask: "The shop is down. Take over?",
    options: ["yes", "no"],
    recommendation: "yes",
    severity: "critical",
    evidence: [pass.board.web],
  });

/** The watched system as the writer leaves it. */
export const lastSeen = () => ({
  web: "FAILING",
  orders: [
    { id: 1, state: "shipped" },
    { id: 3, state: "paid" },
  ],
  errors: ["timeout at checkout", "carte refusée 💳"],
  p95: 1500,
});

/** The runbooks of the stored watches, as their user wrote them. They read and write `world`. */
export function runbooksOf(world, store) {
  const chat = {
    name: "chat",
    send(message) {
      if (world.chatDown) throw new Error("The chat is down.");
      world.sent.push(message);
    },
  };
  const errors = {
    source: "the error log",
    timeout: 30_000,
    read: async ({ cursor, now }) =>
      streamReading(
        { items: world.errors.slice(cursor ?? 0), cursor: world.errors.length },
        { source: errors.source, at: now },
      ),
  };
  return {
    shop: defineWatch({
      name: "shop",
      every: "1m",
      rules,
      checks: {
        web: () => world.web,
        orders: each(() => world.orders, { key: ({ id }) => id, select: ({ state }) => state }),
        errors,
        slow: threshold({ when: "p95 > 1000", holdFor: "10m" }, { metric: () => world.p95 }),
      },
      conditions: { migrating: () => true },
      standing: [
        {
          class: "prohibition",
          key: "no-rollback",
          text: "Do not roll back while a migration runs.",
          while: "migrating",
          forbids: ["rollback"],
        },
      ],
      schedules: { digest: { cron: "0 18 * * *", zone: "Europe/Paris" } },
      pings: { remindEvery: "4h" },
      sinks: [chat],
      memo: z.object({ restarts: z.number().default(0) }),
      act: (pass) => world.act?.(pass),
    }),
    repo: defineTemplate({
      name: "repo",
      params: z.object({ branch: z.string() }),
      watch: ({ branch }, name) => defineWatch({ name, checks: { head: () => `the head of ${branch}` } }),
    }),
    support: operatingState({
      name: "support",
      store,
      ground: { ceiling: 100, reserve: 10 },
      sinks: [chat],
      ownerOf: () => "operator",
      reviewers: { safety: () => ({ passed: true, note: "No risk." }) },
      critic({ marker }) {
        world.criticised.push(marker);
        return { agent: "helpdesk", text: `Quote the refund policy (${marker}).` };
      },
    }),
    grades: gradeBeat({
      evidenceOf: "support",
      store,
      grader({ ask }) {
        world.graded.push(ask.id);
        return "No grade.";
      },
    }),
  };
}
