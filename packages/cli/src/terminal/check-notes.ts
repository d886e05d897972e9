import { count, oneLine } from "@watch/core/internal";
import type { Status } from "@watch/runtime";

type Check = Status["checks"][number];

/** A set can have thousands of items, so past this many the healthy ones are only counted. */
const MAX_NAMED = 5;

/** What `status` says of a watch's checks: which are healthy, waiting, failing or behind. */
export function checkNotes(checks: readonly Check[]): string[] {
  const healthy = checks.filter(({ healthy, error }) => healthy && !error).map(({ check }) => check);
  return [
    healthy.length > 0 &&
      `healthy: ${healthy.length > MAX_NAMED ? count(healthy.length, "check") : healthy.join(", ")}`,
    ...checks.flatMap((check) => [
      stateNote(check),
      check.error && `failing: ${check.check}: ${check.error}`,
      check.behindBytes && `behind: ${behindInWords(check.check, check.behindBytes)}`,
    ]),
  ].flatMap((note) => note || []);
}

function stateNote({ check, state, healthy, untold, since, until, why }: Check): string | undefined {
  const is = `${check} is ${oneLine(state ?? "not measurable", 120) || "(empty)"}`;
  const stands = since ? `${is} since ${since}` : is;
  const health = healthy === false ? "unhealthy" : undefined;
  if (why)
    return `${health ?? untold ?? "unconfirmed"}: ${stands}, waiting${until ? ` until ${until}` : ""}: ${why}`;
  if (untold) return `${health ? `${health}, ` : ""}${untold}${until ? ` until ${until}` : ""}: ${is}`;
  return health && `${health}: ${stands}`;
}

export function behindInWords(check: string, bytes: number): string {
  const [size, unit] = bytes < 2 ** 20 ? [2 ** 10, "KiB"] : [2 ** 20, "MiB"];
  return `${check} has ${Math.ceil((10 * bytes) / size) / 10} ${unit} left to read`;
}
