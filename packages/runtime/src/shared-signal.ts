const listeners = new WeakMap<AbortSignal, Set<() => void>>();

/** Listens for an abort. Thousands of watches may share one signal, and Node warns past ten listeners, so it gets one. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (!signal) return () => undefined;
  const all = listeners.get(signal) ?? new Set();
  if (!listeners.has(signal)) {
    listeners.set(signal, all);
    signal.addEventListener("abort", () => {
      for (const each of all) each();
    });
  }
  all.add(listener);
  return () => void all.delete(listener);
}
