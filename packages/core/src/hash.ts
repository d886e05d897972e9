import xxhash, { type XXHashAPI } from "xxhash-wasm";
import { messageOf, WatchError } from "./error.ts";

/** Longer texts are streamed, because WebAssembly memory grows to fit its input and never shrinks. */
const CHUNK = 64 * 1024;

let loading: Promise<XXHashAPI> | undefined;

function loadHash(): Promise<XXHashAPI> {
  loading ??= xxhash().catch((thrown) => {
    loading = undefined;
    throw new WatchError(
      "no-webassembly",
      `A watch needs WebAssembly, which could not load (${messageOf(thrown)}). For Cloudflare Workers, bundle with the "workerd" export condition, as Wrangler does. Elsewhere, allow WebAssembly.`,
    );
  });
  return loading;
}

/** xxHash64 of a text's UTF-8 bytes, as 16 hex digits. It detects change; it is not a signature. */
export async function hashText(text: string): Promise<string> {
  const { h64ToString, create64 } = await loadHash();
  if (text.length <= CHUNK) return h64ToString(text);

  const bytes = new TextEncoder().encode(text);
  const hash = create64();
  for (let at = 0; at < bytes.length; at += CHUNK) hash.update(bytes.subarray(at, at + CHUNK));
  return hash.digest().toString(16).padStart(16, "0");
}

declare const WebAssembly: { Module: new (bytes: Uint8Array) => unknown };

/** The smallest module there is. */
const EMPTY_MODULE = Uint8Array.of(0, 97, 115, 109, 1, 0, 0, 0);

/** Rejects where hashing cannot work. Where WebAssembly compiles at all, it does not wait for the real load. */
export async function requireHashing(): Promise<void> {
  try {
    new WebAssembly.Module(EMPTY_MODULE);
  } catch {
    // A Worker may compile nothing, and yet run a module that was bundled with it.
    await loadHash();
  }
}
