import { WatchError } from "@watch/core";
import { hideSecrets, messageOf } from "@watch/core/internal";
import { type RunOptions, shieldListeners } from "../ports/options.ts";
import { answerByLink } from "./answer-link.ts";
import { noticePage } from "./answer-page.ts";
import { receiveWebhook, refusal } from "./webhook.ts";

export type HandlerOptions = Pick<RunOptions, "store" | "env" | "clock" | "onError">;

/**
 * Serves the signed links at which asks are answered, and takes webhooks at `?inbox=WATCH/CHECK`, for every watch in the
 * store. Mount it at the path that `WATCH_ANSWER_URL` names, before anything that reads the body.
 * It never rejects: a failure is a 503, whose cause only `onError` hears.
 *
 * @example const handle = watchHandler({ store }); app.all("/watch", (c) => handle(c.req.raw));
 */
export function watchHandler(options: HandlerOptions): (request: Request) => Promise<Response> {
  const { onError } = shieldListeners(options);
  return async (request) => {
    const response = await route(request, options).catch((thrown) => {
      const cause = hideSecrets(messageOf(thrown));
      onError?.(new WatchError("request-failed", `A request could not be served. ${cause}`));
      if (inboxIn(request) !== null) return refusal(503, "The event could not be stored. Send it again.");
      return noticePage(503, "The watch cannot be reached just now. Try again: an answer counts only once.");
    });
    return request.method === "HEAD" ? new Response(null, response) : response;
  };
}

const inboxIn = ({ url }: Request) => new URL(url).searchParams.get("inbox");

/** Routes by the query, because the path belongs to whoever mounts the handler. */
async function route(request: Request, options: HandlerOptions): Promise<Response> {
  const inbox = inboxIn(request);
  if (inbox !== null) return receiveWebhook(request, inbox, options);
  const token = new URL(request.url).searchParams.get("ask");
  if (token !== null) return answerByLink(request, token, options);
  return noticePage(404, "There is nothing here. Open the whole link from the message.");
}
