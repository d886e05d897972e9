import { orThrow, WatchError } from "@watch/core";
import { hashText } from "@watch/core/internal";
import type { Environment, Reply } from "@watch/ping";
import { answerSecret, verifyAsk } from "@watch/ping/internal";
import { NOT_OPEN } from "../decide/replies.ts";
import { loadAsk, storeReply } from "../engine/replies.ts";
import { environmentOf, type RunOptions } from "../ports/options.ts";
import { askPage, noticePage } from "./answer-page.ts";
import { readBody } from "./request-body.ts";

/** Room for the longest answer, at the nine bytes that a form can spend on one character. */
const MAX_BODY_BYTES = 64 * 1024;

type Options = Pick<RunOptions, "store" | "env" | "clock">;

/** Only a POST answers, because chat services and mail scanners open every link that they see. */
export async function answerByLink(request: Request, token: string, options: Options): Promise<Response> {
  if (!["GET", "HEAD", "POST"].includes(request.method))
    return noticePage(405, "Open this link in a browser.", { allow: "GET, HEAD, POST" });
  const env = environmentOf(options);
  const id = await verifyAsk(token, secretFrom(env));
  if (id === undefined)
    return noticePage(403, "This link is not valid, so it answers nothing. Check that it was copied whole.");
  if (request.method !== "POST") {
    const ask = await loadAsk(id, options);
    return ask ? askPage(200, ask) : noticePage(410, NOT_OPEN.text);
  }

  if (isFromAnotherSite(request, env))
    return noticePage(403, "This came from another site, so nothing was answered. Open the link itself.");
  const body = await readBody(request, MAX_BODY_BYTES);
  if (!body) return noticePage(413, "This is too long, so nothing was answered. Send a shorter answer.");
  return answer(await replyIn(await body.text(), id), options);
}

async function answer(reply: Reply, options: Options): Promise<Response> {
  const receipt = (await storeReply({ service: "link" }, reply, options))?.receipt;
  const ask = receipt && (receipt.ask ?? (await loadAsk(reply.ask, options)));
  if (!ask) return noticePage(410, NOT_OPEN.text);
  const { counted, repeated, text } = receipt;
  if (!counted) return askPage(ask.ended === undefined ? 422 : 409, ask, text);
  return askPage(200, ask, repeated ? `This was sent before, and counts only once. ${ask.ended}` : text);
}

function secretFrom(env: Environment): string {
  const secret = orThrow(answerSecret(env));
  if (secret !== undefined) return secret;
  throw new WatchError("missing-secret", "Set WATCH_ANSWER_SECRET to the secret that signs the links.");
}

/** A browser sends one of these headers with every form. A program sends neither, and no site can steer it. */
function isFromAnotherSite({ headers, url }: Request, { WATCH_ANSWER_URL: link = "" }: Environment): boolean {
  const site = headers.get("sec-fetch-site");
  if (site !== null) return site !== "same-origin";
  const origin = headers.get("origin");
  // Behind a proxy, the request's own URL is not the one that the browser sees.
  return origin !== null && ![url, link].some((own) => URL.canParse(own) && new URL(own).origin === origin);
}

/** A reply's id comes from what it says, so a form that is sent twice is known to be the same one. */
async function replyIn(body: string, ask: string): Promise<Reply> {
  const form = new URLSearchParams(body);
  const option = form.get("option") ?? undefined;
  return {
    id: await hashText(`${ask} ${body}`),
    ask,
    option: option !== undefined && /^\d+$/.test(option) ? Number(option) : option,
    text: form.get("text")?.replaceAll("\r\n", "\n"),
    by: form.get("name")?.trim() || "someone with the link",
  };
}
