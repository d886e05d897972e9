import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";

/** A web service on loopback. It answers 500 while the file `release` in `dir` says "bad". */
export async function startShop(dir: string) {
  const release = join(dir, "release");
  writeFileSync(release, "good");
  const counts = { requests: 0, blips: 0 };
  let blipsLeft = 0;
  const server = createServer((_, response) => {
    // A blip is counted in requests, so it lasts for one poll however slow the machine is.
    const isBlip = ++counts.requests % 3 === 0 && blipsLeft > 0;
    if (isBlip) {
      blipsLeft--;
      counts.blips++;
    }
    const isDown = isBlip || readFileSync(release, "utf8") === "bad";
    response.writeHead(isDown ? 500 : 200).end(isDown ? "down" : "up");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = server.address();
  if (address === null || typeof address === "string") throw new Error("The shop has no port.");
  return {
    url: `http://127.0.0.1:${address.port}`,
    counts,
    flap(times: number) {
      blipsLeft = times;
    },
    shipBadRelease: () => writeFileSync(release, "bad"),
    close: () => server.close().closeAllConnections(),
  };
}
