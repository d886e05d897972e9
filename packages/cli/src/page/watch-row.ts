import { count, oneLine } from "@watch/core/internal";
import type { Health } from "@watch/runtime";
import { needsAttention } from "@watch/runtime";
import { behindInWords } from "../terminal/check-notes.ts";
import { chart, strip } from "./chart.ts";
import { type Content, type Html, html } from "./html.ts";
import { facts, ledgerPanel, measurementsPanel, outstanding, panel } from "./panels.ts";
import { type Detailed, openAsks, type Shown } from "./snapshot.ts";
import { stateInWords } from "./timeline.ts";
import { age } from "./times.ts";

const ICONS: Record<Health, string> = {
  alive: "M5 8.2l2 2l4-4.4",
  armed: "M5.5 8h.1M8 8h.1M10.5 8h.1",
  dead: "M5.5 5.5l5 5m0-5l-5 5",
  overdue: "M8 4.5V8l2.3 1.6",
  damaged: "M8 4.6v4M8 11.2v.1",
  ended: "M6 6h4v4H6z",
  disarmed: "M5 8h6",
};

export function icon(health: Health): Html {
  return html`<svg class="icon" viewBox="0 0 16 16" aria-hidden="true"><circle cx="8" cy="8" r="7"/><path d="${ICONS[health]}"/></svg>`;
}

/** One line to scan, which opens on everything known about the watch. */
export function watchRow(watch: Shown, open: boolean, now: number): Html {
  const { name, health } = watch;
  const tone = needsAttention(watch) ? "bad" : health === "alive" ? "good" : "idle";
  return html`<details class="watch" id="watch:${name}" ${open && "open"}>
    <summary><span class="health ${tone}">${icon(health)}${health}</span><h3>${name}</h3>
    ${"error" in watch ? html`<span class="state">Cannot be read</span>` : glance(watch, now)}</summary>
    <div class="body">${"error" in watch ? notice(oneLine(watch.error, 600), "bad") : body(watch, now)}</div>
  </details>`;
}

function glance(watch: Detailed, now: number): Html {
  const { checks, undelivered, lastPoll, timeline, warnings, spendToday } = watch;
  const asks = openAsks(watch).length;
  const flags = [
    asks > 0 && count(asks, "ask"),
    undelivered.length > 0 && `${undelivered.length} undelivered`,
    warnings.length > 0 && count(warnings.length, "warning"),
    checks.some(({ error }) => error) && "failing",
    checks.some(({ healthy }) => healthy === false) && "unhealthy",
    checks.some(({ behindBytes }) => behindBytes) && "behind",
  ];
  const states = checks.slice(0, 3).map(({ state }) => oneLine(stateInWords(state).trim(), 80));
  return html`<span class="state">${flags.map((flag) => flag && html`<span class="tag warn">${flag}</span> `)}${watch.health === "dead" && states.length > 0 && "was "}${[...states, ...(spendToday ? [`spent ${spendToday.words}`] : [])].join(" · ")}</span>
    ${strip(timeline)}<span class="polled">${lastPoll ? html`polled ${age(lastPoll, now)}` : "never polled"}</span>`;
}

function notice(content: Content, tone: string): Html {
  return html`<p class="notice ${tone}">${content}</p>`;
}

function body(watch: Detailed, now: number): Content {
  const { name, health, timeline } = watch;
  const run = html`Start it with <code>watchctl run ${name}</code>`;
  return [
    health === "dead" && notice(html`<b>Nothing is polling.</b> ${watch.reason} ${run}`, "bad"),
    health === "armed" && notice(html`<b>It has not started.</b> ${run}`, "idle"),
    health === "overdue" &&
      notice(
        html`<b>No pass has completed in two heartbeats.</b> See <code>watchctl report ${name}</code>`,
        "bad",
      ),
    watch.warnings.map((warning) => notice(oneLine(warning, 600), "warn")),
    watch.checks.map(({ check, behindBytes }) =>
      behindBytes ? notice(`${oneLine(behindInWords(check, behindBytes), 600)}.`, "warn") : undefined,
    ),
    facts(watch, now),
    outstanding(watch, now),
    timeline && panel("Timeline", chart(name, timeline)),
    html`<div class="columns">${ledgerPanel(name, watch.ledger, now)}${measurementsPanel(watch.measurements)}</div>`,
  ];
}
