import { orThrow } from "@watch/core/internal";
import { chooseMechanism, type MechanismChoice, NEEDS } from "@watch/probe";

export type Choice = { need: string } & MechanismChoice;

export function choose(need: string): Choice {
  return { need, ...orThrow(chooseMechanism(need)) };
}

export function choices(): { choices: Choice[] } {
  return { choices: NEEDS.map(choose) };
}
