import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import { WatchError } from "@watch/core";
import { hideSecrets, messageOf } from "@watch/core/internal";
import { needsAttention } from "@watch/runtime";
import type { Project } from "../operations/project.ts";
import { status } from "../operations/status.ts";
import { obey } from "./controls.ts";
import { renderPage, securityPolicy } from "./document.ts";
import { metrics } from "./metrics.ts";
import { snapshots } from "./snapshot.ts";

interface Reply {
  code: number;
  type: string;
  body: string;
}

const ADDRESS = "127.0.0.1";
/** Any other name may be a site that has pointed itself at loopback. The port is free, for a tunnel's sake. */
const OWN_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/i;

/** With more watches than this, `/` gives a watch's details only when it is asked for them. */
const MAX_WHOLE = 20;

const plain = (code: number, words: string): Reply => ({ code, type: "text/plain", body: `${words}\n` });

/** Serves the page, its metrics and its health until `signal` aborts. It only reads, unless `allowAnswers`. */
export async function servePage(
  project: Project,
  {
    name,
    port = 0,
    allowAnswers,
    signal,
  }: { name: string | undefined; port: number | undefined; allowAnswers: boolean; signal: AbortSignal },
): Promise<{ url: string; closed: Promise<void> }> {
  const token = allowAnswers ? randomUUID() : undefined;
  const routes = routesOf(project, name, token);
  const headers = {
    Allow: allowAnswers ? "GET, HEAD, POST" : "GET, HEAD",
    "Cache-Control": "no-store",
    "Content-Security-Policy": `${securityPolicy(true)}; frame-ancestors 'none'`,
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
  };
  const answer = async (request: IncomingMessage): Promise<Reply> => {
    const { headers, method, url = "" } = request;
    const [path = "", query] = url.split("?", 2);
    if (!OWN_HOST.test(headers.host ?? "")) return plain(403, `Open this page at ${ADDRESS} or localhost.`);
    if (token && method === "POST" && path === "/pings") {
      const { code, words } = await obey(request, project, { name, token });
      return plain(code, words);
    }
    if (method !== "GET" && method !== "HEAD")
      return plain(
        405,
        token
          ? "Use GET or HEAD."
          : "This page only reads. Use GET or HEAD, or start it with --allow-answers.",
      );
    return routes.get(path)?.(new URLSearchParams(query)) ?? plain(404, "Use /, /metrics or /health.");
  };
  const server = createServer(async (request, response) => {
    const { code, type, body } = await answer(request).catch((thrown) =>
      plain(503, hideSecrets(messageOf(thrown))),
    );
    response.writeHead(code, { ...headers, "Content-Type": `${type}; charset=utf-8` }).end(body);
  });

  await once(server.listen({ host: ADDRESS, port, signal }), "listening").catch((thrown) => {
    throw new WatchError(
      "bad-port",
      `Cannot serve on port ${port} (${messageOf(thrown)}). Give another with --port.`,
    );
  });
  signal.addEventListener("abort", () => server.closeAllConnections());
  const closed = new Promise<void>((resolve) => server.once("close", resolve));
  const bound = server.address();
  return { url: `http://${ADDRESS}:${typeof bound === "object" && bound ? bound.port : port}/`, closed };
}

function routesOf(
  project: Project,
  name: string | undefined,
  token: string | undefined,
): Map<string, (query: URLSearchParams) => Promise<Reply>> {
  const read = async () => (await status(project, name)).watches;
  const snapshot = snapshots(project);
  const page = async (query: URLSearchParams) => {
    const watches = await read();
    const now = Date.now();
    const opened = query.get("open")?.split(",");
    const isOpen = (watch: string) => opened?.includes(watch) ?? watches.length <= MAX_WHOLE;
    const body = renderPage(await snapshot(watches, isOpen, now), now, { live: true, token });
    return { code: 200, type: "text/html", body };
  };
  const scrape = async () => ({
    code: 200,
    type: "text/plain; version=0.0.4",
    body: await metrics(project, await read()),
  });
  const health = async () => {
    const attention = (await read()).filter(needsAttention).map(({ name, health }) => ({ name, health }));
    const ok = attention.length === 0;
    return { code: ok ? 200 : 503, type: "application/json", body: `${JSON.stringify({ ok, attention })}\n` };
  };
  return new Map([
    ["/", page],
    ["/metrics", scrape],
    ["/health", health],
  ]);
}
