import { classFields, type Fields, type LineClass, OTHER, UNCLASSED } from "../ledger/classes.ts";
import type { Fault, Place } from "../ledger/ledger.ts";
import { isKey, type Line, OPERATOR, type StandingLine, tag } from "../ledger/line.ts";
import { quote } from "../text.ts";
import { formatTime, parseTime } from "../time.ts";
import { readList, readValue, reservedField, splitField } from "./fields.ts";
import { unescapeCode, unescapeText } from "./inline.ts";
import { isOnlyTerm, readTerm, type Terms, termOf } from "./patterns.ts";
import type { BulletToken } from "./scan.ts";
import { forbiddingField, isProhibition, unbulletedRows } from "./strays.ts";

const FIELDS_OF_KIND: Record<Line["kind"], readonly string[]> = {
  standing: ["while", "forbids", "forbids commands", "forbids unless", "source", "cites"],
  situational: ["evidence", "re-derive"],
  record: ["evidence"],
};

interface Parts {
  reserved: Map<string, string>;
  terms: Terms;
  fields: Fields;
  notes: string[];
  faults: Fault[];
}

/** Reads one bullet. It always gives a line: what is wrong with it comes back as faults. */
export function readLine(
  token: BulletToken,
  place: Place & { kind: Line["kind"] },
  lineClass: LineClass | undefined,
): { line: Line; faults: Fault[] } {
  const { kind, kindName } = place;
  const prohibition = kind === "standing" && isProhibition(place.class);
  const typed = kind === "standing" ? standingRows(token, prohibition) : { rows: token.nested, faults: [] };
  const { reserved, terms, fields, notes, faults } = readNested(typed.rows, kind, prohibition);
  faults.push(...typed.faults);
  const common = {
    ...readHead(token.head),
    class: place.class ?? (kind === "standing" ? UNCLASSED : OTHER),
    fields,
    ...(kindName !== undefined && { kindName }),
    ...(notes.length > 0 && { notes }),
  };
  const checked = lineClass && classFields(lineClass, fields);
  if (checked?.isErr()) faults.push({ code: "bad-field", message: checked.error.message });

  if (kind === "standing") {
    if (place.class === null) {
      const message =
        "This line is under no known class, so it binds like a prohibition. Move it under a class's heading, such as Prohibitions in Standing.";
      faults.push({ code: "unclassed", message });
    }
    const doubtful = faults.some(({ code }) => code === "unclassed" || code === "bad-field");
    const implied = checked?.isOk() ? (lineClass?.forbids?.({ ...common, fields: checked.value }) ?? []) : [];
    const binding = { exempt: doubtful || place.exempt, inWakePrompt: doubtful || place.inWakePrompt };
    return { line: { kind, ...common, ...binding, ...readStanding(reserved, implied), ...terms }, faults };
  }

  const evidence = readEvidence(reserved.get("evidence"), faults);
  if (kind === "record") return { line: { kind, ...common, evidence }, faults };
  const written = reserved.get("re-derive");
  const rederive = written === undefined ? (lineClass?.rederive ?? null) : unescapeCode(written);
  if (rederive === null) {
    faults.push({
      code: "no-rederive",
      message: "No later pass can check this line. Add `- re-derive: COMMAND` under it.",
    });
  }
  return { line: { kind, ...common, evidence, rederive }, faults };
}

/** A bullet typed with no key gets one from its words, which is the same on every read. */
function readHead(head: string): { key: string; text: string } {
  const [, key = "", rest = ""] = /^`([^`]+)`:?\s+(\S.*)$/s.exec(head) ?? [];
  if (isKey(key)) return { key, text: unescapeText(rest) };
  const text = unescapeText(head);
  const words = text.toLowerCase().match(/[a-z0-9]{1,20}/g) ?? [];
  return { key: [...words.slice(0, 4), tag(text.replace(/[*_]/g, ""))].join("-"), text };
}

/** A standing line's nested rows, with what it forbids put right where that was typed in another shape. */
function standingRows(token: BulletToken, prohibition: boolean): { rows: string[]; faults: Fault[] } {
  const faults: Fault[] = [];
  const loose = forbiddingField(token.head, prohibition);
  if (loose) {
    const message = `${quote(token.head)} belongs to no line, so it binds by itself. Put \`- ${loose.name}: …\`, indented, right under its line.`;
    faults.push({ code: "not-understood", message });
  }
  let rows = loose ? [`${loose.name}: ${loose.value}`, ...token.nested] : token.nested;

  for (const row of unbulletedRows(token).map((found) => found.trim())) {
    // It was joined to the row above, where it would spoil the last item of a list.
    rows = rows.map((above) => (forbiddingField(above, prohibition) ? above.replace(` ${row}`, "") : above));
    const field = forbiddingField(row, prohibition);
    if (!field) continue;
    // A list under it is read as more rows of the line, which an empty field takes only if it comes first.
    const repaired = `${field.name}: ${field.value}`;
    rows = field.value === "" ? [repaired, ...rows] : [...rows, repaired];
    const message = `${quote(row)} has no bullet. It binds, but write it as \`- ${field.name}: …\` so that a formatter keeps it.`;
    faults.push({ code: "not-understood", message });
  }
  return { rows: withListsSpelt(rows, prohibition), faults };
}

