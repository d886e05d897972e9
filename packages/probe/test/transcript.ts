import type { Reading } from "@watch/core";
import {
  type Bounds,
  createGate,
  type GateEvent,
  gateSchema,
  type ObserveOptions,
  observe,
} from "../src/index.ts";
import { MINUTE, readingOf, START } from "./history.ts";

/** "18:04" as a time. Hours past 23 run into the following days. */
export function clock(time: string): number {
  const [hours, minutes, seconds = 0] = time.split(":").map(Number);
  return START + (hours * 60 + minutes) * MINUTE + seconds * 1000;
}

function short(time: string): string {
  const minutes = Math.floor((Date.parse(time) - START) / MINUTE);
  return [Math.floor(minutes / 60), minutes % 60].map((part) => String(part).padStart(2, "0")).join(":");
}

function describeEvent(line: GateEvent): string {
  const words = [short(line.at), line.wake ? line.event.toUpperCase() : line.event];
  if (line.wake) words.push(...line.changes.map(({ to }) => to ?? "blind"));
  if ("state" in line) words.push(line.state ?? "blind");
  if ("seen" in line) words.push(`×${line.seen}`);
  if ("until" in line) words.push(`until ${short(line.until)}`);
  if ("quietUntil" in line) words.push(`quiet until ${short(line.quietUntil)}`);
  return words.join(" ");
}

type Polled = string | null | Reading;
const asReading = (value: Polled) => (typeof value === "string" || value === null ? readingOf(value) : value);

/** A gate that is saved and loaded before each poll, with its journal as short lines. */
export class Transcript {
  gate;
  lines: string[] = [];
  wakes = [];

  constructor(bounds?: Bounds) {
    this.gate = createGate(bounds);
  }

  board(at: string | number, board: Record<string, Polled>, options?: ObserveOptions) {
    const readings = Object.entries(board).map(([check, value]) => [check, asReading(value)]);
    const loaded = gateSchema.parse(JSON.parse(JSON.stringify(this.gate)));
    const now = typeof at === "string" ? clock(at) : at;
    const observation = observe(loaded, Object.fromEntries(readings), now, options);
    this.gate = observation.gate;
    this.lines.push(...observation.journal.map(describeEvent));
    if (observation.wake) this.wakes.push(observation.wake);
    return observation;
  }

  poll(at: string | number, value: Polled, options?: ObserveOptions) {
    return this.board(at, { check: value }, options);
  }

  /** Takes polls written as "10:00 OK, 10:05 !", where "!" is a failure. */
  play(script: string) {
    for (const [at, value] of script.split(", ").map((poll) => poll.split(" "))) {
      this.poll(at, value === "!" ? null : value);
    }
    return this;
  }

  /** Polls each five minutes, at both ends too. */
  hold(from: string, to: string, value: Polled) {
    for (let at = clock(from); at <= clock(to); at += 5 * MINUTE) this.poll(at, value);
    return this;
  }

  get wakeTimes() {
    return this.wakes.map(({ at }) => short(at));
  }
}
