import { orThrow } from "../error.ts";
import { BUILT_IN_CLASSES, isBuiltIn, type LineClass, PASS_CLASS } from "../ledger/classes.ts";
import { LEDGER_FORMAT, type Ledger, type Place, renderSection } from "../ledger/ledger.ts";
import { declaration, writeClassHeading, writeKindHeading } from "./headings.ts";
import { escapeText } from "./inline.ts";
import { parseLedger, parseUnlimited } from "./parse.ts";
import { splitRows } from "./scan.ts";

export const READ_PROTOCOL =
  "Read Standing in full first, starting with Prohibitions and Traps. If you cannot, do not act.\n" +
  "A Situational line is a hint: re-derive it before acting. Pass records come last, and can be skipped.";

type Classes = { classes: readonly LineClass[] };
const KIND_ORDER: readonly Place["kind"][] = ["protocol", "standing", "situational", "record"];

/** A ledger with its read protocol, a heading for each class, and no lines. */
export function createLedger(name: string, rules: Classes = { classes: BUILT_IN_CLASSES }): Ledger {
  const ordered = rules.classes.toSorted(
    (a, b) => KIND_ORDER.indexOf(a.kind) - KIND_ORDER.indexOf(b.kind) || Number(b.exempt) - Number(a.exempt),
  );
  const kinds = [...new Set(ordered.map(writeKindHeading))].flatMap((kind) => [
    kind,
    ...ordered.filter((lineClass) => writeKindHeading(lineClass) === kind).map(writeClassHeading),
  ]);
  const parts = [
    `# Ledger: ${escapeText(name)}\n<!-- watch-ledger format: ${LEDGER_FORMAT} -->\n`,
    `## Read protocol\n${READ_PROTOCOL}\n`,
    ...kinds,
    writeKindHeading(PASS_CLASS),
  ];
  return orThrow(parseLedger(parts.join("\n"), rules));
}

/** The section that new lines of a class go to, or -1. */
export function sectionOf(ledger: Ledger, { name, kind, kindName }: LineClass): number {
  return ledger.sections.findIndex(
    ({ place }) =>
      place?.class === name && place.kind === kind && (name !== "other" || place.kindName === kindName),
  );
}

/** Gives a class its heading where the file has none, at the end of its kind. */
export function withSection(ledger: Ledger, lineClass: LineClass, rules: Classes): Ledger {
  if (sectionOf(ledger, lineClass) >= 0) return ledger;
  const { sections, newline } = ledger;
  const rank = KIND_ORDER.indexOf(lineClass.kind);
  const lastOfKind = sections.findLastIndex(
    ({ place }) => place?.kind === lineClass.kind && place.kindName === lineClass.kindName,
  );
  const nextKind = sections.findIndex(({ place }) => place && KIND_ORDER.indexOf(place.kind) > rank);
  const at = lastOfKind >= 0 ? lastOfKind + 1 : nextKind >= 0 ? nextKind : sections.length;
  const kindHeading = writeKindHeading(lineClass);
  const classHeading = lineClass.kind === "record" ? [] : [writeClassHeading(lineClass)];

  const insert = (index: number, headings: readonly string[]) => {
    const before = sections.slice(0, index).map(renderSection).join("");
    const after = sections.slice(index).map(renderSection).join("");
    const gap =
      before === "" || before.endsWith(newline + newline) ? "" : /[\r\n]$/.test(before) ? "\n" : "\n\n";
    const added = `${gap}${headings.join("\n")}${after === "" ? "" : "\n"}`.replaceAll("\n", newline);
    return orThrow(parseUnlimited(before + added + after, rules));
  };
  // If someone has rearranged the headings, inserting one can change what those below it mean. Appending it
  // cannot.
  const tidy = insert(at, lastOfKind < 0 ? [kindHeading, ...classHeading] : classHeading);
  const sound = sectionOf(tidy, lineClass) >= 0 && filing(tidy) === filing(ledger);
  return sound ? tidy : insert(sections.length, [kindHeading, ...classHeading]);
}

function filing({ sections }: Ledger): string {
  const filled = sections.filter(({ blocks }) => blocks.some(({ line }) => line));
  return JSON.stringify(filled.map(({ place }) => [place?.kind, place?.class]));
}

/** Writes into the file what the rule set says of its classes, for readers that lack the rule set. */
export function withDeclarations(ledger: Ledger, rules: Classes): Ledger {
  const headed = rules.classes
    .filter(({ name, exempt }) => exempt && !isBuiltIn(name))
    .reduce((soFar, lineClass) => withSection(soFar, lineClass, rules), ledger);

  const sections = headed.sections.map((section) => {
    const { heading, place } = section;
    if (!place?.class || isBuiltIn(place.class)) return section;
    const comment = declaration({ ...place, name: place.class });
    if (heading.includes(comment)) return section;
    const rows = splitRows(heading);
    const declared = rows.at(-1)?.trimStart().startsWith("<!-- class: ");
    const title = (declared ? rows.slice(0, -1) : rows).join("").trimEnd();
    return { ...section, heading: title + headed.newline + comment + headed.newline };
  });
  return sections.some((section, at) => section !== headed.sections[at]) ? { ...headed, sections } : headed;
}
