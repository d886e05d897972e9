import { once } from "node:events";
import { createServer } from "node:http";

/** A stand-in for a CI service, on loopback. Its reply has a request count, which a watch must ignore. */
export async function deployServer() {
  const deploy = { state: "BUILDING", requests: 0 };
  const server = createServer((_, response) => {
    deploy.requests++;
    response.setHeader("content-type", "application/json").end(JSON.stringify(deploy));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = server.address();
  if (address === null || typeof address === "string") throw new Error("The server has no port.");
  return {
    deploy,
    url: `http://127.0.0.1:${address.port}`,
    close: () => server.close().closeAllConnections(),
  };
}
