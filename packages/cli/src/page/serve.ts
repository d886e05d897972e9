import { once } from "node:events";
import { createServer, type IncomingMessage } from "node:http";
import { WatchError } from "@watch/core";
import { hideSecrets, messageOf } from "@watch/core/internal";
import { needsAttention } from "@watch/runtime";
import type { Project } from "../operations/project.ts";
import { status } from "../operations/status.ts";
import { renderPage, securityPolicy } from "./document.ts";
import { metrics } from "./metrics.ts";
import { withDetails } from "./snapshot.ts";

interface Reply {
  code: number;
  type: string;
  body: string;
}

const ADDRESS = "127.0.0.1";
/** Any other name may be a site that has pointed itself at loopback. The port is free, for a tunnel's sake. */
const OWN_HOST = /^(127\.0\.0\.1|localhost)(:\d+)?$/i;

const plain = (code: number, words: string): Reply => ({ code, type: "text/plain", body: `${words}\n` });

/** Serves the page, its metrics and its health until `signal` aborts. It only reads. */
export async function servePage(
  project: Project,
  { name, port = 0, signal }: { name: string | undefined; port: number | undefined; signal: AbortSignal },
): Promise<{ url: string; closed: Promise<void> }> {
  const routes = routesOf(project, name);
  const headers = {
    Allow: "GET, HEAD",
    "Cache-Control": "no-store",
    "Content-Security-Policy": `${securityPolicy(true)}; frame-ancestors 'none'`,
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
  };
  const answer = async ({ headers, method, url = "" }: IncomingMessage): Promise<Reply> => {
    if (!OWN_HOST.test(headers.host ?? "")) return plain(403, `Open this page at ${ADDRESS} or localhost.`);
    if (method !== "GET" && method !== "HEAD") return plain(405, "This page only reads. Use GET or HEAD.");
    return routes.get(url.replace(/\?.*/, ""))?.() ?? plain(404, "Use /, /metrics or /health.");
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

function routesOf(project: Project, name: string | undefined): Map<string, () => Promise<Reply>> {
  const read = async () => (await status(project, name)).watches;
  const page = async () => {
    const now = Date.now();
    const body = renderPage(await withDetails(project, await read(), now), now, true);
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
