import { defineRules, WatchError } from "@watch/core";
import { plainName, quote, ruleSetSchema } from "@watch/core/internal";
import * as z from "zod/mini";
import { isSkill, type Skill } from "./skill.ts";

/**
 * Joins a definition with the skills that it extends. Named parts join, and a clash throws, so nothing can replace a
 * skill's prohibition, action, condition or guard. A setting is taken from whoever extends all the others that have it.
 */

type Parts = Skill["parts"];

interface Source {
  /** `undefined` for the definition itself. */
  skill: string | undefined;
  parts: Parts;
  /** The skills that it extends, however indirectly. */
  over: ReadonlySet<string>;
}

export interface Composed {
  definition: Record<string, unknown>;
  /** The skill that each named part came from, by its kind and name, as in `action restart`. */
  origins: Record<string, string>;
  /** Every procedure, a skill's before that of whatever extends it. */
  procedures: { skill?: string | undefined; text: string }[];
  skills: string[];
}

/** The fields that hold parts by name, with what one of each is called. */
const BY_NAME = { checks: "check", conditions: "condition", actions: "action", schedules: "schedule" };
/** The lists, with what one item is called and the field that names it. */
const LISTS = { standing: ["line", "key"], sinks: ["sink", "name"] } as const;
/** The settings that are joined field by field, and how many levels down. */
const NESTED: Record<string, number> = {
  bounds: 1,
  "bounds.checks": 2,
  pings: 1,
  meanings: 1,
  matters: 1,
  latency: 2,
};
const JOINED_APART = ["name", "description", "extends", "procedure", "rules", "act", "pings.guards"];

const recordSchema = z.record(z.string(), z.unknown());
const fieldsOf = (value: unknown) => recordSchema.safeParse(value).data ?? {};

/** `self` names the definition in an error, as "the runbook" or `the skill "freeze"`. */
export function compose(own: Parts, skills: readonly unknown[], self: string): Composed {
  const wrong = (message: string) =>
    new WatchError("bad-runbook", `${self[0]?.toUpperCase()}${self.slice(1)}: ${message}`);
  const inherited = flatten(skills, self, wrong);
  const names = inherited.flatMap(({ skill }) => skill ?? []);
  const sources = [...inherited, { skill: undefined, parts: own, over: new Set(names) }];
  const who = ({ skill }: Source) => (skill === undefined ? self : `the skill ${quote(skill)}`);

  const owners = new Map<string, Source>();
  const origins: Composed["origins"] = {};
  const claim = (source: Source, kind: string, name: string) => {
    const id = `${kind} ${kind === "action" ? plainName(name) : name}`;
    const owner = owners.get(id) ?? source;
    if (owner !== source)
      throw wrong(
        `${who(owner)} and ${who(source)} both have the ${kind} ${quote(name)}. Neither can replace the other, so rename one.`,
      );
    owners.set(id, source);
    if (source.skill !== undefined) origins[`${kind} ${name}`] = source.skill;
  };
  const byName = (kind: string, of: (parts: Parts) => unknown) =>
    Object.fromEntries(
      sources.flatMap((source) => {
        const named = Object.entries(fieldsOf(of(source.parts)));
        for (const [name] of named) claim(source, kind, name);
        return named;
      }),
    );

  const definition = joinSettings(sources, "", (path, [a, b]) => {
    throw wrong(`${a && who(a)} and ${b && who(b)} give ${path} different values. Set it here, to choose.`);
  });
  for (const [field, kind] of Object.entries(BY_NAME))
    definition[field] = byName(kind, (parts) => parts[field]);
  for (const [field, [kind, key]] of Object.entries(LISTS)) {
    definition[field] = sources.flatMap((source) => {
      const items = z.array(z.unknown()).safeParse(source.parts[field]).data ?? [];
      for (const item of items)
        claim(source, kind, String(z.object({ [key]: z.unknown() }).safeParse(item).data?.[key]));
      return items;
    });
  }
  const guards = byName("ping guard", ({ pings }) => fieldsOf(pings).guards);
  if (Object.keys(guards).length > 0) definition.pings = { ...fieldsOf(definition.pings), guards };
  for (const source of sources) if (source.parts.memo) claim(source, "field", "memo");

  const seen = new Set<unknown>();
  const ruleSets = sources.flatMap((source) => {
    const rules = ruleSetSchema.safeParse(source.parts.rules).data;
    for (const part of rules?.parts.filter((one) => !seen.has(one) && seen.add(one)) ?? []) {
      for (const name of Object.keys(part.classes)) claim(source, "class", name);
      for (const name of Object.keys(part.guards)) claim(source, "ledger guard", name);
      for (const name of Object.keys(part.destinations)) claim(source, "destination", name);
    }
    return rules ?? [];
  });
  if (ruleSets.length > 0) definition.rules = defineRules({ extends: ruleSets });

  const acts = sources.flatMap(({ parts: { act } }) => (typeof act === "function" ? act : []));
  if (acts.length > 0)
    definition.act = async (pass: unknown) => {
      for (const act of acts) await act(pass);
    };
  const procedures = sources.flatMap(({ skill, parts: { procedure: text } }) =>
    typeof text === "string" ? { skill, text } : [],
  );
  return {
    definition: { ...definition, name: own.name, description: own.description },
    origins,
    procedures,
    skills: names,
  };
}

