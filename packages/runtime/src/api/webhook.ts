import { systemClock, WatchError } from "@watch/core";
import { jsonOrNothing, own } from "@watch/core/internal";
import { loadBookkeeping } from "../engine/stored-bookkeeping.ts";
import { MAX_EVENT_BYTES } from "../model/inbox.ts";
import { checkName } from "../model/names.ts";
import { environmentOf, type RunOptions } from "../ports/options.ts";
import { pushEvent } from "./push.ts";
import { readBody } from "./request-body.ts";
import { SCHEMES } from "./webhook-signature.ts";

/** The refusals that the sender is told of. Any other error is the receiver's trouble, and is thrown. */
const STATUSES: Record<string, number> = {
  "bad-event": 400,
  disarmed: 409,
  ended: 409,
  "event-too-large": 413,
  "inbox-full": 429,
};

export function refusal(status: number, error: string, headers: Record<string, string> = {}): Response {
  const isTemporary = status === 429 || status === 503;
  return Response.json(
    { error },
    { status, headers: { ...headers, ...(isTemporary && { "retry-after": "60" }) } },
  );
}

/** Verifies a webhook for the inbox at `address`, which is `WATCH/CHECK`, and stores its body as an event. */
export async function receiveWebhook(
  request: Request,
  address: string,
  options: Pick<RunOptions, "store" | "env" | "clock">,
): Promise<Response> {
  const { store, clock = systemClock } = options;
  if (request.method !== "POST") return refusal(405, "Send the event with POST.", { allow: "POST" });
  const [, watch = "", check = ""] = /^([^/]*)\/(.*)$/s.exec(address) ?? [];
  const book = checkName(watch).isOk() ? (await loadBookkeeping(store, watch)).book : undefined;
  const { verify, env } = own(book?.profile.inboxes ?? {}, check) ?? {};
  if (!verify || !env)
    return refusal(404, "No inbox takes webhooks here. The address ends in ?inbox=WATCH/CHECK.");
  const secret = environmentOf(options)[env]?.trim();
  if (!secret) throw new WatchError("missing-secret", `The inbox ${check} of ${watch} needs ${env}. Set it.`);

  const blob = await readBody(request, MAX_EVENT_BYTES);
  if (!blob) return refusal(413, "The body is over the limit of 1 MiB.");
  const { headers } = request;
  const body = new Uint8Array(await blob.arrayBuffer());
  const fault = await SCHEMES[verify].fault({ headers, body, secret, now: clock.now() });
  if (fault) return refusal(401, fault, verify === "bearer" ? { "www-authenticate": "Bearer" } : {});
  const event = jsonIn(body);
  if (event === undefined) return refusal(400, "The body is not JSON in UTF-8. Send it as application/json.");

  const id = headers.get(SCHEMES[verify].idHeader) || undefined;
  const pushed = await pushEvent(watch, check, event, { id, store, clock });
  if (pushed.isOk()) return Response.json(pushed.value, { status: pushed.value.accepted ? 202 : 200 });
  const status = own(STATUSES, pushed.error.code);
  if (status === undefined) throw pushed.error;
  return refusal(status, pushed.error.message);
}

function jsonIn(body: Uint8Array): unknown {
  try {
    return jsonOrNothing(new TextDecoder("utf-8", { fatal: true }).decode(body));
  } catch {
    return undefined;
  }
}
