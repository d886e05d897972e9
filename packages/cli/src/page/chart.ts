import { count, formatAge, oneLine } from "@watch/core/internal";
import { type Html, html } from "./html.ts";
import { type Moment, type Span, type Stretch, stateInWords, type Timeline } from "./timeline.ts";
import { dayAndTime } from "./times.ts";

const MAX_ROWS = 6;
const MAX_MOMENTS = 20;
const TONES = 5;
/** At most one shape of a kind is drawn in each slot, so a flapping check cannot swell the page. */
const SLOTS = 200;
const STRIP_SLOTS = 30;

const KINDS = {
  wake: { name: "Wake", path: "M-4.5 9h9L0 1z" },
  repeat: { name: "Repeat", path: "M-3 5a3 3 0 1 0 6 0a3 3 0 1 0-6 0" },
  held: { name: "Held", path: "M-2 1v8M2 1v8" },
  gap: { name: "Gap", path: "" },
};

const share = (at: number, { from, to }: Span) => (at - from) / (to - from);
const percent = (part: number) => `${(100 * part).toFixed(2)}%`;

function place({ from, to }: Span, whole: Span, slots: number): Html {
  const width = Math.max(share(to, whole) - share(from, whole), 1 / slots);
  return html`x="${percent(Math.min(share(from, whole), 1 - width))}" width="${percent(width)}"`;
}

/** The last of the parts that start in each slot. */
function thinned<Part>(
  parts: readonly Part[],
  start: (part: Part) => number,
  whole: Span,
  slots = SLOTS,
): Part[] {
  return [...new Map(parts.map((part) => [Math.floor(slots * share(start(part), whole)), part])).values()];
}

/** Where a check does not say what is healthy, its usual state gets the quietest tone. */
function tonesOf(stretches: readonly Stretch[]): Map<string | null, string> {
  const spent = new Map<string | null, number>();
  for (const { state, from, to } of stretches) spent.set(state, (spent.get(state) ?? 0) + to - from);
  return new Map(
    [...spent]
      .sort((a, b) => b[1] - a[1])
      .map(([state], rank) => [
        state,
        state === null ? "blind" : `tone${rank && 1 + ((rank - 1) % (TONES - 1))}`,
      ]),
  );
}

function toneOf({ state, healthy }: Stretch, tones: ReturnType<typeof tonesOf>): string {
  if (healthy === undefined || state === null) return tones.get(state) ?? "blind";
  return healthy ? "healthy" : "unhealthy";
}

function swatch(fill: string, words: string): Html {
  return html`<li><svg class="key" aria-hidden="true"><rect class="${fill}" width="100%" height="100%" rx="2"/></svg>${words}</li>`;
}

/** On a narrow screen few stretches have room for their names, so the row lists them. */
function row({ check, stretches }: Timeline["rows"][number], timeline: Timeline): Html {
  const tones = tonesOf(stretches);
  const states = [...new Map(stretches.map((one) => [one.state, toneOf(one, tones)]))]
    .slice(-TONES)
    .map(([state, tone]) => swatch(tone, oneLine(stateInWords(state), 24)));
  return html`<span class="lane">${oneLine(check, 60)}</span>
    ${states.length > 1 && html`<ul class="legend narrow">${states}</ul>`}${bands(stretches, timeline, true)}`;
}

function bands(stretches: readonly Stretch[], timeline: Timeline, labelled: boolean): Html {
  const tones = tonesOf(stretches);
  const slots = labelled ? SLOTS : STRIP_SLOTS;
  const drawn = thinned(stretches, ({ from }) => from, timeline, slots).map((stretch) => {
    const tone = toneOf(stretch, tones);
    if (!labelled) return html`<rect class="${tone}" ${place(stretch, timeline, slots)} height="100%"/>`;
    const words = oneLine(stateInWords(stretch.state), 60);
    const room = share(stretch.to, timeline) - share(stretch.from, timeline);
    const needs = (words.length + 2) / 125;
    return html`<svg ${place(stretch, timeline, slots)}><title>${words}, from ${dayAndTime(stretch.from)} UTC</title>
      <rect class="${tone}" width="100%" height="100%"/>
      ${stretch.state !== "" && room > Math.min(needs, 0.3) && html`<text x="7" y="17" class="${room < 3 * needs && "wide"}">${words}</text>`}</svg>`;
  });
  const gaps = thinned(timeline.gaps, ({ from }) => from, timeline, slots).map(
    (gap) => html`<rect class="gap" ${place(gap, timeline, slots)} height="100%"/>`,
  );
  return html`<svg class="band" aria-hidden="true">${drawn}${gaps}</svg>`;
}

