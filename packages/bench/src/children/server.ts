import { createServer } from "node:http";

const PLANTED = 3;

const polls = new Map<string, number>();
const planted = new Set<string>();

const server = createServer((request, response) => {
  const [, site = "", page = ""] = (request.url ?? "").split("/");
  if (page === "polls") return void response.end(String(polls.get(site) ?? 0));
  if (page === "plant") {
    planted.add(site);
    return void response.end(String(PLANTED));
  }
  polls.set(site, (polls.get(site) ?? 0) + 1);
  // The status changes with the body, since some peers read only that.
  const down = planted.has(site) && Number(page) < PLANTED;
  response.statusCode = down ? 503 : 200;
  response.setHeader("content-type", "text/plain");
  response.end(`service ${page} is ${down ? "down" : "up"}\n`);
});

server.keepAliveTimeout = 60_000;
server.listen({ host: "127.0.0.1", port: 0, backlog: 4_096 }, () => {
  const address = server.address();
  if (typeof address === "object") console.log(`port ${address?.port}`);
});
process.stdin.resume().on("end", () => process.exit());
