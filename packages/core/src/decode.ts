/**
 * Reads bytes as the text that someone saved: UTF-8 or UTF-16, with or without a byte order mark,
 * and Windows-1252 where they are not valid UTF-8. A byte order mark outranks `charset`.
 */
export function decodeText(bytes: Uint8Array, charset?: string): string {
  const encoding = markedEncoding(bytes) ?? known(charset) ?? unmarkedUtf16(bytes);
  if (encoding !== undefined) return decode(bytes, encoding);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return decodeMixed(bytes);
  }
}

/** One line typed in another encoding must not garble the rest, so each line is judged alone. */
function decodeMixed(bytes: Uint8Array): string {
  const asUtf8 = new TextDecoder().decode(bytes).split("\n");
  const asLegacy = decode(bytes, "windows-1252").split("\n");
  // A replacement character that was saved as such is valid UTF-8, and Windows-1252 reads it as "ï¿½".
  const isValid = (line: string, legacy = "") => line.split("\ufffd").length === legacy.split("ï¿½").length;
  return asUtf8.map((line, at) => (isValid(line, asLegacy[at]) ? line : asLegacy[at])).join("\n");
}

/** Without `stream`, some Node releases read Windows-1252 as Latin-1, and lose "€" and curly quotes. */
function decode(bytes: Uint8Array, encoding: string): string {
  const decoder = new TextDecoder(encoding);
  return decoder.decode(bytes, { stream: true }) + decoder.decode();
}

function markedEncoding([first, second, third]: Uint8Array): string | undefined {
  if (first === 0xff && second === 0xfe) return "utf-16le";
  if (first === 0xfe && second === 0xff) return "utf-16be";
  return first === 0xef && second === 0xbb && third === 0xbf ? "utf-8" : undefined;
}

function known(charset: string | undefined): string | undefined {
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
