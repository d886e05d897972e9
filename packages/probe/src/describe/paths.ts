import type { Json } from "@watch/core";
import { MAX_DEPTH } from "@watch/core/internal";

/** One value in a structure that differs. A side is absent where the value is. */
export interface PathChange {
  /** Such as `components[Actions].status`. */
  path: string;
  from?: Json;
  to?: Json;
}

const MAX_PATHS = 100;
/** The fields that can name an array's items, the most readable first. */
const NAMES = ["name", "key", "id", "type"];

type Container = Json[] | { [key: string]: Json };

const isContainer = (value: Json | undefined): value is Container =>
  typeof value === "object" && value !== null;

/** The leaves that differ between two texts, if both are JSON structures. An empty array or object is a leaf. */
export function pathsBetween(
  before: string,
  after: string,
): { paths: PathChange[]; more: number } | undefined {
  if (!/^\s*[[{]/.test(before) || !/^\s*[[{]/.test(after)) return undefined;
  const paths: PathChange[] = [];
  const steps: string[] = [];
  let more = 0;

  function walk(from: Json | undefined, to: Json | undefined): void {
    if (from === to) return;
    if (steps.length > MAX_DEPTH) throw new RangeError("It is nested too deeply.");
    const [was, is] = [leafOf(from), leafOf(to)];
    const sameEmpty = isContainer(was) && isContainer(is) && Array.isArray(was) === Array.isArray(is);
    if (was !== is && !sameEmpty) {
      if (paths.length >= MAX_PATHS) more++;
      else
        paths.push({
          path: steps.join("").replace(/^\./, "") || "(all)",
          ...(was !== undefined && { from: was }),
          ...(is !== undefined && { to: is }),
        });
    }
    if (!isContainer(from) && !isContainer(to)) return;
    const name = nameOfItems([from, to].filter(Array.isArray));
    const [old, fresh] = [childrenOf(from, name), childrenOf(to, name)];
    const visit = (step: string) => {
      steps.push(step);
      walk(old.get(step), fresh.get(step));
      steps.pop();
    };
    for (const [step, value] of fresh) if (value !== old.get(step)) visit(step);
    for (const step of old.keys()) if (!fresh.has(step)) visit(step);
  }

  try {
    walk(JSON.parse(before), JSON.parse(after));
  } catch {
    // Text that only starts like JSON, or is nested past the limit, is described by its lines.
    return undefined;
  }
  return paths.length > 0 ? { paths, more } : undefined;
}

function leafOf(value: Json | undefined): Json | undefined {
  if (!isContainer(value)) return value;
  for (const _ in value) return undefined;
  return value;
}

/** The field whose value names every item of each list, and no two of one list alike. */
function nameOfItems(lists: readonly Json[][]): string | undefined {
  if (lists.length === 0) return undefined;
  return NAMES.find((name) =>
    lists.every((items) => {
      const seen = new Set<string>();
      return items.every((item) => {
        const label = labelOf(item, name);
        return label !== undefined && seen.size < seen.add(label).size;
      });
    }),
  );
}

function labelOf(item: Json, name: string): string | undefined {
  const label = isContainer(item) && !Array.isArray(item) ? item[name] : undefined;
  if (typeof label === "number") return String(label);
  if (typeof label !== "string") return undefined;
  return /^[^[\]"]+$/.test(label) ? label : JSON.stringify(label);
}

/** Each child by its step in a path. A key that is not a plain word is quoted, so no two paths read alike. */
function childrenOf(value: Json | undefined, name: string | undefined): Map<string, Json> {
  const children = new Map<string, Json>();
  if (Array.isArray(value)) {
    for (const [index, item] of value.entries())
      children.set(`[${name === undefined ? index : labelOf(item, name)}]`, item);
  } else if (isContainer(value)) {
    for (const [key, item] of Object.entries(value))
      children.set(/^[\p{L}\p{N}_$@-]+$/u.test(key) ? `.${key}` : `.${JSON.stringify(key)}`, item);
  }
  return children;
}
