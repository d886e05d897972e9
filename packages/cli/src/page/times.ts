import { formatAge, formatTime } from "@watch/core/internal";
import { type Html, html } from "./html.ts";

/** "2026-08-09 18:12", in UTC. */
export function dayAndTime(at: number): string {
  return formatTime(at).slice(0, 16).replace("T", " ");
}

export function age(at: string, now: number): Html {
  return html`<time datetime="${at}" title="${at}">${formatAge(Date.parse(at), now)}</time>`;
}

/** The time itself, and how far off it is. */
export function when(at: string, now: number): Html {
  return html`${dayAndTime(Date.parse(at))} UTC (${age(at, now)})`;
}

/** A sentence, with its ISO times as the page writes them. */
export function plainTimes(words: string): string {
  return words.replace(/(?<= (?:at|since) )(\d{4}-\d\d-\d\d)T(\d\d:\d\d)[\d:.]*Z/g, "$1 $2 UTC");
}
