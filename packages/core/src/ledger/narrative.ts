/** A line whose subject is the keeper's own reasoning. */
const REASONING =
  /\b(?:(?:I|we)(?: had| have|['’]ve|['’]d)?(?: \w+ly| first| now)? (?:thought|think|assumed|believed?|suspect(?:ed)?|guess(?:ed)?|realis?z?ed|figured|wondered|reasoned|concluded|misread|misjudged|mistook|w(?:as|ere) wrong)|my (?:earlier|first|initial|previous|original|last) \w+|my (?:reasoning|theory|hypothesis|assumption|mistake|guess))\b/i;

/** A line that argues, where it should state. */
const ARGUMENT =
  /\b(?:it turn(?:s|ed) out|in (?:hindsight|retrospect)|on reflection|one could argue|which proves|to be fair)\b/i;

/** The words that mark a line as narrative, if it has any. It is a hint, and never overrules an answer. */
export function findNarrative(text: string): string | undefined {
  return (REASONING.exec(text) ?? ARGUMENT.exec(text))?.[0];
}
