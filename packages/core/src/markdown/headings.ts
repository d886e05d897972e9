import { headingFor, isBuiltIn, type LineClass, OTHER, PASS_CLASS } from "../ledger/classes.ts";
import type { Place } from "../ledger/ledger.ts";

/**
 * What each heading means. A consumer's classes and kinds are declared in a comment under their
 * heading, so that a reader without the rule set still knows which lines are exempt.
 */

const NOT_PROMPTED = "not in the wake prompt";
const unclassed = { class: null, exempt: false, inWakePrompt: false };

/** "Recent pings", "RECENT PINGS:" and "**recent-ping**" are one heading. */
function plain(title: string): string {
  return title
    .toLowerCase()
    .replace(/^\d+\.|\([^()]*\)|[^\p{L}\p{N}]/gu, "")
    .replace(/s$/, "");
}

export function sameHeading(a: string, b: string): boolean {
  return plain(a) === plain(b);
}

const KINDS = new Map<string, Place>([
  ["readprotocol", { kind: "protocol", ...unclassed }],
  ["standing", { kind: "standing", ...unclassed }],
  ["situational", { kind: "situational", ...unclassed }],
  ["passrecord", { kind: "record", ...unclassed, class: PASS_CLASS.name }],
]);

export function writeKindHeading({ kind, kindName }: Pick<LineClass, "kind" | "kindName">): string {
  if (kindName === undefined) return `## ${kind === "record" ? PASS_CLASS.heading : headingFor(kind)}\n`;
  return `## ${headingFor(kindName)}\n<!-- kind: ${kindName}${kind === "situational" ? ", re-derived" : ""} -->\n`;
}

export function writeClassHeading(lineClass: LineClass): string {
  return `### ${lineClass.heading}\n${isBuiltIn(lineClass.name) ? "" : `${declaration(lineClass)}\n`}`;
}

export function declaration({
  name,
  exempt,
  inWakePrompt,
}: Pick<LineClass, "name" | "exempt" | "inWakePrompt">): string {
  const words = [name, exempt && "exempt", exempt && !inWakePrompt && NOT_PROMPTED];
  return `<!-- class: ${words.filter(Boolean).join(", ")} -->`;
}

interface Heading {
  level: number;
  title: string;
  comment?: string | undefined;
  hashtag: boolean;
}

/** Returns a reader to be given each heading in turn. Levels matter only relative to each other. */
export function headingReader(classes: readonly LineClass[]): (heading: Heading) => Place | null {
  const open: { level: number; place: Place | null }[] = [];
  let lastKind: Place | null = null;

  return (heading) => {
    const kind = kindNamedBy(heading, classes);
    lastKind = kind ?? lastKind;
    const named = kind ?? classNamedBy(heading, lastKind, classes);
    // A note that starts with "#general" must not end the section, and unbind the lines below it.
    if (heading.hashtag && !named) return open.at(-1)?.place ?? null;
    while ((open.at(-1)?.level ?? 0) >= heading.level) open.pop();
    const place = named ?? open.at(-1)?.place ?? null;
    open.push({ level: heading.level, place });
    return place;
  };
}

function kindNamedBy({ title, comment }: Heading, classes: readonly LineClass[]): Place | undefined {
  const [kindName, ...words] = wordsOf(comment, "kind");
  if (kindName)
    return { kind: words.includes("re-derived") ? "situational" : "standing", kindName, ...unclassed };
  const replaced = classes.find((known) => known.kindName && plain(known.kindName) === plain(title));
  return replaced
    ? { kind: replaced.kind, kindName: replaced.kindName, ...unclassed }
    : KINDS.get(plain(title));
}

function classNamedBy(
  { title, comment }: Heading,
  within: Place | null,
  classes: readonly LineClass[],
): Place | undefined {
  const [declared, ...words] = wordsOf(comment, "class");
  const wanted = plain(title);
  const known = classes.find(({ name, heading }) =>
    declared ? name === declared : plain(name) === wanted || plain(heading) === wanted,
  );
  const name = declared ?? known?.name ?? (wanted === OTHER ? OTHER : undefined);
  if (name === undefined) return undefined;

  // A class is exempt if either the file or the rule set says so.
  const exempt = words.includes("exempt") || (known?.exempt ?? false);
  const inWakePrompt = known?.exempt ? known.inWakePrompt : exempt && !words.includes(NOT_PROMPTED);
  const kind = exempt ? "standing" : (known?.kind ?? within?.kind);
  if (kind !== "standing" && kind !== "situational") return undefined;
  if (kind === "situational" && within?.kind === "standing") return undefined;
  const kindName = within?.kind === kind ? within.kindName : undefined;
  return { kind, ...(kindName !== undefined && { kindName }), class: name, exempt, inWakePrompt };
}

function wordsOf(comment: string | undefined, subject: "class" | "kind"): string[] {
  return comment?.startsWith(subject)
    ? comment
        .slice(subject.length + 1)
        .split(",")
        .map((word) => word.trim())
    : [];
}
