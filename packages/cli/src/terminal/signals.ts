import { setMaxListeners } from "node:events";

/** Aborted by the first Ctrl-C or SIGTERM. A second one ends the process at once, as it would by default. */
export function interruption(): AbortController {
  const controller = new AbortController();
  // Any number of watches may be listening.
  setMaxListeners(0, controller.signal);
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
  const interrupt = () => {
    for (const signal of signals) process.off(signal, interrupt);
    controller.abort();
  };
  for (const signal of signals) process.on(signal, interrupt);
  return controller;
}
