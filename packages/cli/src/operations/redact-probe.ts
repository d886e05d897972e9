import { findSecrets, hideCredentials } from "@watch/core/internal";
import type { Probe } from "@watch/probe";
import type { JsonCheck } from "@watch/runtime/node/internal";

/** Hiding a shorter text wherever it occurs would hide real output. */
const SHORTEST_SECRET = 4;

/** Keeps the credentials that are written in a command out of its address, its errors and its output. */
export function redactProbe(probe: Probe, check?: JsonCheck): Probe {
  const written = findSecrets(check?.command ?? probe.source);
  if (written.length === 0) return probe;
  const secrets = written.filter(({ length }) => length >= SHORTEST_SECRET);
  const hide = (text: string) => secrets.reduce((safe, secret) => safe.replaceAll(secret, "***"), text);
  const source = hideCredentials(probe.source);
  return {
    ...probe,
    source,
    async read(context) {
      const reading = await probe.read(context);
      if (!reading.measured) return { ...reading, source, error: hide(reading.error) };
      const value: unknown = JSON.parse(JSON.stringify(reading.value), (_, item: unknown) =>
        typeof item === "string" ? hide(item) : item,
      );
      return {
        ...reading,
        source,
        value,
        text: hide(reading.text),
        ...(reading.stderr && { stderr: hide(reading.stderr) }),
      };
    },
  };
}
