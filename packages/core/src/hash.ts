import xxhash, { type XXHashAPI } from "xxhash-wasm";

/** Longer texts are streamed, because WebAssembly memory grows to fit its input and never shrinks. */
const CHUNK = 64 * 1024;

let loading: Promise<XXHashAPI> | undefined;

/** xxHash64 of a text's UTF-8 bytes, as 16 hex digits. It detects change; it is not a signature. */
export async function hashText(text: string): Promise<string> {
  loading ??= xxhash();
  const { h64ToString, create64 } = await loading;
  if (text.length <= CHUNK) return h64ToString(text);

  const bytes = new TextEncoder().encode(text);
  const hash = create64();
  for (let at = 0; at < bytes.length; at += CHUNK) hash.update(bytes.subarray(at, at + CHUNK));
  return hash.digest().toString(16).padStart(16, "0");
}
