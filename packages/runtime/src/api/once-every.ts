/** A filter that lets each key through once in `period` milliseconds, so that a lasting fault does not flood a log. */
export function onceEvery(period: number): (key: string) => boolean {
  const passedAt = new Map<string, number>();
  return (key) => {
    const now = performance.now();
    // A map keeps the order of insertion, so the expired keys come first.
    for (const [old, at] of passedAt) {
      if (now - at < period) break;
      passedAt.delete(old);
    }
    if (passedAt.has(key)) return false;
    passedAt.set(key, now);
    return true;
  };
}
