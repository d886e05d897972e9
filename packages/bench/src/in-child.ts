import * as z from "zod/mini";
import type { Outcome } from "./outcome.ts";

/** What `Lab.child` was given. */
export function settings<Shape extends z.core.$ZodShape>(shape: Shape) {
  return z.object(shape).parse(JSON.parse(process.argv[2] ?? "{}"));
}

export function report(outcome: Outcome): void {
  console.log(JSON.stringify(outcome));
}

export function heapBytes(): number {
  globalThis.gc?.();
  return process.memoryUsage().heapUsed;
}

/** Times each piece of work in turn, round after round. A first round only warms the compiler. */
export async function race<Name extends string>(rounds: number, works: Record<Name, () => unknown>) {
  const times = new Map<string, number[]>();
  for (let round = 0; round <= rounds; round++) {
    for (const [name, work] of Object.entries<() => unknown>(works)) {
      const start = performance.now();
      await work();
      if (round > 0) times.set(name, [...(times.get(name) ?? []), performance.now() - start]);
    }
  }
  return (name: Name) => times.get(name) ?? [];
}
