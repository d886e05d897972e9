/** Characters that move a cursor, break a line or reorder the text around them. */
const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]/gu;

const spell = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Spells out control characters, other than line feeds and tabs, so that a terminal shows them. */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, (found) => (found === "\n" || found === "\t" ? found : spell(found)));
}

/** Cuts to `max` UTF-16 units, ending with an ellipsis, and never inside a surrogate pair. */
export function clip(text: string, max: number): string {
  if (text.length <= max) return text;
  return `${text.slice(0, Math.max(0, max - 1)).replace(/[\ud800-\udbff]$/, "")}…`;
}

/** Watched text as one inert line of at most `max` units. */
export function oneLine(text: string, max = Number.POSITIVE_INFINITY): string {
  return clip(printable(clip(text, max).replace(/\r?\n/g, " ⏎ ").replaceAll("\t", " ")), max);
}

/** A user's value, made short and safe for an error message. */
export function quote(text: string): string {
  return `"${oneLine(text, 80)}"`;
}

/** `count(2, "wake")` is "2 wakes". */
export function count(amount: number, noun: string, plural = `${noun}s`): string {
  return `${String(amount).replace(/\B(?=(\d{3})+$)/g, ",")} ${amount === 1 ? noun : plural}`;
}

export function byteLength(text: string): number {
  return /^[ -~\n]*$/.test(text) ? text.length : new TextEncoder().encode(text).length;
}

/** Whether a text is over `max` bytes of UTF-8. It encodes only when the length cannot tell. */
export function exceedsBytes(text: string, max: number): boolean {
  return text.length > max || (text.length * 3 > max && byteLength(text) > max);
}
