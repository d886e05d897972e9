import type { WatchError } from "@watch/core";
import type { PingDecision, PingDraft, PingKey, ReportDraft } from "@watch/ping";
import type { Result } from "neverthrow";
import type { Board, Changes, Checks } from "../board.ts";
import type { Reason } from "../reason.ts";

export type Pinged = Result<Pick<PingDecision, "reason" | "id">, WatchError>;

/** What `act` is given. Nothing that it asks for is committed until `act` has finished. */
export interface Pass<Given extends Checks = Checks> {
  /** The wake's id, which is the same on every attempt. */
  readonly id: string;
  readonly attempt: number;
  readonly reasons: readonly Reason[];
  /** From checks run for this pass. It does not change while `act` runs. */
  readonly board: Board<Given>;
  readonly changes: Changes<Given>;
  /** Aborted at the timeout, or when the watch stops. */
  readonly signal: AbortSignal;

  /** Tells the operator about a condition, unless it is already open. */
  ping(draft: PingDraft): Pinged;
  /** Sends a report that opens no condition. */
  notify(draft: ReportDraft): Pinged;
  /** Closes conditions. Each that was announced gets one recovery notice. */
  resolve(...keys: PingKey[]): void;
}
