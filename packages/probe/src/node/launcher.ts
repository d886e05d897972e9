import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, constants, existsSync, mkdtempSync, openSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import type { Readable } from "node:stream";
import { readFifo } from "./fifo.ts";

/**
 * The long-lived shell that launches polls. `$1` is its private folder and `$2` the prelude.
 * For each poll it reads a folder and a command, prints the exit status, and at the next empty
 * field ends whatever is left of the poll's group.
 *
 * Descriptor 3 is a lifeline: Node never writes to it, and the system closes it however Node ends.
 * Each signal cleans up for itself, because one can arrive in the middle of the EXIT trap.
 *
 * Output goes through named pipes, because a program cannot open `/dev/stdout` on Node's sockets,
 * and because the end of a pipe proves that nothing is left to write into the next poll.
 */
const LAUNCHER = `
trap '[ -z "$__watch_busy" ] || kill -KILL -- "-$!"; command -p rm -rf -- "$1"; exit' EXIT TERM HUP INT PIPE
{ read -r -u 3; kill -TERM $$; } >/dev/null &
exec 3<&-
command -p mkfifo "$1/out" "$1/err" || exit
set -m
echo ready
while IFS= read -r -d '' __watch_dir && IFS= read -r -d '' __watch_command; do
  __watch_busy=1
  {
    cd -- "$__watch_dir" || exit 126
    unset OLDPWD
    exec "$BASH" -c "$2$__watch_command" bash
  } </dev/null >"$1/out" 2>"$1/err" &
  wait $!
  echo $?
  read -r -d '' || exit
  kill -KILL -- "-$!"
  __watch_busy=
done
`;

/**
 * The line that runs before a command, and writes to the file `note` if a program could not be run.
 * In the file `trace` it records each pipeline of which a stage exited non-zero, for `failureOf`.
 *
 * A pipeline's status hides its earlier stages, and `pipefail` would change what the command means.
 * So traps look at every stage, before each command and at the end of each subshell. The ERR trap
 * keeps bash from replacing a subshell with its last program, which would skip the look at its end.
 * The RETURN trap brings a look at the end of a function. Passing `$_` last leaves it as it was.
 */
