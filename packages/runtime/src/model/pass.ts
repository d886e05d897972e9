import type {
  BuiltInClasses,
  Conditions,
  DispatchVerdict,
  Draft,
  Duration,
  Pace,
  Placed,
  RecordLine,
  Refusal,
  SituationalLine,
  StandingLine,
  WatchError,
} from "@watch/core";
import type {
  Answer,
  Message,
  PingDecision,
  PingDraft,
  PingKey,
  ReportDraft,
  ResolveOptions,
} from "@watch/ping";
import type { Result } from "neverthrow";
import type { ActionCall, ActionDefinition } from "./action.ts";
import type { Board, Changes, Checks } from "./board.ts";
import type { Intervention, InterventionResult, OpenIntervention } from "./intervention.ts";
import type { Reason } from "./reason.ts";

export type Pinged = Result<Pick<PingDecision, "reason" | "id" | "warnings">, WatchError>;

export interface OpenPing {
  /** A key that was given as a structure is its JSON. */
  key: string;
  id: string;
  answer: Answer | null;
  /** Whether it is an ask that can no longer be answered, and never was. */
  expired: boolean;
  /** What the operator was sent. */
  message: Message;
}

/** What one call to a model cost. Tokens with no `usd` have an unknown price, which is never counted as zero. */
export type Spend = { model: string; agent?: string; hop?: string } & (
  | { usd: number | string; tokens?: Tokens }
  | { usd?: undefined; tokens: Tokens }
);

interface Tokens {
  input: number;
  output: number;
}

type WithFields<Line, Fields> = Omit<Line, "fields"> & { fields: Fields };

/** A ledger line as a pass sees it. Only a standing line binds; any other is a hint. */
export type PassLine<Fields = unknown> =
  | (WithFields<StandingLine, Fields> & { binds: boolean; outrankedBy?: CitedDocument | undefined })
  | (WithFields<SituationalLine, Fields> & { binds: false })
  | (WithFields<RecordLine, Fields> & { binds: false });

/** Work of the caller's own does not compile where the runbook names its actions. */
type WithWork<Calls> = [Calls] extends [never] ? unknown : ActionCall extends Calls ? unknown : never;

/** What `act` is given. Interventions run at once. All else that it asks for is committed when it has finished. */
export interface Pass<
  Given extends Checks = Checks,
  Classes = BuiltInClasses,
  Memo = unknown,
  Deps = unknown,
  Calls = ActionCall,
> {
  /** The wake's id, which is the same on every attempt. */
  readonly id: string;
  readonly attempt: number;
  /** When the attempt began. Under `simulate` it is the virtual time. */
  readonly now: Date;
  readonly reasons: readonly Reason[];
  /** From checks run for this pass. It does not change while `act` runs. */
  readonly board: Board<Given>;
  readonly changes: Changes<Given>;
  /** The answers that this wake brings. Each is given to one wake. */
  readonly answers: readonly Answer[];
  /** Interventions that began, and whose outcome is not known. */
  readonly openInterventions: readonly OpenIntervention[];
  /** The pings that were open when the attempt began. An ask stays open, with its answer, until it is resolved. */
  readonly openPings: readonly OpenPing[];
  readonly dispatches: readonly JudgedDispatch[];
  /** Kept between passes. Change it in place, or assign to it. */
  memo: Memo;
  readonly deps: Deps;
  /** Aborted at the timeout, or when the watch stops. */
  readonly signal: AbortSignal;

  /** The declared actions, by name. */
  readonly actions: Readonly<Record<string, Pick<ActionDefinition, "description" | "subjects" | "input">>>;

  /** All that a model with no context needs for this wake, as text of at most `limit` characters (16,000). */
  brief(options?: { limit?: number }): string;
  /** Every line of the ledger. */
  lines(): PassLine[];
  /** The lines of one class whose fields fit it. */
  lines<Name extends keyof Classes & string>(lineClass: Name): PassLine<Classes[Name]>[];
  /** Offers a line to the ledger. A refusal is journaled, and the line goes to its destination. */
  record<Name extends (keyof Classes & string) | undefined = undefined>(
    draft: Draft<Classes, Name>,
  ): Result<Placed, Refusal>;
  retire(key: string, options?: { by?: string }): Result<void, WatchError>;

  /** Tells the operator about a condition, unless it is already open. */
  ping(draft: PingDraft): Pinged;
  /** Sends a report that opens no condition. */
  notify(draft: ReportDraft): Pinged;
  /** Closes conditions. Each that was announced gets one recovery notice. */
  resolve(...keys: PingKey[]): void;
  /** The same, with no notice or with a note in it. */
  resolveWith(options: Pick<ResolveOptions, "silent" | "note">, ...keys: PingKey[]): void;

  /** Runs a declared action, unless the guard refuses it or it awaits approval, and only once for a wake. */
  intervene(call: Calls): Promise<InterventionResult>;
  /** For a runbook that declares no actions. Runs `work` unless a prohibition, the one-way door or its own limit refuses it, and only once for a wake. */
  intervene<Value>(
    intervention: Intervention<keyof Given & string> & WithWork<Calls>,
    work: (signal: AbortSignal) => Value | Promise<Value>,
  ): Promise<InterventionResult<Value>>;

  /** Reports what a call cost, and stores it at once. It counts even if `act` then fails. */
  spend(spend: Spend): Result<void, WatchError>;
  /** Waits until what was reported is stored, and says whether the day's spend is still under `maxSpend`. */
  withinBudget(): Promise<boolean>;
  /** Runs one step of the work, and records how long it took and whether it threw. `detail` says what it did, for a grader. Past its `timeout` it rejects. */
  hop<Value>(
    name: string,
    work: (signal: AbortSignal) => Value | Promise<Value>,
    options?: { timeout?: Duration; detail?(value: Value): string },
  ): Promise<Value>;
  /** Puts a warning in the journal, even if `act` then fails. */
  warn(what: string, reason: string): void;

  /** Wakes `act` again after this long, a second at least. It replaces an earlier follow-up with the same note. */
  followUp(after: Duration, note?: string): void;
  /** An active board wakes `act` at each paced one-shot, until it is placed static. */
  place(board: Pace): void;
  /** Says that there was nothing to do, so this pass counts toward the quiet streak. */
  quiet(): void;
}

/** A cited document as it is now. `text` is `null` if it cannot be read. */
export interface CitedDocument {
  path: string;
  text: string | null;
  error?: string;
  hash: string;
}

export interface JudgedDispatch {
  id: string;
  verdict: DispatchVerdict;
}

export interface Remeasured {
  conditions: Conditions;
  documents: CitedDocument[];
  /** `null` if they could not be listed. */
  dispatches: JudgedDispatch[] | null;
}
