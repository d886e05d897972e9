import type { Measured, Reading } from "@watch/core";
import { formatTime, own } from "@watch/core/internal";
import type { Change, Gate, Move, PollContext, Probe } from "@watch/probe";

/** A check is a probe, or any function that gives a value. */
export type Check = Probe | ((context: PollContext) => unknown);
export type Checks = Readonly<Record<string, Check>>;

type ValueOf<Given> =
  Given extends Probe<infer Value>
    ? Value
    : Given extends (context: PollContext) => infer Value
      ? Awaited<Value>
      : never;

/** The latest reading of every check. A reading can be given to a ping as evidence. */
export type Board<Given extends Checks = Checks> = {
  readonly [Name in keyof Given]: Reading<ValueOf<Given[Name]>> & { readonly subject: string };
};

/** The checks that moved since the last handler finished. `null` is no value: none yet, or cannot-measure. */
export type Changes<Given extends Checks = Checks> = {
  readonly [Name in keyof Given]?: Omit<Change, "from" | "to"> & {
    from: ValueOf<Given[Name]> | null;
    to: ValueOf<Given[Name]> | null;
  };
};

/**
 * The board that the gate's state stands for. After a lone failure, or while a state awaits
 * `confirm`, that is not the last poll, so `latest` is used only where the two agree.
 */
export function boardOf(
  gate: Gate,
  sources: Readonly<Record<string, string>>,
  latest: ReadonlyMap<string, Measured>,
  moves: readonly Move[],
): Board {
  const readings = Object.entries(sources).map(([subject, source]): [string, Board[string]] => {
    const track = own(gate.tracks, subject);
    const taken = { subject, source, at: formatTime(track?.at ?? gate.polledAt ?? 0) };
    if (track?.state?.kind !== "value") {
      return [subject, { measured: false, error: track?.failing ?? "It has not been polled.", ...taken }];
    }
    const { kind, json, ...state } = track.state;
    const items = track.stream && (moves.find(({ check }) => check === subject)?.backlog?.items ?? []);
    const polled = latest.get(subject);
    if (!items && polled?.fingerprint === state.fingerprint) return [subject, { ...polled, subject }];
    const value = items ?? stateValue(track.state);
    return [subject, { measured: true, value, raw: value, ...state, ...taken }];
  });
  return Object.fromEntries(readings);
}

export function typedChanges(moves: readonly Move[], changes: readonly Change[]): Changes {
  const typed = changes.map((change) => {
    const { from, to, backlog } = moves.find(({ check }) => check === change.check) ?? {};
    const values = backlog
      ? { from: null, to: backlog.items }
      : { from: stateValue(from), to: stateValue(to) };
    return [change.check, { ...change, ...values }] as const;
  });
  return Object.fromEntries(typed);
}

function stateValue(state: Move["to"] | null | undefined): unknown {
  if (state?.kind !== "value") return null;
  return state.json ? JSON.parse(state.text) : state.text;
}
