import * as z from "zod/mini";
import type { Bookkeeping } from "./bookkeeping.ts";

/**
 * A large state stands in several places of the bookkeeping, and would be written again by every commit. So a long
 * text is stored once, in a numbered slot, and the bookkeeping lists the places where it belongs.
 */

const LONG = 32 * 1024;
/** The parts that hold watched text or the runbook's own data. Nothing that a guard reads is among them. */
const PARTS = ["gate", "queued", "wake", "memo"] as const;

const pathSchema = z.array(z.string());
type Path = z.infer<typeof pathSchema>;

export const placesSchema = z.array(
  z.object({
    slot: z.int().check(z.minimum(0)),
    /** The slot's first line. It tells this text from an earlier or a later one in the same slot. */
    tag: z.string(),
    length: z.int(),
    paths: z.array(pathSchema),
  }),
);

/** Gives the bookkeeping with each long text left empty, and the places of each. */
export function takeLongTexts(book: Bookkeeping): { rest: object; texts: Map<string, Path[]> } {
  const texts = new Map<string, Path[]>();
  const path: Path = [];
  const take = (key: string, value: unknown): unknown => {
    if (typeof value === "string" && value.length >= LONG) {
      const paths = texts.get(value) ?? [];
      paths.push([...path, key]);
      texts.set(value, paths);
      return "";
    }
    if (typeof value !== "object" || value === null) return value;
    let kept = value;
    path.push(key);
    for (const [name, child] of Object.entries(value)) {
      const taken = take(name, child);
      if (Object.is(taken, child)) continue;
      if (kept === value) kept = Array.isArray(value) ? [...value] : { ...value };
      Reflect.set(kept, name, taken);
    }
    path.pop();
    return kept;
  };
  const parts = Object.fromEntries(PARTS.map((part) => [part, take(part, book[part])]));
  return { rest: { ...book, ...parts }, texts };
}

/** Puts a text back into JSON that was just parsed. Says whether its place was there, and empty. */
export function putBack(json: unknown, [key, ...deeper]: Path, text: string): boolean {
  if (typeof json !== "object" || json === null || key === undefined || !Object.hasOwn(json, key))
    return false;
  const child: unknown = Reflect.get(json, key);
  return deeper.length > 0 ? putBack(child, deeper, text) : child === "" && Reflect.set(json, key, text);
}
