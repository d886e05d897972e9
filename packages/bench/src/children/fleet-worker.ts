import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { orThrow } from "@watch/core";
import { postgresStore, startWorker } from "@watch/fleet";
import { addInstance, type Claimant, defineTemplate, defineWatch, type Store } from "@watch/runtime";
import * as z from "zod/mini";
import { settings } from "../in-child.ts";

const LATE_MS = 1_000;

const { url, schema, everyMs, add } = settings({
  url: z.string(),
  schema: z.string(),
  everyMs: z.int(),
  /** With it, the program adds so many watches and ends. Each reads the file `state`. */
  add: z.optional(z.int()),
});

const claimants = new Map<string, Claimant>();
const counts: Record<string, number> & { polls: number; late: number } = { polls: 0, late: 0 };

const site = defineTemplate({
  name: "site",
  params: z.object({}),
  watch: (_, name) =>
    defineWatch({
      name,
      every: `${everyMs}ms`,
      checks: {
        state() {
          const dueAt = claimants.get(name)?.signOfLife()?.nextPollAt;
          counts.polls++;
          if (dueAt && Date.now() - dueAt >= LATE_MS) counts.late++;
          return readFileSync("state", "utf8");
        },
      },
      act({ reasons }) {
        for (const { event } of reasons) console.log(event, name);
      },
    }),
});

const store = postgresStore({ url, schema });

/** Only a watch's claimant knows when its poll was due. */
const claim: Store["claim"] = (watch, claimant) => {
  claimants.set(watch, claimant);
  return store.claim(watch, claimant);
};

if (add === undefined) {
  createInterface(process.stdin)
    .on("line", (word) => console.log(word, counts[word]))
    .on("close", () => process.exit());
  orThrow(
    await startWorker({ store: { ...store, claim }, runbooks: [site], shift: "30s", onError: console.error }),
  );
  console.log("working now");
} else {
  const ids = Array.from({ length: add }, (_, id) => String(id)).values();
  const addSome = async () => {
    for (const id of ids) orThrow(await addInstance(site, id, {}, { store }));
  };
  await Promise.all(Array.from({ length: 8 }, addSome));
  await store.close();
}
