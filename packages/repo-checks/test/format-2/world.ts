import { each, fromFunction } from "@watch/probe";
import { defineWatch, inbox } from "@watch/runtime";

export const minute = (n: number) => Date.parse("2026-09-01T12:00:00Z") + n * 60_000;

/** The writer is killed at this minute. */
export const LAST = 60;

export const HOSTS = Array.from({ length: 12 }, (_, n) => `host-${n}`);

/** Just long enough to be stored apart from the bookkeeping. */
export const LONG_PAGE = "Every host is failing.\n".repeat(1_430).trim();

/** The watched system as the writer leaves it. */
export const lastSeen = () => ({ web: "UP", page: LONG_PAGE, pods: ["web-1", "web-3"] });

/** The runbook of the stored watch, as its user wrote it. It reads and writes `world`. */
export function runbookOf(world) {
  return defineWatch({
    name: "site",
    every: "1m",
    checks: {
      web: fromFunction(() => world.web, { healthy: (state) => state === "UP" }),
      page: () => world.page,
      pods: each(() => world.pods, { key: (name) => name }),
      alerts: inbox(),
    },
    bounds: { checks: { web: { wakeCost: "10m" } } },
    standing: [
      { class: "prohibition", key: "keep-pods", text: "Never delete a pod.", commands: ["kubectl delete"] },
    ],
    actions: {
      rollback: { approval: { expiresIn: "8h", on: ["pods"] }, run: () => void world.ran.push("rollback") },
      evict: { command: "kubectl delete pod web-1" },
    },
    sinks: [{ name: "chat", send: (message) => world.send(message) }],
    act: (pass) => world.act?.(pass),
  });
}
