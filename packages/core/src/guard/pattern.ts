import { ok, type Result } from "neverthrow";
import { fail, type WatchError } from "../error.ts";
import { quote } from "../text.ts";

const MAX_PATTERN_LENGTH = 1000;
const QUOTED = /"[^"]*"|'[^']*'/g;

/** A pattern's words. Quotes keep a word with spaces together. */
export function patternWords(pattern: string): string[] {
  const words = pattern.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [];
  return words.map((word) => word.replace(QUOTED, (quoted) => quoted.slice(1, -1)));
}

/** Refuses a command pattern that could never match what its writer meant. */
export function checkPattern(pattern: string): Result<void, WatchError> {
  const fault = faultOf(pattern);
  return fault ? fail("bad-pattern", `The command pattern ${quote(pattern)} ${fault}`) : ok(undefined);
}

function faultOf(pattern: string): string | undefined {
  if (pattern.length > MAX_PATTERN_LENGTH)
    return `is over ${MAX_PATTERN_LENGTH} characters. Give only the program and the words that matter.`;
  const [program] = patternWords(pattern);
  const bare = pattern.replace(QUOTED, "");
  if (!program) return 'is empty. Give a program and the words that matter, such as "kubectl delete".';
  if (/["']/.test(bare)) return "has a quote that is never closed. Close it, or take it out.";
  if (/[|&;<>()\n]/.test(bare.trim()))
    return "has shell syntax, but a pattern is the words of one command. Give each command its own pattern.";
  if (/[$`]/.test(bare))
    return "has a variable or a substitution, which is never expanded. Write the value, or *.";
  if (/^\^|\\|\{.*,.*\}/.test(bare))
    return "is not plain words. The only wildcard is *; quote a word that has spaces, and give each choice its own pattern.";
  if (/^-|^\w+=|\/$/.test(program))
    return 'does not start with a program. Put its name first, as in "git push --force".';
  return undefined;
}
