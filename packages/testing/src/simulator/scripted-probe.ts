import { type Json, type Measured, type Reading, streamReading, toReading } from "@watch/core";
import { each, type PollContext, type Probe } from "@watch/probe";
import { judged } from "@watch/probe/internal";
import * as z from "zod/mini";
import { perform, type Script, type Step, stepsOf } from "./script.ts";

interface TimedStep {
  at: number;
  step: Step<unknown>;
}

/** What one check or condition has been told to give, and from when. */
export class ScriptedSteps {
  #steps: TimedStep[] = [];

  /** What the earlier script had still to do is dropped. What it has done stays, for a stream that has not read it yet. */
  set(script: Script<unknown>, now: number): void {
    const steps = stepsOf(script).map(({ after, step }, index) => ({
      at: index === 0 ? now : now + after,
      step,
    }));
    this.#steps = this.#steps.filter(({ at }) => at <= now).concat(steps);
  }

  /** The steps that have begun by `now`, from the one at `from` on. */
  begun(now: number, from: number): Step<unknown>[] {
    return this.#steps.slice(from, this.count(now)).map(({ step }) => step);
  }

  count(now: number): number {
    let [low, high] = [0, this.#steps.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if ((this.#steps[middle]?.at ?? now) <= now) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  current(now: number): Step<unknown> {
    const step = this.#steps[Math.max(0, this.count(now) - 1)]?.step;
    if (!step) throw new Error("It has no script.");
    return step;
  }
}

const itemsSchema = z.record(z.string(), z.unknown());
const linesSchema = z.array(z.string());

/** A probe of the same kind and source as the real one, which gives what `select` would have, and judges it by the real `healthy`. */
export function scriptedProbe(real: Probe, scripted: ScriptedSteps): Probe {
  const { source, timeout, kind, health } = real;
  return {
    kind,
    source,
    timeout,
    health,
    async read(context) {
      const { now: at, cursor } = context;
      const step = await perform(scripted.current(at));
      if (kind !== "stream") return readStep(real, step, context);
      const reading = readStream(scripted, cursor, at, source);
      return health ? judged(reading, (items) => health.judge(items, context)) : reading;
    },
  };
}

/** What one scripted value reads as. With no code in the script, `healthy` sees a status of 200 and an exit code of 0. */
export async function readStep(
  { source, kind, health }: Probe,
  { value, exit, status }: { value: unknown; exit?: number | undefined; status?: number | undefined },
  context: PollContext,
): Promise<Reading> {
  const facts = { ...context, exit: exit ?? 0, status: status ?? 200 };
  const judge = (reading: Reading) =>
    health ? judged(reading, (value) => health.judge(value, facts)) : reading;
  if (kind !== "set") return judge(await toReading(value, { at: context.now, source, exit, status }));

  const list = () => Object.entries(itemsSchema.parse(value));
  const whole = {
    ...(await each(list, { key: ([key]) => key, select: ([, value]) => value }).read(context)),
    source,
  };
  if (!health || !whole.measured) return whole;
  const set = new Map<string, Measured>();
  for (const [key, item] of whole.set ?? []) {
    const reading = await judge(item);
    if (!reading.measured) return { ...reading, source };
    set.set(key, reading);
  }
  return { ...whole, set, healthy: [...set.values()].every(({ healthy }) => healthy) };
}

/** Each step of a stream's script is lines that are written once. */
function readStream(scripted: ScriptedSteps, cursor: Json | undefined, at: number, source: string) {
  const written = scripted.begun(at, typeof cursor === "number" ? cursor : 0);
  const items = written.flatMap((step) => ("value" in step ? linesSchema.parse(step.value) : []));
  return streamReading({ items, cursor: scripted.count(at) }, { at, source });
}
