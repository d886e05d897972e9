import { type ChildProcess, fork } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";

/** Runs the API as a child process, and restarts it or rolls it back when asked to, on loopback. */
export async function supervise(release: number) {
  let child: ChildProcess | undefined;
  let port = 0;

  async function deploy(next: number) {
    if (child?.kill()) await once(child, "exit");
    release = next;
    child = fork(new URL("api.mjs", import.meta.url), [`${port}`, `${release}`]);
    [port] = await once(child, "message");
    return `v${release} is running as process ${child.pid}.`;
  }

  const server = createServer(async ({ method, url }, response) => {
    if (method === "POST" && url === "/restart") response.end(await deploy(release));
    else if (method === "POST" && url === "/rollback") response.end(await deploy(release - 1));
    else response.writeHead(404).end();
  });
  await Promise.all([deploy(release), once(server.listen(0, "127.0.0.1"), "listening")]);
  const address = server.address();
  if (address === null || typeof address === "string") throw new Error("The server has no port.");
  return {
    apiUrl: `http://127.0.0.1:${port}`,
    url: `http://127.0.0.1:${address.port}`,
    deploy,
    close() {
      child?.kill();
      server.close().closeAllConnections();
    },
  };
}
