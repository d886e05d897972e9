import type { Books } from "./books.ts";
import type { Poller } from "./polling.ts";
import type { Runbook } from "./runbook.ts";

/** What a poll or a pass has to work with. */
export interface Run {
  readonly runbook: Runbook;
  readonly books: Books;
  readonly poller: Poller;
  readonly dir: string | undefined;
  /** Aborted when the watch stops. */
  readonly signal: AbortSignal;
}