/** `forbids:` with a list under it is the same as one `forbids:` for each item. */
function withListsSpelt(rows: readonly string[], prohibition: boolean): string[] {
  const isItem = (row: string | undefined) => row !== undefined && !splitField(row);
  let list: string | undefined;
  return rows.flatMap((row, at) => {
    if (list && isItem(row)) return [`${list}: ${row}`];
    const field = forbiddingField(row, prohibition);
    const opens = field?.value === "" && isItem(rows[at + 1]);
    list = opens ? field.name.replace(/^commands$/, "forbids commands") : undefined;
    return opens ? [] : [row];
  });
}

function readNested(bullets: readonly string[], kind: Line["kind"], prohibition: boolean): Parts {
  const parts: Parts = { reserved: new Map(), terms: {}, fields: {}, notes: [], faults: [] };
  const keep = (bullet: string, code: string, message: string) => {
    parts.notes.push(unescapeText(bullet));
    parts.faults.push({ code, message: `${quote(bullet)} ${message}` });
  };
  const take = ({ commands, unless }: Terms) => {
    if (commands) parts.terms.commands = [...new Set([...(parts.terms.commands ?? []), ...commands])];
    if (unless) parts.terms.unless = unless;
  };

  for (const bullet of bullets) {
    const field = splitField(bullet);
    const name = field && reservedField(field.name);
    const term = field && prohibition ? readTerm(field.name, field.value) : undefined;
    if (field && term) {
      take(term);
      if (!isOnlyTerm(field.value)) parts.fields[field.name] ??= readValue(field.value);
    } else if (!field) {
      keep(
        bullet,
        "not-understood",
        "is not a field, so it is only a note. Write a field as `- name: value`.",
      );
    } else if (!name) {
      if (Object.hasOwn(parts.fields, field.name)) keep(bullet, "bad-field", "repeats a field. Keep one.");
      else parts.fields[field.name] = readValue(field.value);
    } else if (!FIELDS_OF_KIND[kind].includes(name)) {
      keep(bullet, "not-understood", `means nothing on a ${kind} line. Remove it, or move the line.`);
    } else if (field.value === "") {
      keep(bullet, "bad-field", "has no value. Give it one, or remove it.");
    } else if (name === "forbids commands" || name === "forbids unless") {
      const spelt = termOf(name.slice("forbids ".length), field.value);
      if (spelt) take(spelt);
      else keep(bullet, "bad-field", "has no effect. Give patterns for commands, and `approved` for unless.");
    } else if (!parts.reserved.has(name)) {
      parts.reserved.set(name, field.value);
    } else if (name === "forbids") {
      parts.reserved.set(name, `${parts.reserved.get(name)}, ${field.value}`);
    } else {
      keep(bullet, "bad-field", "repeats a field. Keep one.");
      // With two conditions it is not known which was meant, so the line binds always.
      if (name === "while") parts.reserved.set(name, "");
    }
  }
  return parts;
}

function readStanding(
  reserved: ReadonlyMap<string, string>,
  implied: readonly string[],
): Pick<StandingLine, "while" | "forbids" | "source" | "cites"> {
  const condition = reserved.get("while");
  const source = unescapeCode(reserved.get("source") ?? OPERATOR);
  const [, path, hash] = /^(.+?)(?: \(xxh64 ([0-9a-f]{16})\))?$/s.exec(reserved.get("cites") ?? "") ?? [];
  return {
    forbids: [...new Set([...readList(reserved.get("forbids") ?? ""), ...implied])],
    ...(condition && { while: unescapeCode(condition) }),
    ...(source !== OPERATOR && { source }),
    ...(path && { cites: { path: unescapeCode(path), ...(hash && { hash }) } }),
  };
}

function readEvidence(written: string | undefined, faults: Fault[]): string | null {
  if (written === undefined) {
    faults.push({ code: "no-evidence", message: "This line has no time. Add `- evidence: TIME` under it." });
    return null;
  }
  const time = parseTime(unescapeCode(written));
  if (time.isErr()) faults.push({ code: time.error.code, message: time.error.message });
  return time.map(formatTime).unwrapOr(null);
}
