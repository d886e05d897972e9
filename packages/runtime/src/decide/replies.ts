import { clip, oneLine, toWatchError } from "@watch/core/internal";
import { type AnswerChannel, type Message, type Reply, type ReplyResult, shortId } from "@watch/ping";
import { endingOf } from "@watch/ping/internal";
import type { Bookkeeping, Decision } from "../model/bookkeeping.ts";
import { takeAnswer } from "./approvals.ts";

/** A reply from a chat or a link, which is an answer only if the right person sent it in time. */

const MAX_REPLIES = 50;

export type Channel = Pick<AnswerChannel, "service" | "answerers">;

export const NOT_OPEN: ReplyResult = {
  counted: false,
  text: "This ask is no longer open, so nothing was answered.",
};

/** An ask by its id or the short form, open or lately closed. It has `ended` once it can no longer be answered. */
export function findAsk({ pings, end }: Bookkeeping, id: string, now: number): Message | undefined {
  const isIt = ({ message }: { message: Message }) =>
    message.type === "ask" && (message.id === id || shortId(message.id) === id);
  const found = pings.incidents.find(isIt) ?? pings.closed?.find(isIt);
  if (!found) return undefined;
  const ended =
    endingOf(found, now) ??
    (end ? `It is closed, because ${end.reason ?? "the watch has ended"}.` : undefined);
  return { ...found.message, ...(ended !== undefined && { ended }) };
}

/** Whether some open ask could be answered through this sink. */
export function awaitsReply({ pings, end }: Bookkeeping, sink: string, now: number): boolean {
  return (
    !end &&
    pings.incidents.some(
      (incident) =>
        incident.message.type === "ask" &&
        incident.sinks?.includes(sink) &&
        endingOf(incident, now) === undefined,
    )
  );
}

/** Gives no receipt if the ask is not this watch's. */
export function takeReply(
  book: Bookkeeping,
  channel: Channel,
  reply: Reply,
  now: number,
): Decision & { receipt?: ReplyResult } {
  const ask = findAsk(book, reply.ask, now);
  if (!ask) return { book, lazy: true };
  if (!mayAnswer(book, channel, reply)) {
    const text = `You are not listed as an answerer, so this did not count. Your id is ${oneLine(reply.from ?? "unknown", 64)}.`;
    return { book, lazy: true, receipt: { counted: false, text } };
  }

  const id = clip(`${channel.service} ${reply.id}`, 200);
  const earlier = book.pings.replies?.find((one) => one.id === id);
  if (earlier) return { book, lazy: true, receipt: { ...receiptFor(ask, earlier.counted), repeated: true } };

  const { book: taken, receipt } = judge(book, ask, reply, now);
  const replies = [...(book.pings.replies ?? []), { id, counted: receipt.counted }].slice(-MAX_REPLIES);
  return { book: { ...taken, pings: { ...taken.pings, replies } }, receipt };
}

/** The list that counts is the one that this ask's own watch has, whichever watch opened the connection. */
function mayAnswer({ pings }: Bookkeeping, { service, answerers }: Channel, { from }: Reply): boolean {
  if (answerers === undefined) return true;
  return pings.sinks.some(
    ({ answers }) => answers?.service === service && answers.answerers?.includes(from ?? ""),
  );
}

function judge(book: Bookkeeping, ask: Message, { option, text, by }: Reply, now: number) {
  const { id, options = [], ended } = ask;
  const refused = { book, receipt: receiptFor(ask, false) };
  const chosen = typeof option === "number" ? options[option] : option;
  if (ended !== undefined || (chosen ?? text ?? "").trim() === "") return refused;
  // Where there are options, a question such as "which release?" must not use the ask up.
  const draft = options.length > 0 ? { option: chosen ?? text } : { text: clip(chosen ?? text ?? "", 4000) };
  try {
    const { book: answered } = takeAnswer(book, id, { ...draft, by: oneLine(by, 200) }, now);
    return { book: answered, receipt: receiptFor(findAsk(answered, id, now) ?? ask, true) };
  } catch (thrown) {
    if (["unknown-option", "bad-answer"].includes(toWatchError(thrown).code)) return refused;
    throw thrown;
  }
}

function receiptFor(ask: Message, counted: boolean): ReplyResult {
  const { ended, options = [] } = ask;
  if (ended !== undefined)
    return { counted, text: `${counted ? "Counted." : "This did not count."} ${ended}`, ask };
  const wanted = options.length > 0 ? `one of: ${options.join(" | ")}` : "some words";
  return { counted, text: `This did not count, and the ask is still open. Answer with ${wanted}` };
}
