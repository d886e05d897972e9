import { type Json, streamReading, toReading } from "@watch/core";
import { each, type Probe } from "@watch/probe";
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

/** A probe of the same kind and source as the real one, which gives what `select` would have. */
export function scriptedProbe({ source, timeout, kind }: Probe, scripted: ScriptedSteps): Probe {
  if (kind === "set") {
    const list = async ({ now }: { now: number }) =>
      Object.entries(itemsSchema.parse((await perform(scripted.current(now))).value));
    return { ...each(list, { key: ([key]) => key, select: ([, value]) => value }), source, timeout };
  }
  return {
    kind,
    source,
    timeout,
    async read({ now: at, cursor }) {
      const { value, exit, status } = await perform(scripted.current(at));
      return kind === "stream"
        ? readStream(scripted, cursor, at, source)
        : toReading(value, { at, source, exit, status });
    },
  };
}

/** Each step of a stream's script is lines that are written once. */
function readStream(scripted: ScriptedSteps, cursor: Json | undefined, at: number, source: string) {
  const written = scripted.begun(at, typeof cursor === "number" ? cursor : 0);
  const items = written.flatMap((step) => ("value" in step ? linesSchema.parse(step.value) : []));
  return streamReading({ items, cursor: scripted.count(at) }, { at, source });
}
