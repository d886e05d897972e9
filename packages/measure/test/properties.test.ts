import { Evidence, itemise, measure, metricsOf } from "@watch/measure";
import { addRows, DIMENSIONS, emptyScorebook, scorebookSchema } from "@watch/measure/internal";
import fc from "fast-check";
import { expect, test } from "vitest";
import { ask, DAY, HOUR, hop, NOW, parsed, spend, thumb, verdict } from "./rows.ts";

const settings = { seed: 20_260_310, numRuns: 150 };
const name = fc.constantFrom("a", "b", "c");
const maybe = (arbitrary) => fc.option(arbitrary, { nil: undefined });
const nanos = fc.bigInt(0n, 10n ** 19n).map((amount) => `${amount}e-9`);
const inNanos = (usd) => {
  const [whole, fraction = ""] = usd.split(".");
  return BigInt(whole + fraction.padEnd(9, "0"));
};

/** Any row about the ask `id`, at the time `at`. */
const rowAbout = (id, at) =>
  fc.oneof(
    fc
      .record({ took: fc.constantFrom(0, 60_000), marker: maybe(name), world: maybe(name), agent: name })
      .map((more) => ask(id, { ago: NOW - at, ...more })),
    fc.constant(ask(id, { ago: NOW - at, repliedAt: null })),
    fc
      .tuple(fc.constantFrom(..."ACDF"), fc.record({ at: maybe(fc.constant(at)), trial: fc.boolean() }))
      .map((given) => verdict(id, ...given)),
    fc.boolean().map((up) => thumb(id, up)),
    fc
      .tuple(
        maybe(fc.constant(id)),
        nanos,
        fc.record({ agent: name, model: name, hop: maybe(name), world: maybe(name), at: fc.constant(at) }),
      )
      .map((given) => spend(...given)),
    fc
      .tuple(name, fc.constantFrom(0.1, 0.2, HOUR), fc.boolean())
      .map(([step, ms, ok]) => hop(id, step, at, ms, ok)),
  );
const rows = fc
  .array(
    fc.tuple(name, fc.constantFrom(NOW, NOW - HOUR, NOW - 2 * DAY)).chain((given) => rowAbout(...given)),
    { maxLength: 40, size: "max" },
  )
  .map(parsed);

test("every itemisation sums exactly to the total", () => {
  const property = fc.property(rows, (all) => {
    const sum = (items) => items.reduce((total, { usd = "0" }) => total + inNanos(usd), 0n);
    for (const by of DIMENSIONS) {
      const { total, items } = itemise(new Evidence(all), by);
      expect([inNanos(total), sum(items)]).toEqual([sum(all), sum(all)]);
    }
  });
  fc.assert(property, settings);
});

test("the order of rows changes nothing", () => {
  const reading = (all) => {
    const evidence = new Evidence(all);
    const worlds = [...evidence.byWorld()].map(([world, own]) => [world, measure(own, NOW)]);
    return [measure(evidence, NOW), worlds, DIMENSIONS.map((by) => itemise(evidence, by))];
  };
  const orders = rows.chain((all) =>
    fc.tuple(fc.constant(all), fc.shuffledSubarray(all, { minLength: all.length })),
  );
  fc.assert(
    fc.property(orders, ([all, shuffled]) => void expect(reading(shuffled)).toEqual(reading(all))),
    settings,
  );
});

test("a scorebook fed rows over days measures as the whole history does, and keeps only the last day", () => {
  // Each ask opens at its step, and its other rows come then or at the next.
  const STEP = 9 * HOUR;
  const steps = Array.from({ length: 12 }, (_, step) => {
    const at = NOW + step * STEP;
    const about = fc.oneof(rowAbout(step, at), rowAbout(Math.max(0, step - 1), at));
    return fc
      .array(about, { maxLength: 5 })
      .map((more) => parsed([ask(step, { ago: NOW - at, repliedAt: null }), ...more]));
  });
  const property = fc.property(fc.tuple(...steps), (batches) => {
    let book = emptyScorebook;
    for (const [step, batch] of batches.entries()) {
      const now = NOW + step * STEP;
      book = scorebookSchema.parse(JSON.parse(JSON.stringify(addRows(book, batch, now))));
      const [kept, whole] = [new Evidence(book.recent), new Evidence(batches.slice(0, step + 1).flat())];
      expect(measure(kept, now, book)).toEqual(measure(whole, now));
      expect(metricsOf(kept, now, book).usd_today).toBe(metricsOf(whole, now).usd_today);
      expect(kept.asks.size).toBeLessThanOrEqual(4);
    }
  });
  fc.assert(property, { ...settings, numRuns: 40 });
});
