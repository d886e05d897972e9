import { count, oneLine } from "@watch/core/internal";
import type { Five } from "@watch/measure";
import type { ShownLine } from "../operations/ledger.ts";
import { type Content, type Html, html } from "./html.ts";
import { type Detailed, openAsks } from "./snapshot.ts";
import { stateInWords } from "./timeline.ts";
import { age } from "./times.ts";

const MAX_ITEMS = 10;
const MAX_PROHIBITIONS = 30;

export function panel(title: string, content: Content): Html {
  return html`<section><h4>${title}</h4>${content}</section>`;
}

function item(tag: string, text: string, note: Content, weight = ""): Html {
  return html`<li><span class="tag ${weight}">${oneLine(tag, 40)}</span>
    <div><p>${oneLine(text, 400)}</p><p class="note">${note}</p></div></li>`;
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
  { budget, polls, wakes, lastPass, nextWake, health, spendToday }: Detailed,
  now: number,
): Html {
  const fact = (name: string, value: Content) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`;
  // A timer means nothing while no process is there to fire it.
  const next = health === "alive" && nextWake && (Date.parse(nextWake) <= now ? "due" : age(nextWake, now));
  return html`<dl class="facts">
    ${fact("Budget", html`${budget.left} of ${count(budget.of, "wake")} left${budget.quietUntil && html`, more ${age(budget.quietUntil, now)}`}`)}
    ${fact("In all", `${count(polls, "poll")}, ${count(wakes, "wake")}`)}
    ${spendToday && fact("Spend", spendToday.words)}
    ${fact("Last pass", lastPass ? age(lastPass, now) : "never")}
    ${fact("Next pass", next || "not scheduled")}
  </dl>`;
}

/** What waits on the operator, and what is being kept from them. A panel with nothing in it is left out. */
export function outstanding(watch: Detailed, now: number): Content {
  const { name, checks, mutes, pendingWake: pending } = watch;
  const asks = openAsks(watch).map(({ id, at, body, options, held }) => {
    const answer = options?.length ? "--option OPTION" : "--text TEXT";
    const choices = options?.length ? ` · options: ${oneLine(options.join(", "), 120)}` : "";
    const note = html`${age(at, now)}${held && ", not yet sent"}${choices} · <code>watchctl ping answer ${name} ${id} ${answer}</code>`;
    return item("ask", body, note, "warn");
  });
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
            item(untold ?? "unconfirmed", `${check} is ${stateInWords(state)}`, [
              until && html`due to be told ${age(until, now)}`,
              until && why && " · ",
              why,
            ]),
          ]
        : [],
    ),
    ...mutes.map(({ key, until }) => item("muted", key ?? "Every ping", html`ends ${age(until, now)}`)),
  ];
  const unfinished = [
    ...(pending
      ? [item("wake", pending.id, `attempt ${pending.attempt}, ${count(pending.failures, "failure")}`)]
      : []),
    ...watch.openInterventions.map(({ key, at }) =>
      item("intervention", key, html`began ${age(at, now)}, outcome unknown`, "warn"),
    ),
    ...checks.flatMap(({ check, error }) => (error ? [item("failing", error, check, "warn")] : [])),
  ];
  return Object.entries({
    "Open asks": asks,
    "Undelivered pings": undelivered,
    "Held or suppressed": withheld,
    Unfinished: unfinished,
  }).map(([title, items]) => items.length > 0 && panel(title, list(items, "item", `status ${name}`)));
}

export function ledgerPanel(name: string, lines: readonly ShownLine[] | undefined, now: number): Html {
  if (!lines?.length)
    return panel("Ledger", html`<p class="note">${lines ? "No lines yet." : "It cannot be read."}</p>`);
  const prohibits = (line: ShownLine) => line.class === "prohibition";
  const show = (line: ShownLine) => {
    const notes = [
      line.evidence ? html`seen ${age(line.evidence, now)}` : line.kind,
      line.while && `while ${oneLine(line.while, 80)}`,
      line.forbids.length > 0 && `forbids ${oneLine(line.forbids.join(", "), 120)}`,
    ];
    const note = [oneLine(line.key, 80), notes.map((part) => part && [" · ", part])];
    return item(line.class, line.text, note, prohibits(line) ? "firm" : "");
  };
  const command = `ledger show ${name}`;
  return panel("Ledger", [
    list(lines.filter(prohibits).map(show), "prohibition", command, MAX_PROHIBITIONS),
    list(lines.filter((line) => !prohibits(line)).map(show), "line", command),
  ]);
}

export function measurementsPanel(measurements: Five | undefined): Html {
  if (!measurements) return panel("Measurements", html`<p class="note">They cannot be read.</p>`);
  const all = Object.entries(measurements);
  const rows = all.map(([name, { words, known }]) => {
    const [figure, ...basis] = words.split(" — ");
    return html`<div><dt>${name}</dt><dd class="${known ? "figure" : "note"}">${figure}</dd><dd class="note basis">${basis.join(" — ")}</dd></div>`;
  });
  const known = all.filter(([, { known }]) => known).length;
  return panel(
    "Measurements",
    html`<dl class="card">${rows}</dl><p class="note more">${known} of ${all.length} measured · target 1.0</p>`,
  );
}
