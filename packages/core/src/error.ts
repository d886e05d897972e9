import { err, ok, type Result } from "neverthrow";

/**
 * The error in every failed `Result`, and the one thrown by a wrong definition. `code` is stable;
 * `message` names the cause and the fix.
 */
export class WatchError extends Error {
  override readonly name = "WatchError";

  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/** Compares by name, because a process can hold both the ESM and the CommonJS build. */
export function isWatchError(thrown: unknown): thrown is WatchError {
  return thrown instanceof Error && thrown.name === "WatchError";
}

export function messageOf(thrown: unknown): string {
  if (typeof thrown === "object" && thrown !== null && "message" in thrown) return String(thrown.message);
  return String(thrown);
}

/** The `code` of a system or library error, such as `ENOENT`. */
export function codeOf(thrown: unknown): string | undefined {
  return typeof thrown === "object" && thrown !== null && "code" in thrown ? String(thrown.code) : undefined;
}

/** Keeps a `WatchError` as it is, and files anything else under `code`. */
export function toWatchError(thrown: unknown, code = "unexpected"): WatchError {
  return isWatchError(thrown) ? thrown : new WatchError(code, messageOf(thrown));
}

/** For code whose caller reports failure by catching: definitions, and the inside of an operation. */
export function orThrow<Value>(result: Result<Value, WatchError>): Value {
  if (result.isErr()) throw result.error;
  return result.value;
}

/** Runs work that reports failure by throwing, and gives its outcome as a `Result`. */
export async function toResult<Value>(work: () => Promise<Value>): Promise<Result<Value, WatchError>> {
  try {
    return ok(await work());
  } catch (thrown) {
    return err(toWatchError(thrown));
  }
}

export function fail(code: string, message: string): Result<never, WatchError> {
  return err(new WatchError(code, message));
}
