import type { Json } from "@watch/core";
import { MAX_DEPTH, own } from "@watch/core/internal";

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
  const steps: Step[] = [];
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
          path: steps.map(stepText).join("").replace(/^\./, "") || "(all)",
          ...(was !== undefined && { from: was }),
          ...(is !== undefined && { to: is }),
        });
    }
    const [old, fresh] = [fieldsOf(from), fieldsOf(to)];
    for (const key in fresh) visit(key, own(old, key), fresh[key]);
    for (const key in old) if (!Object.hasOwn(fresh, key)) visit(key, old[key], undefined);
    if (Array.isArray(from) || Array.isArray(to)) walkItems(from, to);
  }

  function walkItems(from: Json | undefined, to: Json | undefined): void {
    const [was, is] = [Array.isArray(from) ? from : [], Array.isArray(to) ? to : []];
    const labelled = byLabel(was, is);
    if (!labelled) {
      for (let index = 0; index < Math.max(was.length, is.length); index++)
        visit([index], was[index], is[index]);
      return;
    }
    const [old, fresh] = labelled;
    for (const [label, item] of fresh) visit([label], old.get(label), item);
    for (const [label, item] of old) if (!fresh.has(label)) visit([label], item, undefined);
  }

  function visit(step: Step, from: Json | undefined, to: Json | undefined): void {
    if (from === to) return;
    steps.push(step);
    walk(from, to);
    steps.pop();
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
  if (Array.isArray(value)) return value.length === 0 ? value : undefined;
  for (const _ in value) return undefined;
  return value;
}

const NO_FIELDS = {};

const fieldsOf = (value: Json | undefined): Record<string, Json> =>
  isContainer(value) && !Array.isArray(value) ? value : NO_FIELDS;

type Items = Map<string, Json>;

/** The items of two lists, by the first field that names every one and no two of a list alike. */
function byLabel(from: readonly Json[], to: readonly Json[]): [Items, Items] | undefined {
  for (const name of NAMES) {
    const old = named(from, name);
    const fresh = old && named(to, name);
    if (old && fresh) return [old, fresh];
  }
  return undefined;
}

function named(list: readonly Json[], name: string): Items | undefined {
  const items: Items = new Map();
  for (const item of list) {
    const label = fieldsOf(item)[name];
    if (typeof label !== "string" && typeof label !== "number") return undefined;
    if (items.size === items.set(String(label), item).size) return undefined;
  }
  return items;
}

/** A field's key, or an item's label. */
type Step = string | [string | number];

/** What is not a plain word is quoted, so that no two paths read alike. */
function stepText(step: Step): string {
  if (typeof step === "string")
    return /^[\p{L}\p{N}_$@-]+$/u.test(step) ? `.${step}` : `.${JSON.stringify(step)}`;
  const label = String(step[0]);
  return `[${/^[^[\]"]+$/.test(label) ? label : JSON.stringify(label)}]`;
}
