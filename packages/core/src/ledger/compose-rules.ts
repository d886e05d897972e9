import { WatchError } from "../error.ts";
import { own } from "../json.ts";
import { sameHeading } from "../markdown/headings.ts";
import { BUILT_IN_CLASSES, headingFor, type LineClass, OTHER, PASS_CLASS, UNCLASSED } from "./classes.ts";
import type { Part, RuleSet } from "./rules.ts";
import { findTell } from "./tells.ts";

const USUAL_KINDS = { standing: { rederived: false }, situational: { rederived: true } };
const RESERVED = [
  OTHER,
  UNCLASSED,
  PASS_CLASS.name,
  PASS_CLASS.heading,
  "standing",
  "situational",
  "read protocol",
];

const wrong = (message: string) => new WatchError("bad-rules", `The rule set: ${message}`);

/** Joins definitions into one rule set, and throws for any that cannot stand together. */
export function compose(parts: readonly Part[]): Omit<RuleSet, "~classes"> {
  const replaced = replacedKinds(parts);
  const builtIn = BUILT_IN_CLASSES.map((known) => ({
    ...known,
    kindName: kindNameFor(known.kind, replaced),
  }));
  const classes: LineClass[] = [...builtIn];
  for (const [name, definition] of parts.flatMap((part) => Object.entries(part.classes))) {
    const taken = [
      ...RESERVED,
      ...Object.keys(replaced?.kinds ?? {}),
      ...classes.flatMap((known) => [known.name, known.heading]),
    ];
    const clash = taken.find((other) => sameHeading(other, name));
    if (clash !== undefined) throw wrong(`the class "${name}" clashes with "${clash}". Rename it.`);
    classes.push(toClass(name, definition, replaced));
  }

  const detectors = parts.flatMap(({ tells }) => tells ?? []);
  return {
    classes,
    guards: joinNamed(
      "guard",
      parts.map(({ guards }) => guards),
    ),
    destinations: joinNamed(
      "destination",
      parts.map(({ destinations }) => destinations),
    ),
    tells:
      detectors.length === 0 ? findTell : (text) => detectors.map((detect) => detect(text)).find(Boolean),
    replaced,
    parts,
  };
}

function replacedKinds(parts: readonly Part[]): RuleSet["replaced"] {
  const [first, second] = parts.filter(({ kinds, fork }) => kinds || fork);
  if (!first) return undefined;
  if (second)
    throw wrong("two of the composed rule sets replace the kinds. Keep one `kinds` and one `fork`.");
  const { kinds, fork } = first;
  if (!kinds || Object.keys(kinds).length === 0)
    throw wrong("a `fork` chooses between `kinds`. Add them, or remove it.");
  if (!fork)
    throw wrong("replaced kinds need a `fork`, to say where a line goes when its kind is in doubt. Add one.");
  return { kinds, fork };
}

/** Under replaced kinds, what would be standing or situational goes to the first kind that behaves so. */
export function kindNameFor(kind: LineClass["kind"], replaced: RuleSet["replaced"]): string | undefined {
  return Object.entries(replaced?.kinds ?? {}).find(
    ([, { rederived }]) => rederived === (kind === "situational"),
  )?.[0];
}

/** What a kind's name stands for, or `undefined` if it is not one. The usual two names always work. */
export function kindNamed(
  name: string,
  replaced: RuleSet["replaced"],
): { kind: "standing" | "situational"; kindName?: string } | undefined {
  const declared = own(replaced?.kinds ?? {}, name);
  const behaviour = declared ?? own(USUAL_KINDS, name);
  if (!behaviour) return undefined;
  const kind = behaviour.rederived ? "situational" : "standing";
  const kindName = declared ? name : kindNameFor(kind, replaced);
  return { kind, ...(kindName !== undefined && { kindName }) };
}

export function kindNames(replaced: RuleSet["replaced"]): string {
  return Object.keys(replaced?.kinds ?? USUAL_KINDS).join(", ");
}

function toClass(
  name: string,
  definition: Part["classes"][string],
  replaced: RuleSet["replaced"],
): LineClass {
  const { exempt, inWakePrompt = exempt, rederive, forbids } = definition;
  const kind = kindNamed(definition.kind, replaced);
  const fault = (message: string) => wrong(`the class "${name}" ${message}`);
  if (!kind) throw fault(`has the unknown kind "${definition.kind}". Use one of: ${kindNames(replaced)}.`);
  if (exempt && (kind.kind === "situational" || rederive !== undefined)) {
    throw fault("is exempt and re-derived. What a probe can reproduce needs no exemption, so choose one.");
  }
  if (inWakePrompt && !exempt)
    throw fault("cannot ride in the wake prompt, because it is not exempt. Remove `inWakePrompt`.");
  if (forbids && kind.kind === "situational")
    throw fault("is re-derived, so it cannot forbid anything. Make it standing.");
  return { ...definition, ...kind, name, heading: headingFor(name), inWakePrompt };
}

function joinNamed<Value>(what: string, records: readonly Record<string, Value>[]): Record<string, Value> {
  const joined = new Map<string, Value>();
  for (const [name, value] of records.flatMap((record) => Object.entries(record))) {
    if (joined.has(name))
      throw wrong(`two of the composed rule sets have a ${what} named "${name}". Rename one.`);
    joined.set(name, value);
  }
  return Object.fromEntries(joined);
}
