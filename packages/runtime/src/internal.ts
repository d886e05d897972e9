/** What `watchctl` and the other `@watch` packages use. It is not for consumers, and may change in any release. */
export {
  editLedger,
  type LedgerHome,
  loadHistory,
  loadLedger,
  pruneLedger,
  sendLine,
} from "./ledger-store.ts";
export { Scores, storedLatency } from "./measuring/scores.ts";
export { type Requested, requestPing, retryPings } from "./operator.ts";
export type { PingRequest } from "./pinging.ts";
export { runShift } from "./shift.ts";
export { BOOKKEEPING, checkName, JOURNAL, LEDGER } from "./store/names.ts";
export { PASSING } from "./store/store.ts";
export { isTemplate, runbookFor } from "./template.ts";
