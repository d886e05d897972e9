const listeners = new WeakMap<AbortSignal, Set<() => void>>();

/** Listens for an abort. A signal gets one real listener, since those are slow to add and Node warns past ten. */
export function onAbort(signal: AbortSignal | undefined, listener: () => void): () => void {
  if (!signal) return () => undefined;
  const all = listeners.get(signal) ?? startListening(signal);
  all.add(listener);
  return () => void all.delete(listener);
}

/** Inside `onAbort`, the real listener would keep the first caller's, and all that it holds, for as long as the signal. */
function startListening(signal: AbortSignal): Set<() => void> {
  const all = new Set<() => void>();
  listeners.set(signal, all);
  signal.addEventListener("abort", () => {
    for (const each of all) each();
  });
  return all;
}
