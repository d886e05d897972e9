import { own } from "@watch/core/internal";
import type { Pings } from "@watch/ping";
import { type Change, changeText, type Probe } from "@watch/probe";
import { trackName } from "@watch/probe/internal";
import type { ChangeNotice } from "../model/bookkeeping.ts";
import { unhealthyKey } from "./health.ts";
import type { PingRequest } from "./pings.ts";
import { thresholdKeys } from "./thresholds.ts";

/** What `notify: true` sends: one notice for each check that changed. */

const ROOM = 400;
/** A set's notice describes this many items, and counts the rest. */
const MAX_ITEMS = 20;

export function noticesOn(
  changes: readonly Change[],
  checks: Readonly<Record<string, Probe>>,
  now: number,
): ChangeNotice[] {
  return changes.map((change) => {
    const { check, item } = change;
    const subject = item === undefined ? check : trackName(check, item);
    const source = own(checks, check)?.source ?? "an earlier runbook";
    return { check, evidence: { subject, value: changeText(change, ROOM), source, at: now } };
  });
}

/** Leaves out each change for which a health or threshold ping opened or closed between `before` and `after`. */
export function changeNotices(notices: readonly ChangeNotice[], before: Pings, after: Pings): PingRequest[] {
  const openKeys = ({ incidents }: Pings) => new Set(incidents.map(({ message }) => message.key));
  const [was, is] = [openKeys(before), openKeys(after)];
  const pinged = (name: string) =>
    [unhealthyKey(name), ...Object.values(thresholdKeys(name))].some((key) => was.has(key) !== is.has(key));
  const untold = notices.filter(({ evidence }) => !pinged(evidence.subject));

  return [...new Set(untold.map(({ check }) => check))].map((check) => {
    const all = untold.filter((one) => one.check === check).map(({ evidence }) => evidence);
    const others = all.length - MAX_ITEMS;
    const rest =
      others > 0 ? [{ subject: "other items that changed", value: others, source: "the journal" }] : [];
    const evidence = [...all.slice(0, MAX_ITEMS), ...rest];
    return { type: "notify", draft: { key: `changed:${check}`, report: `${check} changed.`, evidence } };
  });
}
