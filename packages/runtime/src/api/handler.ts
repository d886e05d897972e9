import { WatchError } from "@watch/core";
import { hideSecrets, messageOf } from "@watch/core/internal";
import { type RunOptions, shieldListeners } from "../ports/options.ts";
import { answerByLink } from "./answer-link.ts";
import { noticePage } from "./answer-page.ts";

export type HandlerOptions = Pick<RunOptions, "store" | "env" | "clock" | "onError">;

/**
 * Serves the signed links at which asks are answered, for every watch in the store. Mount it at the path that
 * `WATCH_ANSWER_URL` names. It never rejects: a failure is a 503, whose cause only `onError` hears.
 *
 * @example const handle = watchHandler({ store }); app.all("/watch", (c) => handle(c.req.raw));
 */
export function watchHandler(options: HandlerOptions): (request: Request) => Promise<Response> {
  const { onError } = shieldListeners(options);
  return async (request) => {
    const response = await route(request, options).catch((thrown) => {
      const cause = hideSecrets(messageOf(thrown));
      onError?.(new WatchError("request-failed", `A request could not be served. ${cause}`));
      return noticePage(503, "The watch cannot be reached just now. Try again: an answer counts only once.");
    });
    return request.method === "HEAD" ? new Response(null, response) : response;
  };
}

/** Routes by the query, because the path belongs to whoever mounts the handler. */
async function route(request: Request, options: HandlerOptions): Promise<Response> {
  const token = new URL(request.url).searchParams.get("ask");
  if (token !== null) return answerByLink(request, token, options);
  return noticePage(404, "There is nothing here. Open the whole link from the message.");
}
