/** What the other `@watch` packages share. It is not for consumers, and may change in any release. */

export {
  type LedgerHome,
  loadHistory,
  pruneLedger,
  readStoredLedger,
  reviseLedger,
  sendLine,
} from "./ledger/ledger-store.ts";
export { Scores, storedLatency } from "./measuring/scores.ts";
export { type Requested, requestPing, retryPings } from "./pings/ping-edits.ts";
export type { PingRequest } from "./pings/pinging.ts";
export { runbookFor } from "./runbook/template.ts";
export { runShift } from "./running/shift.ts";
export { needsAttention, statusOrArmed } from "./status.ts";
export { BOOKKEEPING, checkName, JOURNAL, LEDGER } from "./store/names.ts";
export { revise } from "./store/revise.ts";
export { PASSING } from "./store/store.ts";
