import type { ASTNode, Environment } from "@marcbachmann/cel-js";
import { type Json, type Measured, orThrow, WatchError } from "@watch/core";
import { clip, codeOf, messageOf, oneLine, quote, stableJson } from "@watch/core/internal";
import { err, ok, type Result } from "neverthrow";
import * as z from "zod/mini";
import { toContent } from "../content.ts";
import { HTTP_FIELDS } from "../http-fields.ts";
import { timeLimited } from "../time-limit.ts";
import { raiseWarning } from "../warnings.ts";
import {
  CONVERSIONS,
  createEnvironment,
  LINEAR_MATCHES,
  LOOPED,
  PREVIOUS_SAMPLE,
  SAMPLE_FIELDS,
} from "./cel-environment.ts";
import { linearPattern } from "./linear.ts";

/** One poll, as an expression sees it. What is absent is `null` there. */
export interface CelSample {
  readonly text: string;
  /** Default: the text, parsed. An integer past 2^53 becomes a string, so that it keeps every digit. */
  readonly json?: unknown;
  readonly exit?: number | null | undefined;
  readonly status?: number | null | undefined;
}

export interface CelInput extends CelSample {
  /** The sample before this one, or just its text. */
  readonly previous?: CelSample | string | null | undefined;
  /** An HTTP probe's facts, for `url`, `headers`, `certificateExpiresAt` and `certificateDaysLeft`. */
  readonly facts?: unknown;
}

export interface CelExpression {
  readonly source: string;
  evaluate(input: CelInput): Result<Json, WatchError>;
}

const LOOPS = ["all", "exists", "exists_one", "filter", "map"];

const EMPTY_ALL =
  "all() was given an empty list, so it is true though nothing was checked. If that is not good, test the size first, as in size(json.jobs) > 0 && json.jobs.all(…).";

let environment: Environment | undefined;

/**
 * Compiles a CEL expression over `text`, `json`, `exit`, `status` and `previous`. Its `matches` cannot
 * hang, and its errors point at the place.
 *
 * @example compileCel("json.count > 5").andThen((cel) => cel.evaluate({ text: '{"count": 6}' })) // ok(true)
 */
export function compileCel(source: string): Result<CelExpression, WatchError> {
  return compile(source).map(({ evaluate }) => ({ source, evaluate }));
}

interface Compiled extends Pick<CelExpression, "evaluate"> {
  /** The variables that it names. */
  readonly names: ReadonlySet<string>;
  /** `dyn` where only evaluating it can tell. */
  readonly type: string | undefined;
}

function compile(source: string): Result<Compiled, WatchError> {
  environment ??= createEnvironment(() => raiseWarning(EMPTY_ALL));
  try {
    const run = environment.parse(source);
    const nodes = nodesOf(run.ast);
    for (const node of nodes) redirect(node);
    const { error, type } = run.check();
    if (error) throw error;
    const names = new Set(nodes.flatMap((node) => (node.op === "id" ? [node.args] : [])));
    const loops = nodes.some((node) => node.op === "rcall" && LOOPS.includes(node.args[0]));
    const rerun = withLoopsSeen(environment, source, nodes);
    const evaluate = (input: CelInput) => {
      try {
        const work = () => {
          const given = variables(input, names);
          const result = toJson(run(given));
          if (result !== false) rerun?.(given);
          return result;
        };
        const limit = {
          what: "The expression",
          fix: "Put no loop inside another.",
          length: input.text.length,
        };
        return ok(loops ? timeLimited(limit, work) : work());
      } catch (thrown) {
        return err(new WatchError("expression-failed", explain(source, thrown)));
      }
    };
    return ok({ evaluate, names, type });
  } catch (thrown) {
    return err(new WatchError("bad-expression", explain(source, thrown)));
  }
}

/** The expression again, warning of each `all` over nothing. It is a copy, so that errors point into the source as typed. */
function withLoopsSeen(within: Environment, source: string, nodes: readonly ASTNode[]) {
  const dots = nodes.flatMap((node) =>
    node.op === "rcall" && node.args[0] === "all"
      ? [source.lastIndexOf(".", node.args[2][0]?.range.start)]
      : [],
  );
  if (dots.length === 0) return undefined;
  const marked = dots
    .sort((a, b) => b - a)
    .reduce((text, at) => `${text.slice(0, at)}.${LOOPED}()${text.slice(at)}`, source);
  const run = within.parse(marked);
  for (const node of nodesOf(run.ast)) redirect(node);
  return run;
}

