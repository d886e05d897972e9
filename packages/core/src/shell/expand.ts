/**
 * Expands words as bash does. On the way, a word is one string in which a backslash protects each quoted character
 * from brace, tilde and glob expansion.
 */
import type { ParameterExpansionPart, SyntaxNode, Word, WordPart } from "unbash";
import { isUnknown, unknown } from "../guard/shell.ts";
import type { Scope } from "./scope.ts";

export interface Expanding {
  scope: Scope;
  /** Reads the commands under a node, and gives what they would print. */
  read(node: SyntaxNode): string;
  /** Counts work, and throws when there has been too much. */
  spend(units: number): void;
  /** Collects the words that are globs. */
  globs: Set<string>;
}

const FIELD_BREAK = "\0";
/** Keeps a word that is only `""` from vanishing. */
const QUOTES = "\ue000";
const LONGEST_SEQUENCE = 100;

const protect = (text: string) => text.replace(/[\\{},*?[~]/g, "\\$&");
const unprotect = (text: string) => text.replace(/\\(.)|\ue000/gs, "$1");

/** The arguments that a word becomes. */
export function expandWord(word: Word, context: Expanding): string[] {
  if (!word.parts && !/[~\\]/.test(word.text)) return [word.value];
  return expandBraces(joinParts(word, "split", context), context)
    .flatMap((text) => expandTilde(text, context.scope).split(FIELD_BREAK))
    .filter((field) => field !== "")
    .map((field) => {
      const text = unprotect(field);
      if (/[*?[]/.test(field.replace(/\\./gs, ""))) context.globs.add(text);
      return text;
    });
}

/** A word where nothing is split, such as the value of an assignment. */
export function expandText(word: Pick<Word, "text" | "parts">, context: Expanding): string {
  return unprotect(expandTilde(joinParts(word, "whole", context), context.scope)).replaceAll(
    FIELD_BREAK,
    " ",
  );
}

/** The body of a here-document whose delimiter is not quoted. */
export function expandDocument({ text, parts }: Pick<Word, "text" | "parts">, context: Expanding): string {
  if (!parts) return text.replace(/\\([$`\\])|\\\n/g, "$1");
  return unprotect(parts.map((part) => expandPart(part, "quoted", context)).join("")).replaceAll(
    FIELD_BREAK,
    " ",
  );
}

type Mode = "split" | "whole" | "quoted";

function joinParts({ text, parts }: Pick<Word, "text" | "parts">, mode: Mode, context: Expanding): string {
  return parts ? parts.map((part) => expandPart(part, mode, context)).join("") : text.replaceAll("\\\n", "");
}

function expandPart(part: WordPart, mode: Mode, context: Expanding): string {
  const insert = (values: readonly string[]) => {
    const text = values.join(FIELD_BREAK);
    context.spend(text.length);
    return mode === "split" ? text.replace(/[\\{},~]/g, "\\$&").replace(/\s+/g, FIELD_BREAK) : protect(text);
  };
  switch (part.type) {
    case "Literal":
      return mode === "quoted" ? protect(part.value) : part.text.replaceAll("\\\n", "");
    case "SingleQuoted":
    case "AnsiCQuoted":
      return QUOTES + protect(part.value);
    case "DoubleQuoted":
    case "LocaleString":
      return (
        (part.text === '"$@"' ? "" : QUOTES) +
        part.parts.map((child) => expandPart(child, "quoted", context)).join("")
      );
    case "Glob":
      context.read(part);
      return part.text;
    case "ExtendedGlob":
      context.read(part);
      return extendedGlob(part.operator, part.pattern);
    case "BraceExpansion":
      return part.parts ? `{${joinParts(part, mode, context)}}` : part.text;
    case "SimpleExpansion":
      return insert(valuesOf(part.text.slice(1), undefined, context.scope) ?? [unknown(part.text)]);
    case "ParameterExpansion":
      return insert(parameter(part, context));
    case "CommandExpansion":
      return insert([context.read(part).trimEnd()]);
    case "ProcessSubstitution":
      return protect(context.read(part));
    case "ArithmeticExpansion":
      context.read(part);
      return unknown("");
  }
}

/** `!(a|b)` reaches nearly everything, and the other forms reach their choices. */
const extendedGlob = (operator: string, choices: string) =>
  operator === "!" ? "*" : choices.includes("|") ? `{${choices.replaceAll("|", ",")}}` : choices;

function valuesOf(name: string, index: string | undefined, scope: Scope): readonly string[] | undefined {
  if (/^[1-9]\d*$/.test(name)) return valuesOf("@", String(Number(name) - 1), scope) ?? scope.get(name);
  const values = scope.get(name === "*" ? "@" : name);
  const which = index ?? (name === "@" || name === "*" ? name : "0");
  if (!values || which === "@") return values;
  if (which === "*") return [values.join(" ")];
  return [/^-?\d+$/.test(which) ? (values.at(Number(which)) ?? "") : unknown(values.join(" "))];
}

function parameter(part: ParameterExpansionPart, context: Expanding): readonly string[] {
  const { operation, prefix } = part;
  const values = valuesOf(part.parameter, part.index && expandText(part.index, context), context.scope);
  const value = values?.join(" ");
  if (!prefix && !operation) return values ?? [unknown(part.parameter)];
  if (!prefix && operation?.type === "Default") {
    const operand = expandText(operation.operand, context);
    if (operation.operator.endsWith("?")) return values ?? [unknown(part.parameter)];
    if (operation.operator.endsWith("+")) return [value === "" ? "" : operand];
    if (values && value && !isUnknown(value)) return values;
    // A variable that the text never set is most likely unset, and then the default is what runs.
    const chosen = value ? unknown(`${value} ${operand}`) : operand;
    if (operation.operator.endsWith("=")) context.scope.set(part.parameter, chosen);
    return [chosen];
  }
  if (!prefix && value && operation?.type === "Remove" && /^[\w./-]+$/.test(operation.operand.text)) {
    const cut = operation.operand.text;
    if (operation.operator.startsWith("#")) return [value.startsWith(cut) ? value.slice(cut.length) : value];
    return [value.endsWith(cut) ? value.slice(0, -cut.length) : value];
  }
  if (operation) context.read(operation);
  const pointedAt = prefix === "!" && value ? context.scope.text(value) : "";
  return [unknown(`${part.text} ${value ?? ""} ${pointedAt}`)];
}

function expandTilde(text: string, scope: Scope): string {
  return text.replace(
    /^(\w+=)?~(\+?)(?=\/|$)/,
    (_, key = "", here) => key + protect(here ? scope.cwd : scope.text("HOME")),
  );
}

/** Expands the innermost list first, which gives the same words as bash, though it may repeat some. */
function expandBraces(text: string, context: Expanding): string[] {
  if (!text.includes("{")) return [text];
  context.spend(text.length + 50);
  for (const { 0: whole, 1: inside, index } of text.matchAll(/\\.|\{([^{}\\]*(?:\\.[^{}\\]*)*)\}/gs)) {
    if (inside === undefined) continue;
    const choices = sequence(inside) ?? inside.split(/(?<!\\),/);
    if (choices[0] === inside) continue;
    const [before, after] = [text.slice(0, index), text.slice(index + whole.length)];
    return [...new Set(choices.flatMap((choice) => expandBraces(before + choice + after, context)))];
  }
  return [text];
}

function sequence(text: string): string[] | undefined {
  const [, from, to] = /^(\d+|[a-z])\.\.(\d+|[a-z])$/i.exec(text) ?? [];
  if (from === undefined || to === undefined) return undefined;
  const areLetters = /\D/.test(from + to);
  const ends = [from, to].map((end) => (areLetters ? end.charCodeAt(0) : Number(end)));
  const [first, length] = [Math.min(...ends), Math.max(...ends) - Math.min(...ends) + 1];
  if (!(length <= LONGEST_SEQUENCE)) return [unknown(text)];
  return Array.from({ length }, (_, step) =>
    areLetters
      ? protect(String.fromCharCode(first + step))
      : String(first + step).padStart(from.startsWith("0") ? from.length : 0, "0"),
  );
}
