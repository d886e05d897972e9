import type { Sink } from "@watch/ping";
import { defineWatch } from "@watch/runtime";

export interface Service {
  isUp(signal: AbortSignal): boolean | Promise<boolean>;
  restart(signal: AbortSignal): unknown;
}

/** Asks before it restarts a service that is down. It knows nothing of Telegram. */
export const serviceWatch = (service: Service, sinks: Sink[]) =>
  defineWatch({
    name: "service",
    every: "1m",
    bounds: { wakeCost: "10m" },
    checks: { up: ({ signal }) => service.isUp(signal) },
    sinks,
    async act(pass) {
      const { up } = pass.board;
      const evidence = [up];
      if (!up.measured) return pass.ping({ key: "blind", report: "Cannot read the service.", evidence });
      pass.resolve("blind");
      if (up.value) return pass.resolve("down", "stuck");

      pass.ping({
        key: "down",
        ask: "The service is down. Restart it?",
        options: ["restart", "leave it"],
        expiresIn: "30m",
        otherwise: "It is left as it is.",
        evidence,
      });
      if (pass.answers.some(({ option }) => option === "restart")) {
        const { outcome } = await pass.intervene({ action: "restart", limit: 3, per: "1h" }, (signal) =>
          service.restart(signal),
        );
        if (outcome !== "done")
          pass.ping({ key: "stuck", report: `The restart's outcome: ${outcome}.`, evidence });
      } else if (pass.reasons.some(({ event }) => event === "outcome")) {
        pass.ping({ key: "stuck", report: "It is still down after the restart.", evidence });
      }
    },
  });