/** Each skill once, after those that it extends. */
function flatten(skills: readonly unknown[], self: string, wrong: (message: string) => Error): Source[] {
  const found = new Map<string, Source & { from: Skill; through: string }>();
  function visit(given: readonly unknown[], through: string, trail: readonly string[]): string[] {
    return given.flatMap((skill, index) => {
      if (!isSkill(skill)) throw wrong(`item ${index + 1} of what ${through} extends ${whyNoSkill(skill)}`);
      const { name, parts } = skill;
      if (trail.includes(name))
        throw wrong(
          `the skill ${quote(name)} extends itself: ${[...trail, name].join(" → ")}. Take it out of ${through}, or rename one.`,
        );
      const earlier = found.get(name);
      if (earlier && earlier.from !== skill && signatureOf(earlier.parts) !== signatureOf(parts))
        throw wrong(
          `${earlier.through} and ${through} extend different skills named ${quote(name)}. Use one version with one set of parameters, or rename one.`,
        );
      const over =
        earlier?.over ?? new Set(visit(skill.extends, `the skill ${quote(name)}`, [...trail, name]));
      if (!earlier) found.set(name, { skill: name, parts, over, from: skill, through });
      return [...over, name];
    });
  }
  visit(skills, self, /^the skill "(.*)"$/.exec(self)?.slice(1) ?? []);
  return [...found.values()];
}

function whyNoSkill(value: unknown): string {
  if (typeof value === "function")
    return "is a function. If it is a skill with parameters, call it with them.";
  if (value === undefined)
    return "is undefined. Check its import, and that two skills do not import each other.";
  return "is not a skill. Make it with defineSkill.";
}

/** Tells whether two loads of a module, or two calls with parameters, gave the same thing. */
function signatureOf(value: unknown): string {
  return JSON.stringify(value, (_, item: unknown) => {
    if (typeof item === "function" || item instanceof RegExp || typeof item === "bigint") return String(item);
    return typeof item === "object" && item !== null && "~standard" in item ? "a schema" : item;
  });
}

/** The settings under `prefix`. `depth` is how many more levels are joined field by field. */
function joinSettings(
  sources: readonly Source[],
  prefix: string,
  clash: (path: string, between: readonly Source[]) => never,
  depth = 0,
): Record<string, unknown> {
  const settings = [...new Set(sources.flatMap(({ parts }) => Object.keys(parts)))].flatMap((key) => {
    const path = prefix + key;
    const having = sources.filter(({ parts }) => parts[key] !== undefined);
    if (having.length === 0 || JOINED_APART.includes(path) || path in BY_NAME || path in LISTS) return [];
    const levels = NESTED[path] ?? depth - 1;
    if (levels > 0) {
      const inner = having.map((source) => ({ ...source, parts: fieldsOf(source.parts[key]) }));
      return [[key, joinSettings(inner, `${path}.`, clash, levels)] as const];
    }
    const [first, ...rivals] = having.filter(({ skill = "" }) => !having.some(({ over }) => over.has(skill)));
    const rival =
      first && rivals.find(({ parts }) => signatureOf(parts[key]) !== signatureOf(first.parts[key]));
    return rival ? clash(path, [first, rival]) : [[key, first?.parts[key]] as const];
  });
  return Object.fromEntries(settings);
}
