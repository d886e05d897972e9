/** Plain ASCII texts, one of which is in every line that a pattern matches. */
export interface Literals {
  texts: string[];
  ignoreCase: boolean;
}

const TOKEN =
  /\\.|\[(?!\^\])(?:\\.|[^\\[\]])+\]|\((?:\?(?::|<?[=!]|P?<\w+>))?|(?:[*+?]|\{\d{1,3}(?:,\d{0,3})?\})\??|./gs;
const REPEAT = /^(?:[*+?]|\{\d)/;
const OPTIONAL = /^(?:[*?]|\{0)/;
const LOOKAROUND = /^\(\?<?[=!]/;
/** What takes more than one token, or is read differently by JavaScript and by RE2. */
const UNKNOWN = /^(?:[[{]|\\(?![dswbDSWBtnr])[\da-zA-Z])$/;
const LITERAL = /^(?:\\(?![\da-zA-Z])|(?![.^$(\\]))([ -~])$/;
/** Unicode has a third case of these two, which is not ASCII. */
const FOLDS_WIDELY = /[ks]/i;

/** The literals of a `RegExp` or of a `linearPattern`. In doubt there are none, and every line has to be tested. */
export function literalsOf(pattern: object): Literals | undefined {
  const syntax = syntaxOf(pattern);
  const tokens = syntax?.source.match(TOKEN);
  if (!syntax || !tokens) return undefined;
  // A repeat straight after a bracket is a flag, such as `(?i)`, and one after another repeat may undo it.
  const isOdd = (token: string, at: number) => REPEAT.test(token) && /^[(*+?{]/.test(tokens[at - 1] ?? "(");
  if (tokens.some((token, at) => UNKNOWN.test(token) || isOdd(token, at))) return undefined;
  const texts = ofAlternatives(tokens.reverse(), syntax.ignoreCase);
  return texts && { texts: [...new Set(texts)], ignoreCase: syntax.ignoreCase };
}

function syntaxOf(pattern: object): { source: string; ignoreCase: boolean } | undefined {
  if (pattern instanceof RegExp) return pattern;
  if (!("replaceAll" in pattern && "source" in pattern && typeof pattern.source === "string"))
    return undefined;
  return { source: pattern.source.replace(/^\(\?i\)/, ""), ignoreCase: pattern.source.startsWith("(?i)") };
}

/** Takes tokens off the stack up to the end of their group. */
function ofAlternatives(stack: string[], ignoreCase: boolean): string[] | undefined {
  const alternatives = [ofSequence(stack, ignoreCase)];
  while (stack.pop() === "|") alternatives.push(ofSequence(stack, ignoreCase));
  return alternatives.every((texts) => texts !== undefined) ? alternatives.flat() : undefined;
}

/** Every part of a sequence must match, so any one will do. The longest is likely to be the rarest. */
function ofSequence(stack: string[], ignoreCase: boolean): string[] | undefined {
  const choices: string[][] = [];
  let run = "";
  while (stack.length > 0 && stack.at(-1) !== "|" && stack.at(-1) !== ")") {
    const token = stack.pop() ?? "";
    const group = token.startsWith("(") ? ofAlternatives(stack, ignoreCase) : undefined;
    const repeat = REPEAT.test(stack.at(-1) ?? "") ? stack.pop() : undefined;
    const isNeeded = !OPTIONAL.test(repeat ?? "") && !LOOKAROUND.test(token);
    const character = LITERAL.exec(token)?.[1];
    const isLiteral = isNeeded && character !== undefined && !(ignoreCase && FOLDS_WIDELY.test(character));
    if (group && isNeeded) choices.push(group);
    if (isLiteral) run += character;
    if (isLiteral && repeat === undefined) continue;
    if (run !== "") choices.push([run]);
    run = "";
  }
  if (run !== "") choices.push([run]);
  const shortest = (texts: string[]) => Math.min(...texts.map(({ length }) => length));
  return choices.sort((a, b) => shortest(b) - shortest(a))[0];
}

/** Small enough to stay in the processor's cache once it is decoded. */
const SLICE_BYTES = 64 * 1024;

/** Looks for literals, in time that is linear whatever the pattern that they came from. */
export class LiteralSearch {
  readonly #any: RegExp;
  readonly #longest: number;
  /** For each literal, the bytes that it needs, unless case is ignored. */
  readonly #needs: number[][];

  constructor({ texts, ignoreCase }: Literals) {
    const escaped = texts.map((text) => text.replace(/\W/g, "\\$&"));
    this.#any = new RegExp(escaped.join("|"), ignoreCase ? "i" : "");
    this.#longest = Math.max(...texts.map(({ length }) => length));
    this.#needs = texts.map((text) => (ignoreCase ? [] : [...new Set(Buffer.from(text))]));
  }

  isIn(line: string): boolean {
    return this.#any.test(line);
  }

  /** Where the first one starts, or -1. */
  indexIn(bytes: Buffer): number {
    for (let start = 0; start < bytes.length; start += SLICE_BYTES) {
      const slice = bytes.subarray(start, start + SLICE_BYTES + this.#longest);
      // Finding that one byte is missing is several times faster than any search for a word.
      if (!this.#needs.some((needs) => needs.every((byte) => slice.includes(byte)))) continue;
      const found = slice.toString("latin1").search(this.#any);
      if (found >= 0 && found < SLICE_BYTES) return start + found;
    }
    return -1;
  }
}
