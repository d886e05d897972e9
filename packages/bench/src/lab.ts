import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { type Outcome, outcomeSchema } from "./outcome.ts";
import { Program } from "./program.ts";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const PACKAGE = join(ROOT, "packages/bench");
export const WATCHCTL = join(ROOT, "packages/cli/bin/watchctl.cjs");

export function isInstalled(program: string): boolean {
  return (process.env.PATH ?? "").split(delimiter).some((dir) => existsSync(join(dir, program)));
}

/** The folders and processes of one run. */
export class Lab {
  /** A folder inside the package, where `@watch/*` resolves to the build. */
  readonly compiled: string;
  readonly rounds: number;
  readonly #scratch = mkdtempSync(join(tmpdir(), "watch-bench-"));
  readonly #programs: Program[] = [];
  #closed = false;

  constructor(readonly tiny: boolean) {
    this.rounds = tiny ? 1 : 3;
    const cache = join(PACKAGE, "node_modules/.cache");
    mkdirSync(cache, { recursive: true });
    this.compiled = mkdtempSync(join(cache, "run-"));
    const children = join(PACKAGE, "src/children");
    buildSync({
      entryPoints: readdirSync(children).map((file) => join(children, file)),
      outdir: this.compiled,
      outExtension: { ".js": ".mjs" },
      bundle: true,
      packages: "external",
      platform: "node",
      format: "esm",
      // The repository's own would map `@watch/*` to source.
      tsconfigRaw: {},
    });
  }

  folder(): string {
    return mkdtempSync(join(this.#scratch, "dir-"));
  }

  start(file: string, args: readonly string[], dir = this.folder()): Program {
    if (this.#closed) throw new Error("The run was stopped.");
    const program = new Program(file, args, dir);
    this.#programs.push(program);
    return program;
  }

  /** Runs a file of `children/` under plain Node, with at most 1,024 open files. */
  child(name: string, settings: object = {}, dir?: string): Program {
    const node = [process.execPath, "--expose-gc", join(this.compiled, `${name}.mjs`)];
    return this.start(
      "sh",
      ["-c", 'ulimit -n 1024 && exec "$@"', "sh", ...node, JSON.stringify(settings)],
      dir,
    );
  }

  /** Runs a child that measures itself. */
  async outcomeOf(name: string, settings: object): Promise<Outcome> {
    const lines = await this.child(name, settings).finish();
    return outcomeSchema.parse(JSON.parse(lines.join("")));
  }

  async endPrograms(): Promise<void> {
    await Promise.all(this.#programs.splice(0).map((program) => program.end()));
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.endPrograms();
    for (const dir of [this.#scratch, this.compiled])
      rmSync(dir, { recursive: true, force: true, maxRetries: 3 });
  }
}
