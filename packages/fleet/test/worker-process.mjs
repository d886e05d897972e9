// A worker on the built packages. Its instances watch the file `state`, and it appends what it does to `events`.
import { appendFileSync, readFileSync } from "node:fs";
import { orThrow } from "@watch/core";
import { postgresStore, startWorker } from "@watch/fleet";
import { addInstance, defineTemplate, defineWatch } from "@watch/runtime";
import * as z from "zod";

const { url, schema, lease, every, add, ...options } = JSON.parse(process.env.FLEET);
const log = (event, watch, more) =>
  appendFileSync(
    "events",
    `${JSON.stringify({ event, watch, pid: process.pid, at: Date.now(), ...more })}\n`,
  );
const unpolled = new Set();

const site = defineTemplate({
  name: "site",
  params: z.object({ file: z.string() }),
  watch: ({ file }, name) =>
    defineWatch({
      name,
      every,
      bounds: { budget: 1000 },
      checks: {
        state() {
          if (unpolled.delete(name)) log("resumed", name);
          return readFileSync(file, "utf8");
        },
      },
      async act(pass) {
        const started = pass.reasons.some(({ event }) => event === "start");
        const state = started ? pass.board.state.value : pass.changes.state?.to;
        if (!state) return;
        if (state !== "calm")
          await pass.intervene({ action: "mend", subject: state }, () => log("intervened", name, { state }));
        log("told", name, { state });
      },
    }),
});

const real = postgresStore({ url, schema, lease });
const store = {
  ...real,
  async claim(watch, claimant) {
    const claim = await real.claim(watch, {
      signOfLife: () => claimant.signOfLife(),
      changed: () => claimant.changed(),
      lost() {
        claimant.lost?.();
        // A worker may hear of its successor before it next commits, and the fence must be tried either way.
        store.commit(watch, [], claim.epoch).catch(() => undefined);
      },
    });
    if ("owner" in claim) return claim;
    unpolled.add(watch);
    log("claimed", watch, { epoch: claim.epoch });
    return claim;
  },
  async commit(watch, writes, epoch) {
    const sentAt = Date.now();
    const result = await real.commit(watch, writes, epoch);
    if (epoch) log(result.outcome, watch, { epoch, sentAt });
    return result;
  },
};

if (add) {
  const ids = Array.from({ length: add }, (_, id) => String(id)).values();
  const addSome = async () => {
    for (const id of ids) orThrow(await addInstance(site, id, { file: "state" }, { store }));
  };
  await Promise.all(Array.from({ length: 8 }, addSome));
} else {
  const onError = ({ code, message }, watch) => log("error", watch, { code, message });
  const worker = orThrow(await startWorker({ ...options, store, runbooks: [site], onError }));
  process.once("SIGTERM", worker.stop);
  process.send("ready");
  await worker.done;
}
await store.close();
process.disconnect();
