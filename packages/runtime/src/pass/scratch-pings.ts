import type { WatchError } from "@watch/core";
import type { PingKey, ResolveOptions } from "@watch/ping";
import { decidePing, type PingRequest } from "../pings/pinging.ts";
import type { Run } from "../running/run.ts";
import { noting } from "./noting.ts";
import type { Pass, Pinged } from "./pass.ts";

export interface ScratchPings {
  methods: Pick<Pass, "ping" | "notify" | "resolve" | "resolveWith">;
  requests: readonly PingRequest[];
}

/** The pings as `act` sees them: each call is answered at once, and decided again at the commit. */
export function scratchPings(
  { books: { book }, clock }: Run,
  refused: (what: string, error: WatchError) => void,
): ScratchPings {
  let { pings } = book;
  const requests: PingRequest[] = [];

  const request = (asked: PingRequest): Pinged => {
    const at = clock.now();
    return decidePing({ pings, gap: book.gap }, asked, at)
      .map(({ pings: next, reason, id, warnings }) => {
        pings = next;
        requests.push({ ...asked, at });
        return { reason, id, ...(warnings?.length && { warnings }) };
      })
      .mapErr(noting((error) => refused("ping", error)));
  };
  const resolveWith = (options: ResolveOptions, ...keys: PingKey[]) => {
    for (const key of keys) request({ type: "resolve", key, options });
  };

  return {
    requests,
    methods: {
      // Copied, because `act` may go on to change a draft and use it again.
      ping: (draft) => request({ type: "raise", draft: { ...draft } }),
      notify: (draft) => request({ type: "notify", draft: { ...draft } }),
      resolve: (...keys) => resolveWith({}, ...keys),
      resolveWith,
    },
  };
}
