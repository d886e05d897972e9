/** What the other `@watch` packages share. It is not for consumers, and may change in any release. */

export { loadEvidence } from "./api/evidence.ts";
export { handOut, markFollowed, startFollowing } from "./api/follow.ts";
export { runbookFor } from "./api/instances.ts";
export { onceEvery } from "./api/once-every.ts";
export { workFor } from "./api/work-for.ts";
export { isApproval } from "./decide/approvals.ts";
export { inert } from "./decide/brief.ts";
export { cronsOf } from "./decide/crons.ts";
export { thresholdOf } from "./decide/thresholds.ts";
export { sendLine } from "./engine/ledger.ts";
export { loadBookkeeping } from "./engine/stored-bookkeeping.ts";
export type { Bookkeeping } from "./model/bookkeeping.ts";
export { MAX_EVENT_BYTES } from "./model/inbox.ts";
export { parseJournalLine } from "./model/journal.ts";
export { BOOKKEEPING, BOOKKEEPING_COPY, checkName, JOURNAL, LEDGER } from "./model/names.ts";
export { isSkill } from "./model/skill.ts";
export { IDLE_CLAIMANT } from "./ports/store.ts";
