const WATCHES_A_TURN = 8;

/**
 * The file store writes synchronously. On a slow disk, a thousand watches writing at once would keep
 * the event loop from every probe's reply, so only a few may write in each of its turns.
 */
export function fairTurns(): (watch: string) => Promise<void> | undefined {
  let writing = new Set<string>();
  const waiting: { watch: string; resume(): void }[] = [];

  const nextTurn = () => {
    const admitted = waiting.splice(0, WATCHES_A_TURN);
    writing = new Set(admitted.map(({ watch }) => watch));
    if (writing.size > 0) setImmediate(nextTurn);
    for (const { resume } of admitted) resume();
  };

  return (watch) => {
    if (writing.size === 0) setImmediate(nextTurn);
    if (writing.size < WATCHES_A_TURN && waiting.length === 0) writing.add(watch);
    return writing.has(watch) ? undefined : new Promise((resume) => waiting.push({ watch, resume }));
  };
}
