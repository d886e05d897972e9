import { orThrow } from "@watch/core";
import { chooseMechanism, type MechanismChoice } from "@watch/probe";
import { NEEDS } from "@watch/probe/internal";

export type Choice = { need: string } & MechanismChoice;

export function choose(need: string): Choice {
  return { need, ...orThrow(chooseMechanism(need)) };
}

export function choices(): { choices: Choice[] } {
  return { choices: NEEDS.map(choose) };
}
