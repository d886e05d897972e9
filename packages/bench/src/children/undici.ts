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

/** The watches poll in batches this far apart, which is cheaper than one by one, so the floor does too. */
const SLOT = 100;
const slots = everyMs / SLOT;
let slot = 0;

setInterval(() => {
  for (let page = slot; page < count; page += slots) void poll(page);
  slot = (slot + 1) % slots;
}, SLOT);
process.stdin.resume().on("end", () => process.exit());
