import { ok, type Result } from "neverthrow";
import { fail, type WatchError } from "../error.ts";
import { quote } from "../text.ts";

export interface Door {
  action: string;
  /** Marks an action as one-way. Closing, dismissing, deleting, resuming and killing always are. */
  oneWay?: boolean | undefined;
  /** What will act on the thing afterwards. */
  afterwards?: string | undefined;
  /** What the action takes away. */
  removes?: string | readonly string[] | undefined;
  /** Says that nothing is meant to act on it again. */
  final?: { approvedBy: string } | undefined;
}

const ONE_WAY = /^(clos(e|ing|ure)|dismiss(al|ing)?|delet(e|ing|ion)|resum(e|ing)|kill(ing)?)$/;
const NOTHING = /^(nothing|nobody|no one|none|n a)?$/;

/** "closePR", "close-pr" and "Close the PR" all start with "close". */
export function wordsOf(text: string): string[] {
  const words =
    text
      .replace(/(\p{Ll})(\p{Lu})/gu, "$1 $2")
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  return words.filter((word) => word !== "the");
}

/** Refuses an action that would remove the very thing that could bring its subject back. */
export function checkDoor({
  action,
  oneWay,
  afterwards = "",
  removes = [],
  final,
}: Door): Result<void, WatchError> {
  const removed = [removes].flat();
  const isOneWay = oneWay || removed.length > 0 || wordsOf(action).some((word) => ONE_WAY.test(word));
  if (!isOneWay || final?.approvedBy.trim()) return ok(undefined);

  const successor = wordsOf(afterwards).join(" ");
  const otherwise = "or say that the ending is final and who approved it.";
  if (NOTHING.test(successor)) {
    return fail(
      "one-way-door",
      `${quote(action)} cannot be undone. Name what will act on the thing afterwards, ${otherwise}`,
    );
  }
  const lost = removed.find((thing) => ` ${successor} `.includes(` ${wordsOf(thing).join(" ")} `));
  if (lost === undefined) return ok(undefined);
  return fail(
    "one-way-door",
    `${quote(action)} removes ${quote(lost)}, which is what would act afterwards. Name something else, ${otherwise}`,
  );
}