const isNode = (part: unknown): part is ASTNode => typeof part === "object" && part !== null && "op" in part;

function nodesOf(part: unknown): ASTNode[] {
  if (Array.isArray(part)) return part.flatMap(nodesOf);
  return isNode(part) ? [part, ...nodesOf(part.args)] : [];
}

function redirect(node: ASTNode): void {
  if ((node.op === "call" || node.op === "rcall") && node.args[0] === "matches") {
    node.args[0] = LINEAR_MATCHES;
    const pattern = (node.op === "call" ? node.args[1] : node.args[2]).at(-1);
    if (pattern?.op !== "value" || typeof pattern.args !== "string") return;
    orThrow(linearPattern(pattern.args).mapErr((error) => Object.assign(error, { range: pattern.range })));
  } else if (node.op === "call" && node.args[1].length === 1) {
    node.args[0] = CONVERSIONS.find(({ name }) => name === node.args[0])?.guarded ?? node.args[0];
  } else if ((node.op === "." || node.op === ".?") && SAMPLE_FIELDS.includes(node.args[1])) {
    const [owner] = node.args;
    if (owner.op === "id" && owner.args === "previous") Object.assign(owner, { args: PREVIOUS_SAMPLE });
  }
}

/** Parses JSON only for an expression that can see it. */
function variables({ previous, facts, ...sample }: CelInput, used: ReadonlySet<string>) {
  const before = typeof previous === "string" ? { text: previous } : previous;
  const none = { text: null, json: null, exit: null, status: null };
  return {
    ...fields(sample, used.has("json")),
    ...httpFields(facts, used),
    previous: before?.text ?? null,
    [PREVIOUS_SAMPLE]: before ? fields(before, used.has(PREVIOUS_SAMPLE)) : none,
  };
}

/** Some facts are worked out when they are read, so only those that are named are read. */
function httpFields(facts: unknown, used: ReadonlySet<string>) {
  const named = HTTP_FIELDS.filter((name) => used.has(name)).map((name) => {
    const fact: unknown = isPlain(facts) ? Reflect.get(facts, name) : null;
    return [name, typeof fact === "number" ? BigInt(fact) : withMaps(fact ?? null)] as const;
  });
  return Object.fromEntries(named);
}

function fields({ text, json, exit, status }: CelSample, parse: boolean) {
  const int = (code: number | null | undefined) => (typeof code === "number" ? BigInt(code) : null);
  const parsed = json === undefined && parse ? JSON.parse(toContent(text, true).json ?? "null") : json;
  const readable = parse && text.includes("constructor") ? withMaps(parsed) : parsed;
  return { text, json: readable ?? null, exit: int(exit), status: int(status) };
}

const isPlain = (value: unknown): value is object =>
  typeof value === "object" &&
  value !== null &&
  [Object.prototype, null].includes(Object.getPrototypeOf(value));

/** The library tells an object's type by its `constructor`, so one with a key of that name goes in as a `Map`. */
function withMaps(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(withMaps);
  if (!isPlain(value)) return value;
  const entries = Object.entries(value).map(([key, item]) => [key, withMaps(item)] as const);
  return Object.hasOwn(value, "constructor") ? new Map(entries) : Object.fromEntries(entries);
}

function toJson(value: unknown): Json {
  if (value === null || typeof value === "string" || typeof value === "boolean") return value;
  if (typeof value === "number") {
    if (Number.isFinite(value)) return value;
    throw new Error(`The result is ${value}, which JSON cannot hold. Check for a division by zero`);
  }
  if (typeof value === "bigint") return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
  if (value instanceof Date) return value.toISOString();
  if (Array.isArray(value)) return value.map(toJson);
  if (value instanceof Map) return toJson(Object.fromEntries(value));
  if (isPlain(value)) {
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, toJson(item)]));
  }
  throw new Error("The result has no form in JSON. Convert it, with string() or int()");
}

