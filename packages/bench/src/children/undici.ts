import { request } from "undici";
import * as z from "zod/mini";
import { settings } from "../in-child.ts";

const { url, count, everyMs } = settings({ url: z.string(), count: z.int(), everyMs: z.int() });
const bodies = new Map<number, string>();

async function poll(page: number): Promise<void> {
  const body = await (await request(`${url}/${page}`)).body.text();
  if ((bodies.get(page) ?? body) !== body) console.log(`changed ${page}`);
  bodies.set(page, body);
}

for (let page = 0; page < count; page++) {
  setTimeout(
    () => {
      void poll(page);
      setInterval(poll, everyMs, page);
    },
    (page * everyMs) / count,
  );
}
process.stdin.resume().on("end", () => process.exit());
