/** One recorded poll. */
export interface Row {
  at: number;
  watch: string;
  /** What `text` is: the state itself, the state as stable JSON, or why the poll failed. A journal's cannot-measure is `blind`. */
  kind: "text" | "json" | "error" | "blind";
  text: string;
}

/** By time, then by watch, so that the order of a file never shows in the result. */
export function inTimeOrder(a: Pick<Row, "at" | "watch">, b: Pick<Row, "at" | "watch">): number {
  return a.at - b.at || (a.watch === b.watch ? 0 : a.watch < b.watch ? -1 : 1);
}