function hintFor(code: string | undefined, what: string): string {
  if (code === "unknown_variable")
    return ` Use one of: ${SAMPLE_FIELDS.join(", ")}, previous. A text needs quotes. A URL also has ${HTTP_FIELDS.join(", ")}.`;
  if (code === "no_such_key")
    return " If it can be absent, test for it with has(). For text that is not JSON, json is null.";
  if (!what.includes("overload")) return "";
  if (what.includes("null")) return " A value here is null: test for that first.";
  return /string.* (?:int|double)$/.test(what) ? " Turn a text into a number with int() or double()." : "";
}

function explain(source: string, thrown: unknown): string {
  const placed = z.object({ summary: z.optional(z.string()), range: z.object({ start: z.number() }) });
  const { summary = messageOf(thrown), range } = z.safeParse(placed, thrown).data ?? {};
  const what = oneLine(summary.replaceAll(LINEAR_MATCHES, "matches").replace(/\.$/, ""), 400);
  const hint = hintFor(codeOf(thrown), what);
  const at = range?.start ?? 0;
  const from = Math.max(0, at - 60);
  const shown = clip(source.slice(from), 120).replace(/\p{Cc}/gu, " ");
  return `${what}.${hint}\n  ${shown}\n  ${" ".repeat(at - from)}^`;
}

/**
 * A `select` for any probe. Throws at once if the expression is wrong; one that fails later fails that poll.
 *
 * @example http(url, { select: celSelect("json.state") })
 */
export function celSelect(source: string): (raw: unknown, facts?: unknown) => Json {
  const expression = orThrow(compileCel(source));
  const code = z.optional(z.number());
  const factsSchema = z.object({ text: z.optional(z.string()), exit: code, status: code });
  return (raw, facts) => {
    const { text, exit, status } = z.safeParse(factsSchema, facts).data ?? {};
    const content =
      typeof raw === "string" ? { text: text ?? raw } : { text: text ?? orThrow(stableJson(raw)), json: raw };
    return orThrow(expression.evaluate({ ...content, exit, status, facts }));
  };
}

/**
 * A `healthy` for any probe, over the state as `text` and `json`, and over `exit` and `status`. It throws at
 * once if the expression is wrong, or can never give yes or no. `reads` has the variables that it names.
 *
 * @example http(url, { healthy: celHealthy("status == 200 && json.ok") })
 */
export function celHealthy(
  source: string,
): ((value: unknown, facts?: unknown) => boolean) & { readonly reads: ReadonlySet<string> } {
  const { evaluate, names, type } = orThrow(compile(source));
  const refusal = (why: string) => new WatchError("bad-expression", `${quote(source)} ${why}`);
  const notYesOrNo = "must give true or false. Compare it with something, as in status == 200.";
  if ((type !== "bool" && type !== "dyn") || /^\s*(status|exit)\s*$/.test(source)) throw refusal(notYesOrNo);
  if (names.has("previous") || names.has(PREVIOUS_SAMPLE))
    throw refusal("names previous, but health is judged on one poll alone. Leave that out.");
  const factsSchema = z.object({ exit: z.optional(z.number()), status: z.optional(z.number()) });
  const healthy = (value: unknown, facts?: unknown) => {
    const state =
      typeof value === "string" ? { text: value } : { text: orThrow(stableJson(value)), json: value };
    const verdict = orThrow(evaluate({ ...state, ...z.safeParse(factsSchema, facts).data, facts }));
    if (typeof verdict !== "boolean") throw refusal(notYesOrNo);
    return verdict;
  };
  return Object.assign(healthy, { reads: names });
}

/**
 * A predicate over a reading's state, and the reading before it. It throws if the expression fails, and
 * leaves it to its caller to check that the answer is yes or no.
 */
export function celPredicate(
  source: string,
): Result<(reading: Measured, previous: Measured | undefined) => unknown, WatchError> {
  return compileCel(source).map(
    (expression) => (reading: Measured, previous: Measured | undefined) =>
      orThrow(expression.evaluate({ ...reading, previous })),
  );
}
