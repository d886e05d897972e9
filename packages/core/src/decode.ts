/**
 * Reads bytes as text, with the platform's decoders. The first of these that applies chooses one: a byte
 * order mark, `charset`, the zero bytes of UTF-16, valid UTF-8, and last Windows-1252, which extends Latin-1.
 * Stored fingerprints depend on these choices, so changing one would wake watches for nothing.
 */
export function decodeText(bytes: Uint8Array, charset?: string): string {
  const encoding = encodingOf(bytes, charset);
  const text = decode(bytes, encoding);
  if (encoding !== undefined || !text.includes("\ufffd")) return text;

  // Only the lines with invalid bytes fall back, so that one stray byte does not garble the rest.
  // U+FFFD marks such a byte, unless the file really holds that character, which Windows-1252 reads as "ï¿½".
  const legacy = decode(bytes, "windows-1252").split("\n");
  const choose = (line: string, other = "") =>
    line.split("\ufffd").length === other.split("ï¿½").length ? line : other;
  return text
    .split("\n")
    .map((line, at) => choose(line, legacy[at]))
    .join("\n");
}

/** The encoding of a whole text, told from its start. With `undefined`, each line is UTF-8 or Windows-1252. */
export function encodingOf(bytes: Uint8Array, charset?: string): string | undefined {
  const [first, second, third] = bytes;
  if (first === 0xff && second === 0xfe) return "utf-16le";
  if (first === 0xfe && second === 0xff) return "utf-16be";
  if (first === 0xef && second === 0xbb && third === 0xbf) return "utf-8";
  return knownCharset(charset) ?? unmarkedUtf16(bytes);
}

/** Without `stream`, some Node releases read Windows-1252 as Latin-1, and lose "€" and curly quotes. */
function decode(bytes: Uint8Array, encoding: string | undefined): string {
  const decoder = new TextDecoder(encoding);
  return decoder.decode(bytes, { stream: encoding !== undefined }) + decoder.decode();
}

function knownCharset(charset: string | undefined): string | undefined {
  try {
    return charset === undefined ? undefined : new TextDecoder(charset).encoding;
  } catch {
    return undefined;
  }
}

/** Mostly Latin text in UTF-16 has a zero in every other byte, which no other text has. */
function unmarkedUtf16(bytes: Uint8Array): string | undefined {
  if (bytes.length < 4 || bytes.length % 2 === 1) return undefined;
  const sample = bytes.subarray(0, 256);
  if (!sample.includes(0)) return undefined;
  const zeros = (parity: number) => sample.filter((byte, at) => byte === 0 && at % 2 === parity).length;
  const most = sample.length * 0.35;
  // A few characters, such as "😀" and "─", have their zero in the other byte. None has two.
  if (sample.some((byte, at) => at % 2 === 0 && byte === 0 && sample[at + 1] === 0)) return undefined;
  if (zeros(1) > most) return "utf-16le";
  return zeros(0) > most ? "utf-16be" : undefined;
}
