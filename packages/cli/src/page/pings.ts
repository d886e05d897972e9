import type { ControlRequest } from "./controls.ts";
import { type Content, type Html, html } from "./html.ts";
import { item, panel } from "./panels.ts";
import { openAsks, type Row } from "./snapshot.ts";
import { plainTimes, when } from "./times.ts";

type Ping = Row["openPings"][number];

function button(words: string, request: ControlRequest): Html {
  return html`<button type="button" data-request="${JSON.stringify(request)}">${words}</button>`;
}

/** Each open ask and report, whole. With `controls`, each has its buttons. */
export function openPanels(watch: Row, controls: boolean, now: number): Content {
  const reports = watch.openPings.filter(({ type }) => type !== "ask");
  return Object.entries({ "Open asks": openAsks(watch), "Open reports": reports }).map(
    ([title, pings]) =>
      pings.length > 0 &&
      panel(
        title,
        pings.map((ping) => card(watch.name, ping, controls, now)),
      ),
  );
}

function card(watch: string, ping: Ping, controls: boolean, now: number): Html {
  const { id, type, severity, at, title, body, expiresAt, held, acknowledged } = ping;
  const { options = [], corrections = [], evidence = [] } = ping;
  const facts: Record<string, Content[]> = {
    Correction: corrections,
    "At stake": [ping.stakes],
    Evidence: evidence.map(
      ({ subject, value, source, at }) =>
        html`${subject}: <b>${value}</b> <span class="note">· ${source} · ${when(at, now)}</span>`,
    ),
    Options: controls ? [] : options,
    Recommended: [ping.recommendation],
    "Answer by": [expiresAt && when(expiresAt, now)],
    "With no answer": [ping.otherwise],
  };
  const command = html`<p class="note">To answer: <code>watchctl ping answer ${watch} ${id} ${options.length > 0 ? "--option OPTION" : "--text TEXT"}</code></p>`;
  return html`<article class="ping ${severity}" id="ping:${watch}:${id}">
    ${title && html`<h5>${title}</h5>`}<p class="text">${body}</p>
    <dl>${Object.entries(facts).map(([name, values]) => values.some(Boolean) && html`<dt>${name}</dt>${values.map((value) => html`<dd class="text">${value}</dd>`)}`)}</dl>
    ${type === "ask" && (controls ? answering(watch, ping) : command)}
    <p class="note">${severity} · raised ${when(at, now)}${held && " · not yet sent"}${acknowledged && " · acknowledged"}</p>
    ${controls && !acknowledged && html`<div class="minor buttons">${button("Acknowledge", { verb: "acknowledge", watch, id })}</div>`}
  </article>`;
}

/** There is no form, so that Enter never chooses an option. */
function answering(watch: string, { id, options = [] }: Ping): Html {
  const label = options.length > 0 ? "Add a note (optional)" : "Your answer";
  const choices = options.map((words, option) => button(words, { verb: "answer", watch, id, option }));
  return html`<textarea rows="${options.length > 0 ? 1 : 2}" maxlength="4000" aria-label="${label}" placeholder="${label}"></textarea>
    <div class="buttons">${options.length > 0 ? choices : button("Send answer", { verb: "answer", watch, id })}</div>`;
}

/** How the latest asks and reports ended. */
export function closedPanel({ openPings, closedPings = [] }: Row, now: number): Content {
  const text = ({ title, body }: Pick<Ping, "title" | "body">) => (title ? `${title}: ${body}` : body);
  const items = [
    ...openPings.flatMap((ping) => (ping.ended ? item("ask", text(ping), plainTimes(ping.ended)) : [])),
    ...closedPings
      .toReversed()
      .map((ping) =>
        item(
          ping.type,
          text(ping),
          ping.ended ? plainTimes(ping.ended) : html`Resolved at ${when(ping.closedAt, now)}`,
        ),
      ),
  ];
  return items.length > 0 && panel("Answered or closed", html`<ul class="items">${items}</ul>`);
}

export function mutesPanel({ name: watch, mutes, health }: Row, controls: boolean, now: number): Content {
  const canMute = controls && health !== "ended" && health !== "disarmed";
  if (mutes.length === 0 && !canMute) return undefined;
  const items = mutes.map(({ key, until }) =>
    item("muted", key ?? "Every ping", html`until ${when(until, now)}`),
  );
  const buttons = [
    button("Mute for an hour", { verb: "mute", watch, for: "1h" }),
    button("Mute for a day", { verb: "mute", watch, for: "24h" }),
    mutes.map(({ key }) =>
      button(key ? `Unmute ${key}` : "Unmute", { verb: "mute", watch, key: key ?? undefined, for: "0s" }),
    ),
  ];
  return panel(
    "Mutes",
    html`<ul class="items">${items}</ul>${canMute && html`<div class="minor buttons">${buttons}</div>`}`,
  );
}
