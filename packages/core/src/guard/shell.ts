/** One simple command that shell text would run. A wrapper such as `sudo` and what it runs are two commands. */
export interface ShellCommand {
  /** The program and its arguments, expanded. A part that cannot be worked out stands as `‹what it came from›`. */
  readonly words: readonly string[];
  /** The folder that it runs in. It is absolute, or starts with an unknown part. */
  readonly cwd: string;
  /** The words that the shell would expand as globs. */
  readonly globs?: readonly string[];
  /** It only runs other commands, which are listed too. */
  readonly wraps?: boolean;
  /** The watches whose `watchctl intervene` runs it, and so judges it. */
  readonly via?: readonly string[];
}

/** What shell text would do, as plain data. `parseShell` in `@watch/core/shell` makes one. */
export interface Shell {
  /** Text that could not be read, such as a Python program, is a command of one `‹…›` word. */
  readonly commands: readonly ShellCommand[];
  /** The files that it redirects output to, resolved. */
  readonly writes: readonly string[];
  /** Where the text starts, and what `~` stands for. */
  readonly cwd: string;
  readonly home: string;
}

/**
 * Stands for a value that is known only when the text runs. It keeps the words that the value came from, so that
 * `rm $(ls data)` is in doubt and `rm $TMP` is not. It has no character that a shell or a path gives a meaning to.
 */
export function unknown(origin: string): string {
  // Ranges stand in for \p{L}, which takes milliseconds to compile in every call of a hook.
  return `‹${origin.replace(/[^\w.\u00c0-\u1fff\u3040-\ud7ff-]+/g, "·")}›`;
}

export const isUnknown = (word: string) => word.includes("‹");

/** What comes before the first unknown part. */
export const knownStart = (word: string) => word.split("‹", 1)[0] ?? "";

export const baseName = (path: string) => path.slice(path.lastIndexOf("/") + 1);

/** The name that a program goes by, wherever it is installed. `python3.12` is `python`. */
export const programOf = (word: string) => baseName(word).replace(/^(python|pip)[\d.]+$/, "$1");

/** Stands for the project's folder when the caller names none. Paths are only compared, so any name would do. */
export const NO_FOLDER = "/‥/project";

/** A set written as words with spaces between them. */
export const setOf = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));

/** Resolves a POSIX path by its text alone. One that starts with an unknown part could be anywhere, so it stays as it is. */
export function resolvePath(from: string, path: string): string {
  const whole = /^[/‹]/.test(path) ? path : `${from}/${path}`;
  const root = whole.startsWith("/") ? "/" : "";
  const kept: string[] = [];
  for (const part of whole.split("/")) {
    if (part === "" || part === ".") continue;
    const last = kept.at(-1);
    if (part !== "..") kept.push(part);
    else if (last !== undefined && last !== ".." && !isUnknown(last)) kept.pop();
    else if (last !== undefined || !root) kept.push(part);
  }
  return root + kept.join("/") || ".";
}
