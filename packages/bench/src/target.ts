import { request } from "undici";
import type { Contender } from "./contender.ts";
import type { Lab } from "./lab.ts";

/** One contender's pages on the loopback server: `URL/0`, `URL/1` and so on. */
export interface Site extends Pick<Contender, "polls" | "plant"> {
  url: string;
}

export interface Load {
  count: number;
  everyMs: number;
}

export async function getJson(url: string): Promise<unknown> {
  return (await request(url, { reset: true })).body.json();
}

/** Starts the server, and gives a way to open a site on it. */
export async function startTarget(lab: Lab): Promise<(name: string) => Site> {
  const server = lab.child("server");
  await server.until("the server listened", () => server.said("port").length > 0);
  const origin = `http://127.0.0.1:${server.said("port")[0]}`;
  return (name) => ({
    url: `${origin}/${name}`,
    polls: async () => Number(await getJson(`${origin}/${name}/polls`)),
    plant: async () => Number(await getJson(`${origin}/${name}/plant`)),
  });
}

/** Our watches, or the bare loop, on a site. */
export function poller(
  lab: Lab,
  child: "watches" | "undici",
  site: Site,
  load: Load,
  dir?: string,
): Contender {
  const program = lab.child(child, { url: site.url, ...load }, dir);
  return { ...site, name: child, programs: [program], seen: () => program.said("changed").length };
}
