import type { Measured } from "@watch/core";
import { clip, formatTime, own, tag } from "@watch/core/internal";
import { type Change, changeText, type Gate, type Move } from "@watch/probe";
import { ABSENT, LISTED } from "@watch/probe/internal";
import type { Board, Changes } from "../model/board.ts";
import type { Bookkeeping } from "../model/bookkeeping.ts";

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
    const healthy = track?.health && healthOf(gate, subject);
    const taken = {
      subject,
      source,
      at: formatTime(track?.at ?? gate.polledAt ?? 0),
      ...(healthy !== undefined && { healthy }),
    };
    if (track?.state?.kind !== "value") {
      return [subject, { measured: false, error: track?.failing ?? "It has not been polled.", ...taken }];
    }
    if (track.state.fingerprint === LISTED)
      return [subject, { ...setReading(gate, subject), raw: latest.get(subject)?.raw, ...taken }];
    const { kind, json, ...state } = track.state;
    const items = track.stream && (moves.find(({ check }) => check === subject)?.backlog?.items ?? []);
    const polled = latest.get(subject);
    if (!items && polled?.fingerprint === state.fingerprint && polled.text === state.text)
      return [subject, { ...polled, ...state, subject, ...(healthy !== undefined && { healthy }) }];
    const value = items ?? stateValue(track.state);
    return [subject, { measured: true, value, raw: value, ...state, ...taken }];
  });
  return Object.fromEntries(readings);
}

/** A set is healthy while its listing and every item are. */
function healthOf({ tracks }: Gate, check: string): boolean {
  return Object.entries(tracks).every(
    ([name, { inSet, health }]) => (inSet?.check ?? name) !== check || health?.healthy !== false,
  );
}

function setReading({ tracks }: Gate, check: string) {
  const items = Object.values(tracks).flatMap(({ inSet, state }) =>
    inSet?.check === check && state && state.fingerprint !== ABSENT
      ? [[inSet.item, stateValue(state)] as const]
      : [],
  );
  const value = Object.fromEntries(items);
  const text = JSON.stringify(value, null, 2);
  return { measured: true, value, text, fingerprint: tag(text) } as const;
}

/** `changes` describes `moves`, one for one. */
export function typedChanges(moves: readonly Move[], changes: readonly Change[]): Changes {
  const typed = new Map<string, Changes[string]>();
  for (const [index, change] of changes.entries()) {
    const { from, to, backlog, item } = moves[index] ?? {};
    if (
      item !== undefined ||
      (from?.fingerprint === LISTED && to?.kind !== "value") ||
      to?.fingerprint === LISTED
    ) {
      if (!typed.has(change.check)) typed.set(change.check, setChange(moves, changes, change.check));
    } else {
      const values = backlog
        ? { from: null, to: backlog.items }
        : { from: stateValue(from), to: stateValue(to) };
      typed.set(change.check, { ...change, ...values });
    }
  }
  return Object.fromEntries(typed);
}

/** For a set, `from` and `to` hold only the items that moved, and `added` and `removed` the keys that arrived and left. */
function setChange(moves: readonly Move[], changes: readonly Change[], check: string): Changes[string] {
  const side = (end: "from" | "to") =>
    new Map(
      moves.flatMap((move) =>
        move.check === check && move.item !== undefined && move[end]?.fingerprint !== ABSENT
          ? [[move.item, stateValue(move[end])] as const]
          : [],
      ),
    );
  const [from, to] = [side("from"), side("to")];
  const listing = changes.find((change) => change.check === check && change.item === undefined);
  return {
    ...listing,
    check,
    from: Object.fromEntries(from),
    to: listing?.error === undefined ? Object.fromEntries(to) : null,
    added: [...to.keys()].filter((key) => !from.has(key)),
    removed: [...from.keys()].filter((key) => !to.has(key)),
  };
}

function stateValue(state: Move["to"] | null | undefined): unknown {
  // The state of a stream or of a listing says only that it can be read.
  if (state?.kind !== "value" || state.fingerprint === "stream" || state.fingerprint === LISTED) return null;
  return state.json ? JSON.parse(state.text) : state.text;
}

/** A state of this length is cut where it is shown. */
const LONG = 200;

/** Gives each long reading the description of its last change, and keeps those for later passes. */
export function withChanges(
  board: Board,
  changes: readonly Change[],
  known: Bookkeeping["lastChanges"] = {},
): { board: Board; lastChanges: Bookkeeping["lastChanges"] } {
  const kept: NonNullable<Bookkeeping["lastChanges"]> = {};
  const readings = Object.entries(board).map(([name, reading]) => {
    if (!reading.measured || reading.text.length <= LONG) return [name, reading] as const;
    const { fingerprint } = reading;
    const mine = changes.filter(({ check, from }) => check === name && from !== null);
    const last = mine.length > 0 ? { fingerprint, text: changesText(mine, 400) } : own(known, name);
    if (last?.fingerprint !== fingerprint) return [name, reading] as const;
    kept[name] = last;
    return [name, { ...reading, change: last.text }] as const;
  });
  return {
    board: Object.fromEntries(readings),
    lastChanges: Object.keys(kept).length > 0 ? kept : undefined,
  };
}

function changesText(changes: readonly Change[], room: number): string {
  const texts = changes
    .slice(0, 5)
    .map(
      (change) =>
        (change.item === undefined ? "" : `[${change.item}] `) +
        changeText(change, room / Math.min(5, changes.length)),
    );
  return clip(texts.join("; "), room + 100) + (changes.length > 5 ? ` (+${changes.length - 5} more)` : "");
}
