import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** A loopback server with a status page in Latin-1 at `/status`, and a sink's webhook at `/hook`. */
export async function openSite() {
  const site = { url: "", state: "BUILDING", polls: 0, hooks: [] };
  const server = createServer(async (request, response) => {
    if (request.url === "/hook") site.hooks.push(await json(request));
    else site.polls += 1;
    response.setHeader("content-type", "text/plain; charset=iso-8859-1").end(site.state, "latin1");
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  site.url = `http://127.0.0.1:${server.address().port}`;
  return site;
}
