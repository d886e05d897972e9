import { count, oneLine } from "@watch/core/internal";
import type { Five } from "@watch/measure";
import type { ShownLine } from "../operations/ledger.ts";
import { type Content, type Html, html } from "./html.ts";
import type { Row } from "./snapshot.ts";
import { type Action, stateInWords } from "./timeline.ts";
import { age, when } from "./times.ts";

const MAX_ITEMS = 10;

const OUTCOMES: Record<Action["outcome"], [words: string, tone: string]> = {
  began: ["began", ""],
  done: ["done", "good"],
  failed: ["failed", "bad"],
  refused: ["refused", "warn"],
  "already-done": ["already done", ""],
  "unknown-outcome": ["unknown", "warn"],
};

/** Each measurement, in an operator's words. */
const MEASURED: [keyof Five, string][] = [
  ["trust", "Graded work that passed"],
  ["recall", "Work that can be traced"],
  ["efficiency", "Work done in time, in the last day"],
  ["experience", "Ratings that were thumbs up"],
  ["cost", "Spend that is accounted for"],
];

export function panel(title: string, content: Content): Html {
  return html`<section data-key="${title}"><h4>${title}</h4>${content}</section>`;
}

export function item(tag: string, text: string, note: Content, weight = ""): Html {
  return html`<li><span class="tag ${weight}">${oneLine(tag, 40)}</span>
    <div><p class="text">${text}</p><p class="note">${note}</p></div></li>`;
}

function list(items: readonly Html[], noun: string, command: string, max = MAX_ITEMS): Content {
  const more = items.length - max;
  return [
    items.length > 0 && html`<ul class="items">${items.slice(0, max)}</ul>`,
    more > 0 &&
      html`<p class="note more">${count(more, `more ${noun}`)}: <code>watchctl ${command}</code></p>`,
  ];
}

export function facts(
  { budget, polls, wakes, lastPass, nextWake, health, spendToday }: Row,
  now: number,
): Html {
  const fact = (name: string, value: Content) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`;
  // A timer means nothing while no process is there to fire it.
  const next = health === "alive" && nextWake && (Date.parse(nextWake) <= now ? "due" : age(nextWake, now));
  return html`<dl class="facts">
    ${fact("Wakes left this hour", html`${budget.left} of ${budget.of}${budget.quietUntil && html`, more ${age(budget.quietUntil, now)}`}`)}
    ${fact("In all", `${count(polls, "poll")}, ${count(wakes, "wake")}`)}
    ${spendToday && fact("Spend", spendToday.words)}
    ${fact("Last full check", lastPass ? age(lastPass, now) : "never")}
    ${fact("Next full check", next || "not scheduled")}
  </dl>`;
}

/** What is unfinished, and what is being kept from the operator. A panel with nothing in it is left out. */
export function outstanding(watch: Row, now: number): Content {
  const { name, checks, pendingWake: pending } = watch;
  const undelivered = watch.undelivered.map(({ id, sink, error, retryAt }) => {
    const next = retryAt
      ? html`next try ${age(retryAt, now)}`
      : html`refused until <code>watchctl ping retry ${name}</code>`;
    return item(sink, error ?? "Not tried yet.", html`${id} · ${next}`, "warn");
  });
  const withheld = [
    ...checks.flatMap(({ check, state, untold, until, why }) =>
      untold || why
        ? [
            item("waiting", `${check} is ${stateInWords(state)}`, [
              until && html`due to be told ${age(until, now)}`,
              until && why && " · ",
              why,
            ]),
          ]
        : [],
    ),
  ];
  const unfinished = [
    ...(pending
      ? [
          item(
            "wake",
            pending.error ?? "It is waiting to be handled.",
            `attempt ${pending.attempt}, ${count(pending.failures, "failure")} · ${pending.id}`,
            pending.error ? "bad" : "",
          ),
        ]
      : []),
    ...watch.openInterventions.map(({ key, at }) =>
      item("action", key, html`began ${age(at, now)}, outcome unknown`, "warn"),
    ),
    ...checks.flatMap(({ check, error }) => (error ? [item("failing", error, check, "warn")] : [])),
  ];
  return Object.entries({
    "Undelivered pings": undelivered,
    "Changes not yet reported": withheld,
    Unfinished: unfinished,
  }).map(([title, items]) => items.length > 0 && panel(title, list(items, "item", `status ${name}`)));
}

export function actionsPanel({ name, history }: Row, now: number): Content {
  const items = history?.actions.toReversed().map(({ at, what, outcome, reason, times }) => {
    const [words, tone] = OUTCOMES[outcome];
    return item(
      words,
      what,
      [when(at, now), times > 1 && ` · ${times} times`, reason && ` · ${reason}`],
      tone,
    );
  });
  return items?.[0] && panel("Actions", list(items, "action", `report ${name}`));
}

export function ledgerPanel(name: string, lines: readonly ShownLine[] | undefined, now: number): Html {
  if (!lines?.length)
    return panel("Ledger", html`<p class="note">${lines ? "No lines yet." : "It cannot be read."}</p>`);
  const prohibits = (line: ShownLine) => line.class === "prohibition";
  const show = (line: ShownLine) => {
    const notes = [
      line.evidence ? html`seen ${age(line.evidence, now)}` : line.kind,
      line.while && `while ${line.while}`,
      line.commands.length > 0 && `forbids running ${line.commands.join(", ")}`,
      line.unless && "unless you approve",
      line.forbids.length > 0 && `forbids ${line.forbids.join(", ")}`,
    ];
    const note = [oneLine(line.key, 80), notes.map((part) => part && [" · ", part])];
    return item(
      line.class,
      prohibits(line) ? line.text : oneLine(line.text, 400),
      note,
      prohibits(line) ? "firm" : "",
    );
  };
  const command = `ledger show ${name}`;
  return panel("Ledger", [
    list(lines.filter(prohibits).map(show), "prohibition", command, Number.POSITIVE_INFINITY),
    list(lines.filter((line) => !prohibits(line)).map(show), "line", command),
  ]);
}

export function measurementsPanel(measurements: Five | undefined): Html {
  if (!measurements) return panel("Measurements", html`<p class="note">They cannot be read.</p>`);
  const rows = MEASURED.flatMap(([name, words]) => {
    const one = measurements[name];
    if (!one.known) return [];
    const amount = (value: number) => (name === "cost" ? `$${value.toFixed(2)}` : value);
    return html`<div><dt>${words}</dt><dd class="figure">${Math.floor(100 * one.value + 1e-9)}%</dd>
      <dd class="note basis">${amount(one.numerator)} of ${amount(one.denominator)} · ${name}</dd></div>`;
  });
  return panel(
    "Measurements",
    rows.length > 0
      ? html`<dl class="card">${rows}</dl>`
      : html`<p class="note">Nothing has been measured yet.</p>`,
  );
}