function mark(kind: Moment["kind"], x: string): Html {
  return html`<svg x="${x}" overflow="visible"><path class="${kind}" d="${KINDS[kind].path}"/></svg>`;
}

/** The first check's states, small enough for a row. */
export function strip(timeline: Timeline | undefined): Html {
  const first = timeline?.rows[0];
  return html`<span class="strip">${timeline && first && bands(first.stretches, timeline, false)}</span>`;
}

export function chart(name: string, timeline: Timeline): Html {
  const { from, to, rows, moments, gaps } = timeline;
  const of = (kind: Moment["kind"]) => moments.filter((moment) => moment.kind === kind);
  const kinds = ["repeat", "held", "wake"] as const;
  const marks = kinds.map((kind) =>
    thinned(of(kind), ({ at }) => at, timeline).map(({ at }) => mark(kind, percent(share(at, timeline)))),
  );
  const key = (kind: Moment["kind"], words: string) =>
    html`<li><svg class="key" aria-hidden="true">${mark(kind, "50%")}</svg>${words}</li>`;
  return html`<div class="chart">
    ${rows.slice(0, MAX_ROWS).map((one) => row(one, timeline))}
    <svg class="marks" aria-hidden="true">${marks}</svg>
    <p class="axis"><span>${formatAge(from, to)}</span><span>${dayAndTime((from + to) / 2).slice(11)} UTC</span><span>now</span></p>
    </div>
    <ul class="legend">
      ${key("wake", count(of("wake").length, "wake"))}
      ${key("repeat", count(of("repeat").length, "suppressed repeat"))}
      ${of("held").length > 0 && key("held", `${of("held").length} held`)}
      ${swatch("gap", count(gaps.length, "gap"))}
      ${rows.length > MAX_ROWS && html`<li>${count(rows.length - MAX_ROWS, "more check")} not drawn</li>`}
    </ul>
    ${inWords(name, timeline)}`;
}

/** Between two wakes, repeats are one line with a count, and so are held changes. */
function folded(moments: readonly Moment[]): Moment[] {
  const runs: { last: Moment; times: number }[] = [];
  const open = new Map<Moment["kind"], (typeof runs)[number]>();
  for (const moment of moments) {
    const earlier = open.get(moment.kind);
    const run = Object.assign(earlier ?? {}, { last: moment, times: (earlier?.times ?? 0) + 1 });
    if (!earlier) runs.push(run);
    if (moment.kind === "wake") open.clear();
    else if (moment.kind !== "gap") open.set(moment.kind, run);
  }
  return runs
    .map(({ last, times }) =>
      times > 1 ? { ...last, words: `${times} times with no wake. The last: ${last.words}` } : last,
    )
    .sort((a, b) => a.at - b.at);
}

function inWords(name: string, { rows, moments: all }: Timeline): Html {
  const moments = folded(all);
  const latest = moments.slice(-MAX_MOMENTS).reverse();
  const row = (at: number, kind: string, words: string) =>
    html`<li><time>${dayAndTime(at)} UTC</time><b>${kind}</b><span>${oneLine(words, 800)}</span></li>`;
  return html`<details id="events:${name}" class="events"><summary>Timeline as text</summary><ol>
    ${latest.map(({ at, kind, words }) => row(at, KINDS[kind].name, words))}
    ${moments.length > MAX_MOMENTS && html`<li><p>For ${moments.length - MAX_MOMENTS} earlier: <code>watchctl report ${name}</code></p></li>`}
    ${rows
      .slice(0, MAX_ROWS)
      .map(
        ({ check, stretches: [first] }) =>
          first && row(first.from, "At first", `${check} is ${stateInWords(first.state)}`),
      )}
    </ol></details>`;
}
