import type { Lab } from "./lab.ts";
import type { Outcome } from "./outcome.ts";

export interface Row {
  name: string;
  title: string;
  run(lab: Lab): Promise<Outcome>;
}

/** Fails the row unless every planted change was seen, and nothing else was. */
export function noticed(who: string, seen: number, planted: number): number {
  if (seen !== planted) throw new Error(`${who} reported ${seen} changes, and ${planted} were planted.`);
  return seen;
}
