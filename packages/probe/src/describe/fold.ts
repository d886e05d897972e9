/** A line of a log that stands for `count` of them, which differ only in numbers. */
export interface Folded {
  line: string;
  count: number;
}

/** Two lines that are alike are both shown, since folding them would save little and hide one. */
const FOLD_FROM = 3;

const GRAVITY = [
  /\b(fatal|panic|emerg(ency)?|alert|crit(ical)?|segfault|out of memory|oom)\b/i,
  /(error|exception)\b|\b(err|traceback|severe|fail(ed|ure)?)\b/i,
  /\bwarn(ing)?\b/i,
];

export function gravityOf(line: string): number {
  const rank = GRAVITY.findIndex((words) => words.test(line.slice(0, 1000)));
  return rank < 0 ? GRAVITY.length : rank;
}

/** Tracebacks that start alike differ in their last line. */
function endsOf(item: string): string {
  const lastLine = item.lastIndexOf("\n");
  return item.slice(0, 1000) + (lastLine < 0 ? "" : item.slice(lastLine, lastLine + 1000));
}

/** A word of hexadecimal digits with a number in it, such as a request's id, counts as a number. */
export const shapeOf = (line: string) => endsOf(line).replace(/\b(?=[a-f]{0,64}\d)[\da-f]{4,}\b|\d+/gi, "0");

/** Folds a log's lines, the gravest and then the rarest first. Lines that are equal in both keep their order. */
export function fold(lines: readonly string[]): Folded[] {
  const groups = new Map<string, string[]>();
  for (const line of lines) {
    const shape = shapeOf(line);
    if (!groups.get(shape)?.push(line)) groups.set(shape, [line]);
  }
  const folded = [...groups.values()].flatMap((alike) =>
    alike.length < FOLD_FROM
      ? alike.map((line) => ({ line, count: 1 }))
      : { line: alike[0] ?? "", count: alike.length },
  );
  return folded
    .map((one) => ({ one, gravity: gravityOf(one.line) }))
    .sort((a, b) => a.gravity - b.gravity || a.one.count - b.one.count)
    .map(({ one }) => one);
}
