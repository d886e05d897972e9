import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

const PATIENCE_MS = 300_000;

/** A child process, with the lines that it has printed. */
export class Program {
  readonly lines: string[] = [];
  readonly pid: number;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #closed: Promise<number | null>;
  #errors = "";
  #running = true;

  /** Its environment is bare, so no proxy or loader of the caller's reaches it. */
  constructor(
    readonly file: string,
    args: readonly string[],
    dir: string,
  ) {
    const env = { PATH: process.env.PATH, HOME: dir, TMPDIR: dir, LANG: "C.UTF-8" };
    this.#child = spawn(file, args, { cwd: dir, env });
    this.pid = this.#child.pid ?? Number.NaN;
    const complain = (text: unknown) => {
      this.#errors = `${this.#errors}${text}`.slice(-1_500);
    };
    this.#child.on("error", complain).stderr.on("data", complain);
    this.#child.stdin.on("error", complain);
    createInterface(this.#child.stdout).on("line", (line) => this.lines.push(line));
    this.#closed = new Promise((resolve) =>
      this.#child.on("close", (status) => {
        this.#running = false;
        resolve(status);
      }),
    );
  }

  /** Waits for something that needs this program to be running. */
  async until(what: string, happened: () => boolean | Promise<boolean>, pauseMs = 50): Promise<void> {
    const deadline = Date.now() + PATIENCE_MS;
    while (!(await happened())) {
      if (!this.#running) throw new Error(`${this.file} ended before ${what}. ${this.#errors}`);
      if (Date.now() > deadline) throw new Error(`Gave up waiting until ${what}. ${this.#errors}`);
      await sleep(pauseMs);
    }
  }

  /** What follows `word` on each line that starts with it. */
  said(word: string): string[] {
    return this.lines
      .filter((line) => line.startsWith(`${word} `))
      .map((line) => line.slice(word.length + 1));
  }

  /** Sends a word, which the program repeats with a number. */
  async ask(word: string): Promise<number> {
    const answered = this.said(word).length;
    this.#child.stdin.write(`${word}\n`);
    await this.until(`it gave its ${word}`, () => this.said(word).length > answered, 1);
    return Number(this.said(word)[answered]);
  }

  /** Waits for a clean exit, and gives the output. */
  async finish(): Promise<string[]> {
    const timer = setTimeout(() => void this.end(), PATIENCE_MS);
    const status = await this.#closed;
    clearTimeout(timer);
    if (status !== 0) throw new Error(`${this.file} exited with ${status}. ${this.#errors}`);
    return this.lines;
  }

  async end(): Promise<void> {
    this.#child.kill("SIGKILL");
    // A grandchild may hold the pipes open.
    for (const stream of this.#child.stdio) stream?.destroy();
    await this.#closed;
  }
}
