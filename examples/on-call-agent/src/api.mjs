// The watched service, as a process of its own. Release 42 is broken, and no restart mends it.
import { createServer } from "node:http";

const [port, release] = process.argv.slice(2).map(Number);
const [status, health] = release === 42 ? [503, "connection pool exhausted"] : [200, "ok"];

const server = createServer((_, response) =>
  response.writeHead(status, { connection: "close" }).end(`v${release} ${health}`),
);
server.listen(port, "127.0.0.1", () => process.send(server.address().port));
process.on("disconnect", () => process.exit());
