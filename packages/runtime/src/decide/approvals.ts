import { orThrow, type Reading, type StandingLine, WatchError } from "@watch/core";
import { formatTime, HOUR, hideCredentials, own, tag } from "@watch/core/internal";
import { type AnswerDraft, answer, type ResolveOptions } from "@watch/ping";
import type { Planned } from "../model/action.ts";
import { type Approval, type Bookkeeping, type Decision, withReasons } from "../model/bookkeeping.ts";
import { describeAction, type NotRun, refusal, same } from "../model/intervention.ts";
import { applyPings, withPings } from "./pings.ts";

/** An approval is the operator's yes to one run of one action, on the board that they were shown. */

const EXPIRES_IN = 12 * HOUR;
/** After this many withdrawals in an hour, the next ask no longer depends on the checks that moved. */
const MAX_WITHDRAWALS = 2;
const MAX_OPEN = 20;
/** Longer details would be cut by a chat service, and the operator would approve what they had not seen. */
const MAX_DETAILS = 1200;

const PREFIX = "approval:";

/** Whether a ping with this key asks for an approval, which only the operator may answer. */
export const isApproval = (key: string) => key.startsWith(PREFIX);

type Readings = Readonly<Record<string, Reading>>;

/** What asking, or using a yes, rests on. */
export interface Asking {
  /** From a poll that began after the call. */
  readings: Readings;
  /** The prohibitions that only an approval gets past. */
  prohibitions: readonly StandingLine[];
}

const VERDICT = "verdict:";

/** What must not change: a check's verdict, with a set's unhealthy items, or else its state. A stream stands while it brings nothing. */
function stateOf(reading: Reading | undefined, byVerdict: boolean): string {
  if (byVerdict && reading?.healthy !== undefined) {
    const items = reading.measured
      ? [...(reading.set ?? [])].flatMap(([key, item]) => (item.healthy ? [] : key))
      : [];
    return `${VERDICT}${reading.healthy} ${tag(JSON.stringify(items.sort()))}`;
  }
  if (!reading?.measured) return "cannot-measure";
  return reading.stream?.items.length ? "new items" : reading.fingerprint;
}

/** Uses up a yes and names its ask in `approval`, or else says why the action cannot run yet, asking if nobody has. */
export function seekApproval(
  before: Bookkeeping,
  call: Planned,
  asking: Asking,
  now: number,
): Decision & ({ approval: string } | { stopped: NotRun }) {
  const { book, journal = [] } = reviewApprovals(before, now, (check, byVerdict) =>
    stateOf(own(asking.readings, check), byVerdict),
  );
  const what = describeAction(call);
  const details = detailsOf(call);
  const known = book.approvals?.find((one) => same(call)(one) && one.details === details);
  if (known?.answer?.yes)
    return { ...drop({ book, journal }, known, { silent: true }, now), approval: known.ping };
  if (known?.answer) {
    const reason = `${known.answer.by} said no to ${what}. That stands until ${formatTime(known.expiresAt)}, so do not ask again or do it another way.`;
    return { book, journal, stopped: { ...refusal("declined", reason), ping: known.ping } };
  }
  if (!known && (book.approvals?.length ?? 0) >= MAX_OPEN)
    return {
      book,
      journal,
      stopped: refusal(
        "limit",
        `${MAX_OPEN} asks for approval are open, which is the limit. Wait for their answers.`,
      ),
    };

  const { approval, ...asked } = known
    ? { book, journal, approval: known }
    : ask({ book, journal }, call, details, asking, now);
  const reason = `${what} needs the operator's approval, which is asked for as ${approval.ping}. Their answer wakes the watch. Call it again then.`;
  return { ...asked, stopped: { ...refusal("awaiting-approval", reason), ping: approval.ping } };
}

function detailsOf({ action, command, input }: Planned): string {
  const text =
    typeof command === "object"
      ? command.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : JSON.stringify(word))).join(" ")
      : command;
  const details = [
    text && `It runs: ${hideCredentials(text)}`,
    input && `Its input: ${hideCredentials(input.json)}`,
  ]
    .filter(Boolean)
    .join("\n");
  if (details.length > MAX_DETAILS) {
    const message = `The command and input of ${action} are over ${MAX_DETAILS} characters, which is more than an ask can show. Shorten them.`;
    throw new WatchError("bad-intervention", message);
  }
  return details;
}

