import { createRequire } from "node:module";
import type * as SocketMode from "@slack/socket-mode";
import { WatchError } from "@watch/core";
import { codeOf, DAY, jsonOrNothing, messageOf, onAbort, SECOND, within } from "@watch/core/internal";
import * as z from "zod/mini";
import type { Environment, ReceiveContext, Sink } from "../sink.ts";
import { post } from "./post.ts";
import { type AnsweringOptions, settingsOf } from "./settings.ts";
import {
  destinationOf,
  failureSchema,
  type SlackOptions,
  webhookService,
  slack as withoutButtons,
} from "./slack.ts";
import { askMessage, type Press, privateNote, readPress, textMessage } from "./slack-blocks.ts";

const CONNECT_TIMEOUT = 30 * SECOND;
const RESPOND_TIMEOUT = 5 * SECOND;

export interface SlackButtonOptions extends SlackOptions, AnsweringOptions {
  /** The name of the environment variable that holds the app-level token. Default: `SLACK_APP_TOKEN`. */
  appTokenEnv?: string | undefined;
}

/**
 * Posts each ping to Slack. With `answerers`, an ask has buttons, and presses arrive over Socket Mode, which needs
 * the package `@slack/socket-mode`.
 *
 * @example slack({ env: "SLACK_URL", answerers: ["U012AB3CD"] })
 */
export function slack(options: SlackButtonOptions): Sink {
  const settings = settingsOf("slack", options, "tokenEnv", "appTokenEnv");
  const { name, read, answerers } = settings;
  const { appTokenEnv = "SLACK_APP_TOKEN", ...common } = options;
  if (!answerers) return withoutButtons(common);

  const { urlFrom, check, send, update } = destinationOf(options, settings);
  const appFrom = (env: Environment): App => ({
    ...addressesOf(urlFrom(env)),
    token: read(env, appTokenEnv, "an app-level token (xapp-…)", (text) => text.match(/^xapp-[\w-]+$/)?.[0]),
  });
  return {
    name,
    check: (env) => void [check(env), appFrom(env), loadSdk()],
    send: (message, context) =>
      send(message.type === "ask" ? askMessage(message) : textMessage(message), context),
    answerChannel: {
      service: "slack",
      answerers,
      connection(env) {
        const { api, token } = appFrom(env);
        return `${api} ${token}`;
      },
      // Slack keeps no press for an app that is not connected, so there is never one to fetch.
      receive: async (context) => (context.wait ? receive(appFrom(context.env), context) : undefined),
      rewrite: update && ((message, context) => update(askMessage(message), context)),
    },
  };
}

interface App {
  api: string;
  /** Where a `response_url` may lead. */
  origins: string[];
  token: string;
}

/** Slack has its webhooks at `hooks.HOST` and its API at `HOST`. Any other server is taken to have both. */
function addressesOf({ protocol, host, origin }: URL) {
  const slackHost = /^(?:hooks\.)?(slack(?:-gov)?\.com)$/.exec(host)?.[1];
  if (!slackHost) return { api: `${protocol}//${host}/api/`, origins: [origin] };
  return {
    api: `https://${slackHost}/api/`,
    origins: [`https://${slackHost}`, `https://hooks.${slackHost}`],
  };
}

/** It is required, not imported, so that a sink's `check` can say at once that it is missing. */
function loadSdk(): typeof SocketMode {
  try {
    return createRequire(import.meta.url)("@slack/socket-mode");
  } catch (thrown) {
    if (codeOf(thrown) !== "MODULE_NOT_FOUND") throw thrown;
    throw new WatchError(
      "bad-sink",
      "Slack's buttons need a package that is missing. Run: npm install @slack/socket-mode undici@7",
    );
  }
}

/** A client that neither logs nor tries again, because the caller of `receive` reports and retries. */
function clientFor({ api, token }: App, signal: AbortSignal) {
  const { SocketModeClient, LogLevel } = loadSdk();
  const skip = () => {};
  const logger = { debug: skip, info: skip, warn: skip, error: skip, setLevel: skip, setName: skip };
  return new SocketModeClient({
    appToken: token,
    autoReconnectEnabled: false,
    logger: { ...logger, getLevel: () => LogLevel.ERROR },
    clientOptions: {
      slackApiUrl: api,
      retryConfig: { retries: 0 },
      rejectRateLimitedCalls: true,
      fetch: (url, init) => fetch(url, { ...init, signal }),
    },
  });
}

