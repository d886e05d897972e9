import { formatAge, formatTime } from "@watch/core/internal";
import { type Html, html } from "./html.ts";

/** "2026-08-09 18:12", in UTC. */
export function dayAndTime(at: number): string {
  return formatTime(at).slice(0, 16).replace("T", " ");
}

export function age(at: string, now: number): Html {
  return html`<time datetime="${at}" title="${at}">${formatAge(Date.parse(at), now)}</time>`;
}
