import { once } from "node:events";
import { createServer } from "node:http";
import { isIPv6 } from "node:net";
import { createRequestListener } from "@remix-run/node-fetch-server";
import { orThrow, WatchError } from "@watch/core";
import { messageOf, toResult } from "@watch/core/internal";
import { answerSecret } from "@watch/ping/internal";
import { listenForAnswers, type Runbook, watchHandler } from "@watch/runtime";
import { loadBookkeeping, runbookFor } from "@watch/runtime/internal";
import type { Command } from "commander";
import { openProject, type Project, watchNames } from "../operations/project.ts";
import { runbookCache } from "../operations/runbooks.ts";
import { exitStatusOf, exitWith } from "../terminal/exit-status.ts";
import { example, portNumber, type SharedFlags } from "../terminal/flags.ts";
import { show, warn } from "../terminal/output.ts";
import { interruption } from "../terminal/signals.ts";

interface Flags extends SharedFlags {
  port?: number;
  host?: string;
}

export function declare(program: Command): void {
  program
    .command("listen")
    .description(
      "Store the answers that come through the sinks in watches/, and with --port through signed links, and the webhooks for inboxes. It runs no watch.",
    )
    .option(
      "--port <n>",
      "serve webhooks, and the links that WATCH_ANSWER_URL leads to, on this port",
      portNumber,
    )
    .option("--host <address>", "with --port: the address to serve on (default: 127.0.0.1)")
    .addHelpText("after", example("watchctl listen", "watchctl listen --port 9471"))
    .action(run);
}

async function run(flags: Flags): Promise<void> {
  const { port, host } = flags;
  if (host !== undefined && (port === undefined || host.trim() === ""))
    throw new WatchError("usage", "--host takes an address, such as 0.0.0.0, and needs --port.");
  const project = openProject(flags);
  const runbooks = await answerable(project);
  if (port === undefined && runbooks.length === 0)
    throw new WatchError(
      "usage",
      "No sink in watches/ takes answers. Give one answerers, or add --port to serve signed links and webhooks.",
    );

  const inboxes = port === undefined ? [] : await webhookInboxes(project);
  if (port !== undefined && orThrow(answerSecret(process.env)) === undefined && inboxes.length === 0)
    throw new WatchError(
      "missing-secret",
      "--port needs WATCH_ANSWER_SECRET, the secret that signs the links, or an armed watch with an inbox that takes webhooks.",
    );

  const { signal } = interruption();
  const options = { store: project.store, signal, onError: ({ message }: WatchError) => warn(message) };
  const served = port === undefined ? undefined : await serve(watchHandler(options), { port, host, signal });
  const watches = runbooks.map(({ name }) => name);
  const webhooks = inboxes.map((address) => `${served?.url}?inbox=${address}`);
  const lines = [
    served?.url,
    ...webhooks.map((url) => `Taking webhooks at ${url}`),
    watches.length > 0 && `Listening for answers to ${watches.join(", ")}.`,
  ];
  await show(flags, { url: served?.url ?? null, watches, webhooks }, () => lines.filter(Boolean).join("\n"));
  // One call for each, so that a sink which lacks its secret does not silence the other watches.
  const listening = runbooks.map(async (runbook) =>
    (await listenForAnswers([runbook], options)).mapErr(fail),
  );
  await Promise.all([served?.closed, ...listening]);
}

/** The project's watches that have a sink which takes answers, with the instances of its templates. */
async function answerable(project: Project): Promise<Runbook[]> {
  const { runbooks: known, refresh } = runbookCache(project, { adapt: (loaded) => loaded, onError: fail });
  await refresh();
  const found: Runbook[] = [];
  for (const name of await watchNames(project)) {
    const runbook = await toResult(() => runbookFor(name, known, project.store));
    if (runbook.isErr()) fail(runbook.error);
    else if (runbook.value?.sinks.some(({ answerChannel }) => answerChannel)) found.push(runbook.value);
  }
  return found;
}

/** The address of each armed inbox that takes webhooks. It warns of one whose secret is not set. */
async function webhookInboxes({ store }: Project): Promise<string[]> {
  const addresses: string[] = [];
  for (const name of await store.list()) {
    const book = (await toResult(() => loadBookkeeping(store, name))).mapErr(fail).unwrapOr(undefined)?.book;
    for (const [check, { env }] of Object.entries(book?.profile.inboxes ?? {})) {
      if (env === undefined || book?.end) continue;
      if (!process.env[env]?.trim())
        warn(`${env} is not set, so ${check} of ${name} answers every webhook with 503.`);
      addresses.push(`${name}/${encodeURIComponent(check)}`);
    }
  }
  return addresses;
}

async function serve(
  handler: (request: Request) => Promise<Response>,
  { port, host = "127.0.0.1", signal }: { port: number; host: string | undefined; signal: AbortSignal },
): Promise<{ url: string; closed: Promise<unknown> }> {
  const server = createServer(createRequestListener(handler));
  await once(server.listen({ host, port, signal }), "listening").catch((thrown) => {
    throw new WatchError(
      "bad-port",
      `Cannot serve there (${messageOf(thrown)}). Give another --port or --host.`,
    );
  });
  signal.addEventListener("abort", () => server.closeAllConnections());
  const bound = server.address();
  const url = `http://${isIPv6(host) ? `[${host}]` : host}:${typeof bound === "object" && bound ? bound.port : port}/`;
  return { url, closed: once(server, "close") };
}

function fail(error: WatchError): void {
  warn(`error: ${error.message}`);
  exitWith(exitStatusOf(error));
}