function ask(
  before: Decision,
  call: Planned,
  details: string,
  { readings, prohibitions }: Asking,
  now: number,
): Decision & { approval: Approval } {
  const { action, subject, declared } = call;
  const { expiresIn = EXPIRES_IN, on, exact } = declared?.approval ?? {};
  const { gate, withdrawals = [] } = before.book;
  const recent = withdrawals.filter((one) => same(call)(one) && now - one.at < HOUR);
  const moving = new Set(recent.length >= MAX_WITHDRAWALS ? recent.flatMap(({ moved }) => moved) : []);
  const shown = Object.entries(readings).filter(([check]) =>
    on ? on.includes(check) : !own(gate.tracks, check)?.stream,
  );
  const board = shown.flatMap(([check, reading]) =>
    moving.has(check)
      ? []
      : [
          [
            check,
            reading.measured && reading.stream ? reading.fingerprint : stateOf(reading, !exact),
          ] as const,
        ],
  );

  const what = describeAction(call);
  const key = [PREFIX + action, subject, details && tag(details)].filter(Boolean).join(":");
  const evidence = shown.slice(0, 20).map(([check, reading]) => ({ ...reading, subject: check }));
  const sentences = [
    `May I run ${what}, once?`,
    details,
    declared?.description,
    ...prohibitions.map(({ key, text }) => `${key} forbids it without your yes: ${text}`),
    moving.size > 0 &&
      `These keep changing, so a yes holds whatever they do next: ${[...moving].join(", ")}.`,
  ];
  const draft = {
    key,
    title: `Approve ${what}?`,
    ask: sentences.filter(Boolean).join("\n"),
    options: ["yes", "no"],
    expiresIn: `${expiresIn}ms`,
    otherwise: "It does not run.",
    evidence: evidence.length > 0 ? evidence : [{ subject: "the action", value: what, source: "the watch" }],
  } as const;

  // A ping that someone else sent under this key says something else, so it must not stand for this ask.
  const pinged = applyPings(
    before.book,
    [
      { type: "resolve", key, options: { silent: true } },
      { type: "raise", draft },
    ],
    now,
  );
  const ping = pinged.book.pings.incidents.find(({ message }) => message.key === key)?.message.id;
  if (ping === undefined)
    throw new WatchError(
      "bad-intervention",
      `No ask for ${what} could be written. Shorten its name or its description.`,
    );
  const approval = {
    key,
    ping,
    action,
    subject,
    details,
    board: Object.fromEntries(board),
    expiresAt: now + expiresIn,
  };
  const others = (pinged.book.approvals ?? []).filter((one) => one.key !== key);
  // The figures in a command are its own, so they need no evidence.
  const journal = [...(before.journal ?? []), ...pinged.journal.filter(({ event }) => event !== "warning")];
  return { book: { ...pinged.book, approvals: [...others, approval] }, journal, approval };
}

/** Takes an answer, and queues the one wake for it. A refused answer throws. */
export function takeAnswer(book: Bookkeeping, id: string, reply: AnswerDraft, now: number): Decision {
  const approval = book.approvals?.find(({ ping }) => ping === id);
  // An approval is answered only by one of its options, though that may be typed as text.
  const chosen = approval && reply.option === undefined ? { by: reply.by, option: reply.text } : reply;
  const { pings, answer: given } = orThrow(answer(book.pings, id, chosen, now));
  const approvals = book.approvals?.map((one) =>
    one === approval ? { ...one, answer: { yes: given.option === "yes", by: given.by } } : one,
  );
  const reason = `${given.by} answered ${given.key}: ${[given.option, given.text].filter(Boolean).join(", ")}`;
  return {
    book: withReasons(withPings({ ...book, approvals }, pings), [{ event: "answer", reason, answer: given }]),
  };
}

export function approvalsDueAt({ approvals = [], end }: Bookkeeping): number | undefined {
  return approvals.length === 0 || end ? undefined : Math.min(...approvals.map(({ expiresAt }) => expiresAt));
}

/** Reviews the approvals against a poll that the gate has taken. A lone failure moves nothing, as on the board. */
export function reviewAfterPoll(book: Bookkeeping, readings: Readings, now: number): Decision {
  return reviewApprovals(book, now, (check, byVerdict) => {
    const reading = own(readings, check);
    return reading && !reading.measured && own(book.gate.tracks, check)?.state?.kind === "value"
      ? undefined
      : stateOf(reading, byVerdict);
  });
}

/** Withdraws each ask that has expired, or whose checks have moved, and wakes the watch for it. `stateNow` gives `undefined` for no news. */
export function reviewApprovals(
  before: Bookkeeping,
  now: number,
  stateNow: (check: string, byVerdict: boolean) => string | undefined = () => undefined,
): Decision {
  let decision: Decision = { book: before };
  for (const approval of before.approvals ?? []) {
    const { action, subject, key, ping, board, expiresAt, answer } = approval;
    const declined = answer?.yes === false;
    const expired = now >= expiresAt;
    const resolved = !before.pings.incidents.some(({ message }) => message.id === ping);
    if (declined ? expired : resolved) decision = drop(decision, approval, { silent: true }, now);
    if (declined || resolved) continue;

    const moved = Object.entries(board).flatMap(([check, was]) =>
      (stateNow(check, was.startsWith(VERDICT)) ?? was) === was ? [] : check,
    );
    if (!expired && moved.length === 0) continue;
    const withdrawn = expired ? "it expired" : `${moved.join(" and ")} changed after it was sent`;
    const { book, journal } = drop(decision, approval, { withdrawn }, now);
    const recent = (book.withdrawals ?? []).filter(({ at }) => now - at < HOUR);
    const withdrawals = expired ? recent : [...recent, { action, subject, at: now, moved }];
    const reason = `the ask to run ${describeAction(approval)} is withdrawn, because ${withdrawn}`;
    decision = {
      book: withReasons({ ...book, withdrawals }, [{ event: "follow-up", reason, note: key }]),
      journal,
    };
  }
  return decision;
}

function drop(
  { book, journal = [] }: Decision,
  approval: Approval,
  options: ResolveOptions,
  now: number,
): Decision {
  const approvals = book.approvals?.filter(({ ping }) => ping !== approval.ping);
  const pinged = applyPings({ ...book, approvals }, [{ type: "resolve", key: approval.key, options }], now);
  return { book: pinged.book, journal: [...journal, ...pinged.journal] };
}
