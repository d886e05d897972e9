import { toReading } from "@watch/core";
import { createGate, observe } from "@watch/probe";
import * as z from "zod/mini";
import { figure, ratio } from "../figure.ts";
import { heapBytes, race, report, settings } from "../in-child.ts";
import { noticed } from "../row.ts";

const { polls, rounds } = settings({ polls: z.int(), rounds: z.int() });
const CHANGE_EVERY = 1_000;

async function main(): Promise<void> {
  const [up, down] = [await toReading("up"), await toReading("down")];
  let seen = 0;
  const play = (length: number) => {
    let gate = createGate();
    let wakes = 0;
    for (let poll = 0; poll < length; poll++) {
      const state = Math.floor(poll / CHANGE_EVERY) % 2 === 0 ? up : down;
      const observed = observe(gate, { state }, poll * 120_000);
      if (observed.wake) wakes++;
      gate = observed.gate;
    }
    seen += noticed("The gate", wakes, length / CHANGE_EVERY - 1);
    return gate;
  };
  const heapAfter = (length: number) => {
    const gate = play(length);
    return { heap: [heapBytes()], gate }.heap;
  };
  // Ten short runs take as long as the long one, so a busy machine disturbs both alike.
  const tenShort = () => Array.from({ length: 10 }, () => play(polls));
  const ms = await race(rounds, { tenShort, long: () => play(10 * polls) });
  const short = ms("tenShort").map((each) => each / 10);
  const shortHeap = heapAfter(polls);
  const speeds = ms("long").map((each) => (10_000 * polls) / each);
  const figures = [
    ratio("Gate: time for ten times the polls", ms("long"), short, 11),
    ratio("Gate: heap after ten times the polls", heapAfter(10 * polls), shortHeap, 1.2),
    figure("Gate: speed", "polls/s", speeds),
  ];
  report({ figures, noticed: seen });
}

void main();
