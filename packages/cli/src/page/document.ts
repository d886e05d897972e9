import { createHash } from "node:crypto";
import { count, formatTime } from "@watch/core/internal";
import { type Html, html } from "./html.ts";
import { LIVE_SCRIPT } from "./live-script.ts";
import { isTroubled, openAsks, type Row, type Shown } from "./snapshot.ts";
import { STYLE } from "./style.ts";
import { dayAndTime } from "./times.ts";
import { icon, watchRow } from "./watch-row.ts";

const GROUPS = ["Needs attention", "Waiting on you", "Running", "Not running"] as const;

const FILTER = html`<input id="filter" type="search" aria-label="Filter the watches" placeholder="Filter by name, state or flag (press /)">
<p id="no-match" class="note" hidden>No watch matches.</p>`;

/** Allows the page's own style and, when it is live, its own script and server. Nothing else. */
export function securityPolicy(live: boolean): string {
  const hash = (text: string) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  return [
    "default-src 'none'",
    `style-src ${hash(STYLE)}`,
    ...(live ? [`script-src ${hash(LIVE_SCRIPT)}`, "connect-src 'self'"] : []),
    "base-uri 'none'",
    "form-action 'none'",
  ].join("; ");
}

/** The whole page. It has a script only when it is `live`, and buttons only with the `token` that they must send. */
export function renderPage(
  watches: readonly Shown[],
  now: number,
  { live, token }: { live: boolean; token?: string | undefined },
): string {
  const head = html`<meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${securityPolicy(live)}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>${headline(watches)} · watch</title>`;
  const body = html`<svg class="defs" aria-hidden="true"><pattern id="hatch" width="6" height="6" patternUnits="userSpaceOnUse" patternTransform="rotate(45)"><rect width="6" height="6"/><path d="M3 0v6"/></pattern></svg>
    <div id="connection" role="alert"></div>
    <div id="receipt" role="status"></div>
    <main data-token="${token}"><header><span class="brand">watch <span>status</span></span>
      <span class="note">${live ? html`<span class="live">Live ·</span>` : "Snapshot ·"} <time id="as-of" datetime="${formatTime(now)}">${dayAndTime(now)} UTC</time></span></header>
      ${watches.length === 0 ? empty() : [summary(watches), live && watches.length > 1 && FILTER, rows(watches, token !== undefined, now)]}
    </main>`;
  const script = live ? `<script>${LIVE_SCRIPT}</script>` : "";
  return `<!doctype html>\n<html lang="en"><head>${head}<style>${STYLE}</style></head><body>${body}${script}</body></html>\n`;
}

function headline(watches: readonly Shown[]): string {
  const troubled = watches.filter(isTroubled).length;
  const alive = watches.filter(({ health }) => health === "alive").length;
  if (watches.length === 0) return "No watch is armed";
  if (troubled > 0) return `${count(troubled, "watch needs", "watches need")} attention`;
  const asks = watches.flatMap((watch) => ("error" in watch ? [] : openAsks(watch))).length;
  if (asks > 0) return `${count(asks, "ask waits", "asks wait")} on you`;
  return alive === 0 ? "No watch is running" : `${count(alive, "watch is", "watches are")} alive`;
}

function empty(): Html {
  return html`<div class="empty"><h1>${headline([])}</h1>
    <p>Arm one with a command that prints the state to watch, then run it.</p>
    <p><code>watchctl arm deploy --probe 'cat deploy.state' --every 30s</code></p><p><code>watchctl run</code></p></div>`;
}

function summary(watches: readonly Shown[]): Html {
  const total = (amount: (watch: Row) => number) =>
    watches.reduce((sum, watch) => sum + ("error" in watch ? 0 : amount(watch)), 0);
  const alive = total(({ health }) => Number(health === "alive"));
  const tiles = {
    Alive: html`${alive} <small>of ${watches.length}</small>`,
    "Open asks": total((watch) => openAsks(watch).length),
    "Undelivered pings": total(({ undelivered }) => undelivered.length),
    "Wakes in the last day": total(
      ({ timeline }) => timeline?.moments.filter(({ kind }) => kind === "wake").length ?? 0,
    ),
  };
  const sign = watches.some(isTroubled)
    ? html`<span class="bad">${icon("damaged")}</span>`
    : html`<span class="${alive > 0 ? "good" : "idle"}">${icon(alive > 0 ? "alive" : "armed")}</span>`;
  return html`<h1>${sign}${headline(watches)}</h1>
    <dl class="tiles">${Object.entries(tiles).map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`;
}

function groupOf(watch: Shown): (typeof GROUPS)[number] {
  if ("error" in watch || isTroubled(watch)) return "Needs attention";
  if (openAsks(watch).length > 0 || watch.undelivered.length > 0) return "Waiting on you";
  return watch.health === "alive" ? "Running" : "Not running";
}

/** Headings and rows are siblings, so that a row that changes group is still the same element. */
function rows(watches: readonly Shown[], controls: boolean, now: number): Html {
  const groups = GROUPS.map((title) => ({
    title,
    members: watches.filter((watch) => groupOf(watch) === title),
  }));
  return html`<div id="watches">${groups.map(
    ({ title, members }, index) =>
      members.length > 0 && [
        html`<h2 id="group:${index}" data-group="${title}">${title} <span>${members.length}</span></h2>`,
        members.map((watch) => watchRow(watch, { group: title, open: watches.length === 1, controls, now })),
      ],
  )}</div>`;
}
