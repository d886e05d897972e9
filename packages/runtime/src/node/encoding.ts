const MARKS = { utf8: [0xef, 0xbb, 0xbf], utf16le: [0xff, 0xfe], utf16be: [0xfe, 0xff] };

/** Encodes a text with the byte order mark, if any, that its file was saved with, so untouched lines keep their bytes. */
export function encodeLike(old: Uint8Array | undefined, text: string): Buffer {
  const marked = (mark: number[]) => mark.every((byte, at) => old?.[at] === byte);
  if (marked(MARKS.utf8)) return Buffer.from(`\ufeff${text}`);
  if (marked(MARKS.utf16le)) return Buffer.from(`\ufeff${text}`, "utf16le");
  if (marked(MARKS.utf16be)) return Buffer.from(`\ufeff${text}`, "utf16le").swap16();
  return Buffer.from(text);
}