const refreshSchema = z.object({
  type: z.literal("disconnect"),
  reason: z.enum(["warning", "refresh_requested"]),
});
const rateLimitSchema = z.object({ retryAfter: z.number() });
const refusalSchema = z.object({ data: failureSchema });
const statusSchema = z.object({ statusCode: z.number() });

/** Holds one socket. It returns when Slack asks for a fresh one, and throws when anything else ends it. */
async function receive(app: App, context: ReceiveContext) {
  const { clock, signal } = context;
  const ending = new AbortController();
  const ended = new Promise((resolve) => onAbort(ending.signal, () => resolve(undefined)));
  const client = clientFor(app, ending.signal);
  const handling = new Set<Promise<void>>();
  let failure: Error | undefined;
  const fail = (thrown: unknown) => {
    failure ??= new Error(messageOf(thrown));
    ending.abort();
  };

  client.on("interactive", ({ body, ack }: { body: unknown; ack(): Promise<void> }) => {
    const press = readPress(body);
    if (!press) return;
    const handled: Promise<void> = handle(press, ack, app, context)
      .catch(fail)
      .finally(() => handling.delete(handled));
    handling.add(handled);
  });
  client.on("ws_message", (data: unknown) => {
    if (refreshSchema.safeParse(jsonOrNothing(String(data))).success) ending.abort();
  });
  client.on("disconnected", () => ending.signal.aborted || fail("The connection to Slack was lost."));

  const unlisten = onAbort(signal, () => ending.abort());
  try {
    await within({ what: "Connecting to Slack", timeout: CONNECT_TIMEOUT, clock, signal }, () =>
      client.start(),
    );
    await ended;
  } catch (thrown) {
    const limit = rateLimitSchema.safeParse(thrown).data;
    if (limit) return { afterMs: Math.min(limit.retryAfter * SECOND, DAY) };
    if (!signal.aborted) fail(whyNotConnected(thrown));
  } finally {
    unlisten();
    ending.abort();
    while (handling.size > 0) await Promise.all(handling);
    await client.disconnect();
  }
  if (failure) throw failure;
  return undefined;
}

/** The client's own messages can hold an address or a reply, so only a code is kept. */
function whyNotConnected(thrown: unknown): string {
  const error = refusalSchema.safeParse(thrown).data?.data;
  if (error)
    return `Slack answered ${error}. Check the app-level token, and that the app has Socket Mode on.`;
  const status = statusSchema.safeParse(thrown).data?.statusCode;
  return status ? `Slack answered ${status}.` : "Slack did not answer.";
}

/** Stores a press, then acknowledges it, then shows what came of it. */
async function handle(
  { reply, responseUrl = "" }: Press,
  ack: () => Promise<void>,
  app: App,
  context: ReceiveContext,
) {
  const { take, env, clock } = context;
  async function respond(content: object) {
    const url = URL.canParse(responseUrl) ? new URL(responseUrl) : undefined;
    if (!url || !app.origins.includes(url.origin))
      throw new Error(
        "A press came with no response_url at Slack's own host, so its sender was told nothing.",
      );
    // A stop does not cut this short, because the answer may be the very thing that ended the watch.
    const sending = { env, now: clock.now(), signal: AbortSignal.timeout(RESPOND_TIMEOUT) };
    const result = await post(webhookService, { url, body: JSON.stringify(content) }, sending);
    if (result.outcome !== "accepted")
      throw new Error(`A press's sender could not be told of it. ${result.reason}`);
  }

  const { counted, text, ask } = await take(reply).catch(async (thrown: unknown) => {
    // If this fails too, the store's failure is still the one to report.
    await Promise.allSettled([respond(privateNote("This may not have been stored. Please answer again."))]);
    throw thrown;
  });
  // The socket may have closed meanwhile. That is reported by itself, and the person must still be told.
  await Promise.allSettled([ack()]);
  if (!counted || !ask) await respond(privateNote(text));
  if (ask) await respond({ ...askMessage(ask), replace_original: true });
}
