/** What the other `@watch` packages share. It is not for consumers, and may change in any release. */

export { storedLatency } from "./api/evidence.ts";
export { runbookFor } from "./api/instances.ts";
export { type Requested, requestPing, retryPings } from "./api/pings.ts";
export { statusOrArmed } from "./api/status.ts";
export { workFor } from "./api/work-for.ts";
export type { PingRequest } from "./decide/pings.ts";
export { needsAttention } from "./decide/status.ts";
export { revise } from "./engine/documents.ts";
export { EvidenceStore } from "./engine/evidence.ts";
export {
  type LedgerLocation,
  loadHistory,
  pruneLedger,
  readStoredLedger,
  reviseLedger,
  sendLine,
} from "./engine/ledger.ts";
export { BOOKKEEPING, checkName, JOURNAL, LEDGER } from "./model/names.ts";
export { IDLE_CLAIMANT } from "./ports/store.ts";
