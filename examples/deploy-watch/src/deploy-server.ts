import { EventEmitter, once } from "node:events";
import { createServer } from "node:http";

/** A stand-in for a CI service, on loopback. Its reply has a request count, which a watch must ignore. */
export async function deployServer() {
  const ci = { state: "BUILDING", migrating: true, requests: 0, rollbacks: 0 };
  const polls = new EventEmitter();
  const routes: Record<string, () => unknown> = {
    "GET /deploy": () => {
      polls.emit("poll");
      return { state: ci.state, requests: ++ci.requests };
    },
    "GET /migration": () => ({ running: ci.migrating }),
    "POST /rollback": () => {
      ci.state = "READY";
      return { rollbacks: ++ci.rollbacks };
    },
  };
  const server = createServer(({ method, url }, response) => {
    const route = routes[`${method} ${url}`];
    response
      .writeHead(route ? 200 : 404, { "content-type": "application/json" })
      .end(JSON.stringify(route?.() ?? {}));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = server.address();
  if (address === null || typeof address === "string") throw new Error("The server has no port.");
  return {
    ci,
    url: `http://127.0.0.1:${address.port}`,
    async polled(times: number) {
      for (let n = 0; n < times; n++) await once(polls, "poll");
    },
    /** Shows a state to exactly one poll, however slow the machine is, and then goes back. */
    async blip(state: string) {
      const before = ci.state;
      ci.state = state;
      await once(polls, "poll");
      ci.state = before;
    },
    close: () => server.close().closeAllConnections(),
  };
}
