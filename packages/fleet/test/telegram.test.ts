import { orThrow } from "@watch/core";
import { telegram } from "@watch/ping/sinks";
import { armWatch, defineWatch } from "@watch/runtime";
import { expect, onTestFinished, test } from "vitest";
import { ANN, botApi } from "../../ping/test/bot-api.ts";
import { eventually } from "../../repo-checks/test/eventually.ts";
import { postgresStore, startWorker } from "../src/index.ts";
import { hasPostgres, startPostgres } from "./servers.ts";

test.skipIf(!hasPostgres)(
  "a press runs its action once, whichever worker reads it (skipped without Postgres)",
  async () => {
    const postgres = await startPostgres(["fsync=off"]);
    onTestFinished(() => postgres.remove());
    const [api, ran] = [await botApi(), []];
    const runbooks = ["web", "db"].map((name) =>
      defineWatch({
        name,
        every: "1h",
        checks: { deploy: () => "ERROR" },
        sinks: [telegram({ env: "TELEGRAM", answerers: [ANN.id] })],
        actions: { rollback: { approval: true, run: () => ran.push(name) } },
        act: (pass) => ran.includes(name) || pass.intervene({ action: "rollback" }),
      }),
    );
    for (const runbook of runbooks) {
      const options = { store: postgresStore({ url: postgres.url, connections: 3 }), env: api.env };
      orThrow(await armWatch(runbook, options));
      const worker = orThrow(await startWorker({ ...options, runbooks: [runbook] }));
      onTestFinished(() => worker.stop().then(() => options.store.close()));
    }

    const asks = [await api.shown(/^ASK web/), await api.shown(/^ASK db/)];
    for (const ask of [...asks, ...asks]) api.press(ask, "yes");
    await eventually(() => {
      expect([ran.toSorted(), api.held()]).toEqual([["db", "web"], []]);
      expect(api.messages.flatMap(({ buttons }) => buttons)).toEqual([]);
    });
    expect(api.alerts.map((text) => text.startsWith("Counted"))).toEqual([true, true, false, false]);
  },
);
