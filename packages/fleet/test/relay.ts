import { once } from "node:events";
import { connect, createServer } from "node:net";
import { onTestFinished } from "vitest";

/** Passes each connection to the server that `target` names at the time, with its first packet edited or held up. */
export async function relay(target, edit = (packet) => packet) {
  const server = createServer((client) => {
    client.on("error", () => undefined);
    client.once("data", async (packet) => {
      client.pause();
      const edited = await edit(packet);
      const upstream = connect(new URL(target()).port, "127.0.0.1").on("error", () => client.destroy());
      upstream.write(edited);
      client.pipe(upstream).pipe(client);
    });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return Object.assign(new URL(target()), { port: server.address().port }).href;
}
