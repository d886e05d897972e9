import { UNCLASSED } from "../ledger/classes.ts";
import type { Place } from "../ledger/ledger.ts";
import { reservedField, splitField } from "./fields.ts";
import { readTerm } from "./patterns.ts";
import { BULLET, type BulletToken, scan, splitRows, type Token } from "./scan.ts";

/** Finds the prohibitions that were typed in the wrong place or shape, so that they bind all the same. */

type Body = Exclude<Token, { type: "heading" }>;

/** Whether `commands` and `unless` are the ledger's own words on lines of this class. */
export const isProhibition = (name: string | null) =>
  name === null || name === UNCLASSED || name === "prohibition";

/** The list that a row starts, if it names what is forbidden. */
export function forbiddingField(row: string, commands: boolean): { name: string; value: string } | undefined {
  const field = splitField(row.replace(/^-(?=\S)/, "").replace(/^`(forbids?:|commands:)`/i, "$1"));
  if (!field) return undefined;
  const { name, value } = field;
  const isCommands = commands && name === "commands" && (value === "" || readTerm(name, value));
  return isCommands || /^forbids( commands)?$/.test(reservedField(name) ?? "") ? field : undefined;
}

/** The rows inside a bullet that look like a field, and were joined to the row above for lack of a bullet. */
export function unbulletedRows({ raw }: BulletToken): string[] {
  return raw.match(/(?<=[\r\n][ \t]{1,40})(?:-|\*\*)?(?:forbids?|commands|unless|while)\**:[^\r\n]*/gi) ?? [];
}

const MAY_FORBID = /forbid|commands/i;
const rowsOf = (token: BulletToken) => [token.head, ...token.nested, ...unbulletedRows(token)];

/** A line that a program wrote outside Standing has a time, and its `commands` are then a field of its own. */
const isDated = (token: BulletToken) =>
  token.nested.some((row) => /^(evidence|re-derive|did)$/.test(splitField(row)?.name ?? ""));

/** Whether a bullet outside Standing forbids something. */
export function isStray(token: BulletToken): boolean {
  if (!MAY_FORBID.test(token.head + token.raw) || isDated(token)) return false;
  return rowsOf(token).some((row) => forbiddingField(row, true));
}

/** Returns a reader to be given each token under one heading. It gives what forbids something as bullets. */
export function strayFinder(place: Place | null): (token: Body) => Body[] {
  const standing = place?.kind === "standing";
  const commands = !standing || isProhibition(place.class);
  let openList: string | undefined;

  const asBullet = (token: Body): Body => {
    if (token.type === "text" && token.quiet) return token;
    const head = token.type === "text" ? token.raw.trim() : token.head;
    if (token.type === "bullet" && openList && !splitField(head) && !/^`[^`\s]+`\s/.test(head))
      return { ...token, head: `${openList}: ${head}` };
    const field = forbiddingField(head, commands);
    const opens = field?.value === "" && (token.type === "text" || token.nested.length === 0);
    openList = opens ? field.name : undefined;
    return field && token.type === "text" ? { type: "bullet", raw: token.raw, head, nested: [] } : token;
  };
  return (token) => (standing || token.type === "text" ? [token] : detach(token)).map(asBullet);
}

/** A `forbids` typed after the last pass record is nested under it, but the record must stay a record. */
function detach(token: BulletToken): Body[] {
  if (!MAY_FORBID.test(token.raw) || !isDated(token)) return [token];
  const rows = splitRows(token.raw);
  const dated = rows.findIndex((row) => /^\s+\S+ evidence:/.test(row));
  // Above the time, a row may be a program's own field, or watched text that a formatter has wrapped.
  const at = rows.findIndex((row, index) => {
    const below = dated >= 0 && index > dated;
    return (
      (below || (index > 0 && /^\s+[-*+] /.test(row))) &&
      forbiddingField(row.replace(BULLET, "").trim(), below)
    );
  });
  if (at < 0) return [token];
  return [rows.slice(0, at), rows.slice(at)]
    .flatMap((part) => scan(part.join("")))
    .map((part) => (part.type === "heading" ? { type: "text", raw: part.raw, quiet: false } : part));
}
