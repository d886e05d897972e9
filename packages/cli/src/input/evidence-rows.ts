import { WatchError } from "@watch/core";
import { count, isWatchError, quote } from "@watch/core/internal";
import { parseRow, type Row } from "@watch/measure";
import { eachJsonRow } from "./json-rows.ts";
import { faultAt, withTextStream } from "./text-stream.ts";

const FAULTS_SHOWN = 20;

/** Visits each row of an evidence file. If any is wrong it then throws, with the lines of the first twenty. */
export function eachEvidenceRow(file: string, visit: (row: Row) => void): Promise<void> {
  return withTextStream(file, async (text) => {
    const shown: string[] = [];
    let faults = 0;
    const report = ({ message }: WatchError) => {
      if (faults++ < FAULTS_SHOWN) shown.push(message);
    };
    // Two worlds' asks with one id would be counted as one ask.
    const worlds = new Map<string, string>();
    const take = (row: Row, line: number) => {
      if (row.type !== "ask" || row.world === undefined) return visit(row);
      const first = worlds.get(row.id) ?? row.world;
      worlds.set(row.id, first);
      if (first === row.world) return visit(row);
      const fix = `the ask ${quote(row.id)} is in the world ${quote(first)} too. Give each an id of its own.`;
      report(faultAt(text.name, line, fix));
    };

    await eachJsonRow(
      text,
      (json, line) => parseRow(json, `${text.name}, line ${line}`).match((row) => take(row, line), report),
      report,
    ).catch((thrown) => {
      if (faults === 0 || !isWatchError(thrown)) throw thrown;
      report(thrown);
    });
    if (faults === 0) return;
    const lines = [
      `${text.name} has ${count(faults, "wrong row")}, so nothing in it was counted.`,
      ...shown,
      ...(faults > shown.length ? [`and ${faults - shown.length} more`] : []),
    ];
    throw new WatchError("bad-evidence", lines.join("\n  "));
  });
}
