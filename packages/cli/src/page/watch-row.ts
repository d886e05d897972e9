import { count, oneLine } from "@watch/core/internal";
import type { Health } from "@watch/runtime";
import { behindInWords } from "../terminal/check-notes.ts";
import { chart, strip } from "./chart.ts";
import { type Content, type Html, html } from "./html.ts";
import { actionsPanel, facts, ledgerPanel, measurementsPanel, outstanding, panel } from "./panels.ts";
import { closedPanel, mutesPanel, openPanels } from "./pings.ts";
import { type Details, isTroubled, openAsks, type Row, type Shown, troublesOf } from "./snapshot.ts";
import { stateInWords } from "./timeline.ts";
import { age, plainTimes } from "./times.ts";

const MAX_STATES = 3;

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
export function watchRow(
  watch: Shown,
  { group, open, controls, now }: { group: string; open: boolean; controls: boolean; now: number },
): Html {
  const { name, health } = watch;
  const tone = isTroubled(watch) ? "bad" : health === "alive" ? "good" : "idle";
  const inside =
    "error" in watch
      ? notice(oneLine(watch.error, 600), "bad")
      : watch.details && body(watch, watch.details, controls, now);
  // A browser opens a closed section to show a link's target, so the link is to the body.
  return html`<details class="watch" id="watch:${name}" data-group="${group}" ${open && "open"}>
    <summary><span class="health ${tone}">${icon(tone === "bad" && health === "alive" ? "damaged" : health)}${health}</span>
    <div class="name"><h3>${name}</h3><a href="#show:${name}" tabindex="-1" aria-label="Link to ${name}">#</a></div>
    ${"error" in watch ? html`<span class="state">Cannot be read</span>` : glance(watch, now)}</summary>
    <div class="body" id="show:${name}" ${!inside && "data-unloaded"}>${inside ?? html`<p class="note">Loading…</p>`}</div>
  </details>`;
}

function glance(watch: Row, now: number): Html {
  const { checks, undelivered, lastPoll, timeline, warnings, spendToday, mutes, history } = watch;
  const asks = openAsks(watch).length;
  const troubles = troublesOf(watch);
  const flags = [
    asks > 0 && count(asks, "ask"),
    undelivered.length > 0 && `${undelivered.length} undelivered`,
    warnings.length > 0 && count(warnings.length, "warning"),
    mutes.length > 0 && "muted",
    checks.some(({ behindBytes }) => behindBytes) && "behind",
  ];
  const error = troubles.find(({ words }) => words)?.words;
  const change = history?.lastChange;
  return html`<span class="state">${[...new Set(troubles.map(({ flag }) => flag))].map((flag) => html`<span class="tag bad">${flag}</span> `)}${flags.map((flag) => flag && html`<span class="tag warn">${flag}</span> `)}${states(watch)}${spendToday && ` · spent ${spendToday.words}`}</span>
    ${strip(timeline)}<span class="polled">${lastPoll ? html`polled ${age(lastPoll, now)}` : "never polled"}</span>
    ${error && html`<span class="news error bad">${oneLine(error, 240)}</span>`}
    ${change && html`<span class="news change">${oneLine(change.words, 500)} <span class="note">· ${age(change.at, now)}</span></span>`}`;
}

/** The unhealthy come first. A log has no state to show, only changes. */
function states({ checks, health }: Row): Content {
  const all = checks
    .filter(({ state }) => state !== "")
    .sort((a, b) => Number(b.healthy === false) - Number(a.healthy === false));
  const shown = all.slice(0, MAX_STATES).map(({ check, state, healthy }, index) => {
    const words = `${checks.length > 1 ? `${oneLine(check, 30)}: ` : ""}${oneLine(stateInWords(state).trim(), 60)}`;
    return html`${index > 0 && " · "}<span class="${healthy !== undefined && (healthy ? "good" : "bad")}">${words}</span>`;
  });
  return [
    health === "dead" && all.length > 0 && "was ",
    shown,
    all.length > MAX_STATES && ` · ${all.length - MAX_STATES} more`,
  ];
}

function notice(content: Content, tone: string): Html {
  return html`<p class="notice ${tone}">${content}</p>`;
}

function body(watch: Row, { ledger, measurements }: Details, controls: boolean, now: number): Content {
  const { name, health, timeline } = watch;
  const run = html`Start it with <code>watchctl run ${name}</code>`;
  return [
    health === "dead" &&
      notice(html`<b>Nothing is polling.</b> ${plainTimes(watch.reason ?? "")} ${run}`, "bad"),
    health === "armed" && notice(html`<b>It has not started.</b> ${run}`, "idle"),
    health === "overdue" &&
      notice(
        html`<b>Its regular full check is long overdue.</b> See <code>watchctl report ${name}</code>`,
        "bad",
      ),
    watch.warnings.map((warning) => notice(oneLine(warning, 600), "warn")),
    watch.checks.map(({ check, behindBytes }) =>
      behindBytes ? notice(`${oneLine(behindInWords(check, behindBytes), 600)}.`, "warn") : undefined,
    ),
    openPanels(watch, controls, now),
    facts(watch, now),
    outstanding(watch, now),
    actionsPanel(watch, now),
    closedPanel(watch, now),
    timeline && panel("Timeline", chart(name, timeline)),
    mutesPanel(watch, controls, now),
    html`<div class="columns">${ledgerPanel(name, ledger, now)}${measurementsPanel(measurements)}</div>`,
  ];
}
