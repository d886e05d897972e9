let heard: string[] | undefined;

/**
 * Runs `work`, adding to `warnings` what any expression that it evaluates has to warn of. A `select` or a
 * predicate gives only its answer, and may be wrapped by other functions, so its warnings travel beside the call.
 */
export function hearing<Result>(warnings: string[], work: () => Result): Result {
  const outer = heard;
  heard = warnings;
  try {
    return work();
  } finally {
    heard = outer;
  }
}

export function raiseWarning(warning: string): void {
  if (heard && !heard.includes(warning)) heard.push(warning);
}

/** Adds warnings to those that a reading or a verdict has, once each. */
export function withWarnings<Subject extends object>(
  subject: Subject & { readonly warnings?: readonly string[] },
  warnings: readonly string[],
): Subject {
  if (warnings.length === 0) return subject;
  return { ...subject, warnings: [...new Set([...(subject.warnings ?? []), ...warnings])] };
}
