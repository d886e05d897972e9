import { FORMS } from "../masks.ts";

interface Form {
  readonly name: string;
  readonly pattern: string;
  /** Its text alone does not show that it is noise, so the mask includes the label before it. */
  readonly bare?: boolean;
}

interface Token {
  readonly text: string;
  readonly form: Form | undefined;
}

const HEX: Form = { name: "an id", pattern: String.raw`\b[0-9a-f]{7,}\b`, bare: true };
const NUMBER: Form = {
  name: "a number, such as a counter or a PID",
  pattern: String.raw`\d+(?:\.\d+)?`,
  bare: true,
};

const named = (name: string, patterns: readonly string[]) => patterns.map((pattern) => ({ name, pattern }));

/** Where two forms match at one place, the earlier is meant. */
const rankedForms = (): Form[] => [
  ...named("a UUID", FORMS.uuids),
  ...named("a time", FORMS.times),
  ...named("a duration", FORMS.durations),
  ...named("a PID", FORMS.pids),
  HEX,
  NUMBER,
];

function tokeniser(): (line: string) => Token[] {
  const forms = rankedForms();
  // A long run of digits is a number, though it is hexadecimal too.
  const groups = forms.map((form) => `(${form === HEX ? String.raw`(?!\d+\b)` : ""}${form.pattern})`);
  const token = new RegExp(String.raw`${groups.join("|")}|\p{L}+| +|.`, "gsu");
  return (line) =>
    [...line.matchAll(token)].map(([text, ...found]) => ({ text, form: forms[found.findIndex(Boolean)] }));
}

/** Orders lines by what is left without their noise, so that the lines of shuffled samples pair up. */
export function alignLines(lines: readonly string[]): string[] {
  const tokenise = tokeniser();
  const steadyPart = (line: string) => tokenise(line).map(({ text, form }) => (form ? "" : text));
  return lines
    .map((line) => ({ line, key: steadyPart(line).join("") }))
    .sort((a, b) => Number(a.key > b.key) - Number(a.key < b.key))
    .map(({ line }) => line);
}

/**
 * Proposes a mask for what differs between samples of the same lines, and names what it hides.
 * It gives nothing when a word changed, since that may be news.
 */
export function inferMask(samples: readonly (readonly string[])[]) {
  const tokenise = tokeniser();
  const [first = [], ...rest] = samples;
  if (rest.some((lines) => lines.length !== first.length)) return undefined;
  const rows = first.map((line, row) => {
    const tokens = tokenise(line);
    const others = rest.flatMap((lines) => (lines[row] === line ? [] : [tokenise(lines[row] ?? "")]));
    const moved = tokens.map(
      ({ text }, at) => text.trim() !== "" && others.some((other) => other[at]?.text !== text),
    );
    return { tokens, moved };
  });
  const steady = new Set(rows.flatMap((row) => row.tokens.filter((_, at) => !row.moved[at]).map(formOf)));
  const forms = rows.flatMap((row) => row.tokens.filter((_, at) => row.moved[at]).map(formOf));
  if (forms.length === 0 || forms.includes(undefined)) return undefined;

  const parts = [...new Set(rows.flatMap(({ tokens, moved }) => patternsOf(tokens, moved, steady)))];
  // The first alternative that matches wins, so a number must not come before a UUID that starts with one.
  const ranked = rankedForms();
  const rank = (part: string) =>
    ranked.findIndex(({ pattern }) => part.replace(/^\^/, "").startsWith(pattern));
  parts.sort((a, b) => rank(a) - rank(b));
  const flags = parts.some((part) => part.startsWith("^") || part.endsWith("$")) ? "(?m)" : "";
  return {
    mask: flags + parts.join("|"),
    names: [...new Set(forms.map((form) => form?.name))].join(" and "),
  };
}

const formOf = (token: Token) => token.form;

/** Adds the nearest word to the mask, where the pattern alone would also hide something that did not change. */
function patternsOf(tokens: Token[], moved: boolean[], steady: ReadonlySet<Form | undefined>): string[] {
  const taken = [...moved];
  const isWord = ({ text, form }: Token) => !form && /\p{L}/u.test(text);
  for (const [at, { form }] of tokens.entries()) {
    if (!moved[at]) continue;
    const near = Math.max(0, at - 8);
    const before = tokens.slice(near, at);
    const labelled = form?.bare && /[:=]"? *$/.test(before.map(({ text }) => text).join(""));
    if (!labelled && !steady.has(form)) continue;
    const left = before.findLastIndex(isWord);
    const right = tokens.slice(at, at + 3).findIndex(isWord);
    if (left >= 0) taken.fill(true, near + left, at);
    else if (right >= 0) taken.fill(true, at, at + right + 1);
  }

  const patterns: string[] = [];
  for (let start = taken.indexOf(true); start >= 0; ) {
    const gap = taken.indexOf(false, start);
    const run = tokens.slice(start, gap < 0 ? undefined : gap);
    const body = run.map(({ text, form }, at) => (form && moved[start + at] ? form.pattern : literal(text)));
    const anchor = run.some(({ form }) => form?.bare) && !run.some(isWord);
    patterns.push(`${anchor && start === 0 ? "^" : ""}${body.join("")}${anchor && gap < 0 ? "$" : ""}`);
    start = gap < 0 ? -1 : taken.indexOf(true, gap);
  }
  return patterns;
}

/** Padding grows and shrinks with the number beside it. No control character may reach a terminal. */
function literal(text: string): string {
  if (text.startsWith(" ")) return " +";
  return text
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/\p{C}/gu, (found) => `\\x{${found.codePointAt(0)?.toString(16)}}`);
}
