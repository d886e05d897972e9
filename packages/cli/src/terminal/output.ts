import { printable } from "@watch/core/internal";

/** Writes a line of results. It settles once the line is out, and rejects if nobody is reading. */
export function print(text: string): Promise<void> {
  return new Promise((resolve, reject) => {
    process.stdout.write(`${printable(text)}\n`, (error) => (error ? reject(error) : resolve()));
  });
}

/** Prints a result as one line of JSON under `--json`, and in words otherwise. */
export function show<Value>(
  flags: { json?: boolean },
  value: Value,
  inWords: (value: Value) => string,
): Promise<void> {
  return print(flags.json ? JSON.stringify(value) : inWords(value));
}

export function warn(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** A line on stderr that is rewritten in place. It shows only on a terminal. */
export function statusLine(): { set(text: string): void; clear(): void } {
  let shown = "";
  const set = (text: string) => {
    if (!process.stderr.isTTY || text === shown) return;
    process.stderr.write(`\r\x1b[K${printable(text).slice(0, (process.stderr.columns || 80) - 1)}`);
    shown = text;
  };
  return { set, clear: () => set("") };
}

/** Rows as aligned columns. */
export function table(rows: readonly (readonly string[])[]): string {
  const widths =
    rows[0]?.map((_, column) => rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0)) ??
    [];
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join("  ")
        .trimEnd(),
    )
    .join("\n");
}

/** A title over indented rows, or nothing if there are none. */
export function section(title: string, rows: readonly string[]): string[] {
  return rows.length === 0 ? [] : [title, ...rows.map((row) => `  ${row}`)];
}