function prelude(note: string, trace: string): string {
  const quoted = (path: string) => `'${path.replaceAll("'", "'\\''")}'`;
  return `${[
    `__watch_note() { [[ -e ${quoted(note)} ]] || builtin printf %.200s "$1" >${quoted(note)}; }`,
    `command_not_found_handle() { __watch_note "$1: command not found"; return 127; }`,
    // Statuses each end in a space, so a space before a digit marks a pipeline.
    `__watch_record() { case $__watch_was in *[1-9]*" "[0-9]*|*" "[1-9]*) __watch_write;;` +
      ` *) case $__watch_now in *[1-9]*" "[0-9]*|*" "[1-9]*) __watch_write;; esac;; esac;` +
      " __watch_was=$__watch_now __watch_ran=; }",
    `__watch_write() { builtin printf '%s\\37%s\\37%s\\37%s\\37%s\\0' "$BASH_SUBSHELL" "$SHELLOPTS"` +
      ` "$__watch_was" "$__watch_now" "$__watch_ran" >>${quoted(trace)}; }`,
    `__watch_end='eval "trap - DEBUG; __watch_look" "\${PIPESTATUS[@]}" "_; __watch_record"'`,
    `__watch_look() { __watch_now=; while (($# > 1)); do __watch_now+="$1 "; case $1 in` +
      ` 126) __watch_note "a program could not be executed";;` +
      ` 127) __watch_note "a program was not found";; esac; shift; done;` +
      ` [[ $__watch_now == "$__watch_was" ]] || __watch_record;` +
      ` [[ $__watch_level == "$BASH_SUBSHELL" ]] ||` +
      ` { __watch_level=$BASH_SUBSHELL __watch_ran= __watch_last=; trap "$__watch_end" EXIT; };` +
      ` [[ $BASH_COMMAND == "$__watch_last" ]] ||` +
      ` { __watch_last=$BASH_COMMAND; __watch_ran+=\${BASH_COMMAND:0:200}$'\\37'; }; }`,
    "__watch_level= __watch_was= __watch_ran= __watch_last=",
    "set -ET",
    `trap ': "$_"' ERR RETURN`,
    `trap '__watch_look "\${PIPESTATUS[@]}" "$_"' DEBUG`,
  ].join("; ")}\n`;
}

/** Reads a file that the prelude may have written, and removes it for the next poll. */
function collect(path: string): string | undefined {
  if (!existsSync(path)) return undefined;
  const text = readFileSync(path, "utf8");
  rmSync(path);
  return text;
}

/** How long background jobs may go on writing after their shell has ended. */
const GRACE = 500;

export interface Job {
  command: string;
  dir: string;
  onStdout(chunk: Buffer): void;
  onStderr(chunk: Buffer): void;
}

export interface Ending {
  exit: number;
  /** Says which program could not be run, if one could not. */
  unrunnable: string | undefined;
  trace: string;
}

/** A small bash that starts one poll at a time, since a fork costs Node more the larger it grows. */
export class Launcher {
  readonly #folder = mkdtempSync(join(resolve(tmpdir()), "watch-shell-"));
  readonly #note = join(this.#folder, "note");
  readonly #trace = join(this.#folder, "trace");
  readonly #child: ChildProcess;
  readonly #ready: Promise<unknown>;
  #waiting: { resolve(line: string): void; reject(reason: unknown): void } | undefined;
  #pipes: Readable[] = [];
  #closed: { reason: unknown } | undefined;

  constructor(environment: NodeJS.ProcessEnv) {
    // These two would change how the launcher itself runs. `-p` keeps it from reading BASH_ENV.
    const { SHELLOPTS, TMOUT, ...env } = environment;
    const args = ["--norc", "-p", "-c", LAUNCHER, "bash", this.#folder, prelude(this.#note, this.#trace)];
    // Detached, it outlives a signal to Node's whole group, and so can still end the poll.
    const stdio = ["pipe", "pipe", "ignore", "pipe"] as const;
    this.#child = spawn("bash", args, { cwd: "/", env, detached: true, stdio: [...stdio] });
    this.#ready = this.#nextLine();

    const lost = (message: string) => {
      this.close(new Error(message));
      rmSync(this.#folder, { recursive: true, force: true });
    };
    this.#child.on("error", ({ message }) => lost(`Cannot start bash (${message}). Is it on the PATH?`));
    this.#child.on("exit", () => lost("The shell that started the command ended before it."));
    this.#child.stdout?.on("data", (line: Buffer) => this.#waiting?.resolve(line.toString()));
    this.#child.unref();
    for (const stream of this.#child.stdio ?? []) {
      stream?.on("error", () => this.close());
      // On Bun these are not all sockets, but those that hold the process open have the method.
      if (stream && "unref" in stream && typeof stream.unref === "function") stream.unref();
    }
  }

  /** False once it is closed, or its folder has been cleaned away. */
  get usable(): boolean {
    return this.#closed === undefined && existsSync(join(this.#folder, "out"));
  }

  /** Runs a command to its end. It does not keep Node alive: the caller's deadline does. */
  async run({ command, dir, onStdout, onStderr }: Job): Promise<Ending> {
    await this.#ready;
    this.#throwIfClosed();
    this.#pipes = [];
    const writers: number[] = [];
    let drained: Promise<unknown>;
    let exit: number;
    try {
      drained = Promise.all([this.#open("out", onStdout, writers), this.#open("err", onStderr, writers)]);
      this.#child.stdin?.write(`${dir}\0${command}\0`);
      exit = Number(await this.#nextLine());
    } finally {
      for (const writer of writers) closeSync(writer);
    }

    const grace = setTimeout(() => setImmediate(() => this.#dropPipes()), GRACE);
    await drained;
    clearTimeout(grace);
    this.#throwIfClosed();

    const ending = { exit, unrunnable: collect(this.#note), trace: collect(this.#trace) ?? "" };
    // Whatever still holds a pipe may have left the group, and must not write into another poll.
    if (this.#pipes.every((pipe) => pipe.readableEnded)) this.#child.stdin?.write("\0");
    else this.close();
    return ending;
  }

  /** Ends the launcher and the group of its running poll, which fails with `reason`. */
  close(reason: unknown = new Error("The shell that started the command was closed.")): void {
    if (this.#closed) return;
    this.#closed = { reason };
    this.#waiting?.reject(reason);
    this.#dropPipes();
    for (const stream of this.#child.stdio ?? []) stream?.destroy();
  }

  #throwIfClosed(): void {
    if (this.#closed) throw this.#closed.reason;
  }

  #nextLine(): Promise<string> {
    return new Promise((resolve, reject) => {
      this.#waiting = { resolve, reject };
    });
  }

  /** A pipe with no writer reads as ended, so Node holds one until the poll's shell has come and gone. */
  #open(name: string, onData: (chunk: Buffer) => void, writers: number[]): Promise<unknown> {
    const path = join(this.#folder, name);
    const pipe = readFifo(path);
    this.#pipes.push(pipe);
    writers.push(openSync(path, constants.O_WRONLY | constants.O_NONBLOCK));
    pipe.on("data", onData).on("error", (error) => this.close(error));
    return new Promise((closed) => pipe.on("close", closed));
  }

  #dropPipes(): void {
    for (const pipe of this.#pipes) pipe.destroy();
  }
}
