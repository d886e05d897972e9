import { oneLine } from "@watch/core/internal";

/** Cuts two long texts around the place where they first differ, keeping `before` characters ahead of it and at most `length` in all. */
export function aroundDifference(a: string, b: string, before: number, length: number): [string, string] {
  const shorter = Math.min(a.length, b.length);
  let same = 0;
  while (same < shorter && a.charCodeAt(same) === b.charCodeAt(same)) same++;
  let sameEnd = 0;
  while (
    sameEnd < shorter - same &&
    a.charCodeAt(a.length - 1 - sameEnd) === b.charCodeAt(b.length - 1 - sameEnd)
  )
    sameEnd++;

  const start = same <= before + 1 ? 0 : same - before + Number(isSecondHalf(a, same - before));
  const cut = (text: string) => {
    const wanted = sameEnd <= before + 1 ? text.length : text.length - sameEnd + before;
    const limit = Math.min(wanted, Math.max(start + length - 2, same + 2));
    const end = limit - Number(isSecondHalf(text, limit));
    return `${start > 0 ? "…" : ""}${text.slice(start, end)}${end < text.length ? "…" : ""}`;
  };
  return [cut(a), cut(b)];
}

const isSecondHalf = (text: string, at: number) => /[\udc00-\udfff]/.test(text[at] ?? "");

const shown = (text: string, room?: number) => (text === "" ? "(empty)" : oneLine(text, room));

/** Two different texts as `A → B`, in about `room` characters. The sides never read alike. */
export function contrast(a: string, b: string, room: number): string {
  const half = Math.max(12, Math.floor((room - " → ".length) / 2));
  const fits = a.length + b.length <= 2 * half;
  const [from, to] = fits ? [a, b] : aroundDifference(a, b, Math.floor(half / 3), half);
  const [left, right] = [shown(from, fits ? 2 * half : half), shown(to, fits ? 2 * half : half)];
  if (left.replace(/\s+/g, " ").trim() !== right.replace(/\s+/g, " ").trim()) return `${left} → ${right}`;
  // They differ only in what cannot be seen, such as a tab for a space, so that is spelt out.
  return aroundDifference(a, b, 4, 16).map(spelt).join(" → ");
}

const spelt = (text: string) =>
  JSON.stringify(text).replace(
    /[^ -~…]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
