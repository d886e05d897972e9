import { failedReading, type Measured, orThrow, toReading, WatchError } from "@watch/core";
import { functionSchema, messageOf, quote, validate } from "@watch/core/internal";
import * as z from "zod/mini";
import { fromFunction } from "./function.ts";
import type { PollContext, Probe } from "./probe.ts";
import { healthOf, judged, shapeFields } from "./shape.ts";

const MAX_ITEMS = 5000;
const MAX_KEY_LENGTH = 200;

export interface EachOptions<Item, Value> {
  /** What stays the same for an item while its state changes, such as a pull request's number. */
  key(item: Item): string | number;
  /** Picks an item's state. Default: the whole item. */
  select?(item: Item): Value | Promise<Value>;
  /** Says whether an item's state is good. If it throws, or gives anything but yes or no, the poll has failed. */
  healthy?: ((value: NoInfer<Value>) => boolean | Promise<boolean>) | undefined;
  /** Whether each turn of an item's health is pinged. Default: only where nothing handles the wake. */
  ping?: boolean | undefined;
}

/**
 * One poll over items that come and go. Each item has its own register, so one that flaps hides no
 * other. Arriving and leaving are changes; a listing that fails is not everything leaving.
 *
 * @example each(listPullRequests, { key: (pr) => pr.number, select: (pr) => pr.checks })
 */
export function each<Item, Value = Item>(
  list: Probe<readonly Item[]> | ((context: PollContext) => readonly Item[] | Promise<readonly Item[]>),
  options: EachOptions<Item, Value>,
): Probe<Record<string, NoInfer<Value>>> {
  const { select, healthy, ping } = shapeFields();
  const schema = z.strictObject({ key: functionSchema(), select, healthy, ping });
  const checked = orThrow(validate(schema, options, "bad-probe", "each"));
  const { source, timeout, health } = typeof list === "function" ? fromFunction(list) : list;
  if (health)
    throw new WatchError("bad-probe", "A set is judged item by item. Move `healthy` and `ping` into `each`.");

  return {
    kind: "set",
    source,
    timeout,
    ...healthOf(checked),
    async read(context) {
      const taken = { source, at: context.now };
      // A function's items are not fingerprinted whole, so they may hold what JSON cannot.
      const listing =
        typeof list === "function"
          ? { measured: true as const, value: await list(context) }
          : await list.read(context);
      if (!listing.measured) return listing;
      try {
        // A listing that reports an error may be empty or partial, which must not read as items leaving.
        const stderr = "stderr" in listing ? ` stderr: ${listing.stderr}` : "";
        if ("hiddenFailure" in listing) throw new Error(`A stage of the listing's pipeline failed.${stderr}`);
        if ("exit" in listing && listing.exit)
          throw new Error(`The listing exited with ${listing.exit}.${stderr}`);
        if ("status" in listing && (listing.status ?? 0) >= 400)
          throw new Error(`The listing answered ${listing.status}.`);
        const set = await readItems(listing.value, options);
        const value = Object.fromEntries([...set].map(([key, { value }]) => [key, value]));
        const whole = await toReading(value, { ...taken, raw: listing.value });
        if (!whole.measured) return whole;
        const listed = { ...whole, set, ...("warnings" in listing && { warnings: listing.warnings }) };
        if (!options.healthy) return listed;
        return { ...listed, healthy: [...set.values()].every((item) => item.healthy) };
      } catch (thrown) {
        return failedReading(messageOf(thrown), taken);
      }
    },
  };
}

async function readItems<Item, Value>(
  items: readonly Item[],
  options: EachOptions<Item, Value>,
): Promise<Map<string, Measured<Value>>> {
  if (!Array.isArray(items))
    throw new Error("The listing is not an array. Use select to pick the array out of it.");
  if (items.length > MAX_ITEMS)
    throw new Error(`The listing is over the limit of ${MAX_ITEMS} items. Filter it.`);
  const set = new Map<string, Measured<Value>>();
  for (const item of items) {
    const given = options.key(item);
    const key = String(given);
    if ((typeof given !== "string" && typeof given !== "number") || key.length > MAX_KEY_LENGTH) {
      throw new Error(
        `An item's key is ${quote(key)}. Give each a number, or a text of up to ${MAX_KEY_LENGTH} characters.`,
      );
    }
    if (set.has(key)) throw new Error(`Two items have the key ${quote(key)}. Choose a key that is unique.`);
    const state = await toReading<Value>(options.select ? await options.select(item) : item);
    const reading = options.healthy ? await judged(state, options.healthy) : state;
    if (!reading.measured) throw new Error(`The item ${quote(key)}: ${reading.error}`);
    set.set(key, reading);
  }
  return set;
}
