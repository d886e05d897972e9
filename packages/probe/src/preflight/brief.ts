import type { WatchError } from "@watch/core";
import { byteLength, count, fail, quote } from "@watch/core/internal";
import { ok, type Result } from "neverthrow";

/** The host cuts `loop.md` here, without a word. */
export const MAX_BRIEF_BYTES = 25_000;

export interface BriefOptions {
  readonly name: string;
  /** The watch's wake prompt, from `wakePrompt`. */
  readonly prompt: string;
  /** The text of the file that the brief would replace, if there is one. */
  readonly existing?: string | undefined;
}

/**
 * The watch that a brief was written for, or `undefined` for someone else's file, which must not be overwritten
 * or removed.
 */
export function briefOwner(text: string): string | undefined {
  return /^\s*<!-- watchctl brief: ([a-z0-9._-]{1,64}) -->/.exec(text)?.[1];
}

/** The `loop.md` that has a host's scheduler run one pass at each fire. */
export function renderBrief({ name, prompt, existing = "" }: BriefOptions): Result<string, WatchError> {
  const marker = `<!-- watchctl brief: ${name} -->`;
  if (briefOwner(marker) !== name) {
    return fail("bad-name", `${quote(name)} is not a watch's name. Use up to 64 of a-z 0-9 . _ -`);
  }
  const owner = briefOwner(existing);
  if (existing.trim() !== "" && owner !== name) {
    const whose = owner ? `is the brief of the watch ${quote(owner)}` : "was not written by watchctl";
    return fail("brief-not-ours", `loop.md ${whose}, so it was left alone. Move it away first.`);
  }
  const brief = `${marker}
# One pass of the watch ${name}

${prompt.trim()}

## Steps

1. Run \`watchctl pass begin ${name}\`. It measures the board afresh: trust it over what you remember.
2. If it shows no wake, there is nothing to do. Run \`watchctl pass end ${name} --quiet\` and stop. Do not look for work.
3. Otherwise act on what changed, within the standing lines. Run anything that changes the watched system
   through \`watchctl intervene ${name}\`, and record what a successor needs with \`watchctl ledger add ${name}\`.
4. Run \`watchctl pass end ${name}\`. Until you do, the same wake comes again.
`;
  const bytes = byteLength(brief);
  if (bytes <= MAX_BRIEF_BYTES) return ok(brief);
  const advice = "Shorten or retire some prohibitions.";
  return fail(
    "brief-too-large",
    `The brief has ${count(bytes, "byte")}, and the host cuts it at 25,000. ${advice}`,
  );
}
