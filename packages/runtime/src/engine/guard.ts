import {
  binds,
  type Call,
  type Conditions,
  guard,
  type Line,
  linesOf,
  type Policy,
  type StandingLine,
  type Verdict,
  type WatchError,
} from "@watch/core";
import { fail } from "@watch/core/internal";
import { err, ok, type Result } from "neverthrow";
import { bindingLines } from "../decide/standing.ts";
import type { Declaring } from "../model/declared-lines.ts";
import type { Runbook } from "../model/runbook.ts";
import type { Host } from "../ports/options.ts";
import { readStoredLedger, syncLedger } from "./ledger.ts";
import { measureConditions, type ReadProbe } from "./standing.ts";
import { loadBookkeeping } from "./stored-bookkeeping.ts";
import type { Writer } from "./writer.ts";

/** A call whose command is still text. */
export interface Intent extends Omit<Call, "shell"> {
  command?: string | readonly string[] | undefined;
  /** Where the command would run. Default: the project's folder. */
  cwd?: string | undefined;
}

/** Gathers what the guard's decision rests on: the prohibitions as they now stand, and the conditions of those that matter. */
export class Guard {
  constructor(
    private readonly runbook: Pick<Runbook, "conditions" | "actions"> & Declaring,
    private readonly writer: Writer,
    private readonly read: ReadProbe,
    private readonly host: Pick<Host, "dir" | "main"> = {},
  ) {}

  /** `recorded` are lines of a pass that has not committed yet. It gives an error if the prohibitions cannot be known. */
  async judge(intent: Intent, recorded: readonly Line[] = []): Promise<Result<Verdict, WatchError>> {
    const { runbook, writer, host } = this;
    const inherited = await this.#inherited();
    if (inherited.isErr()) return err(inherited.error);
    const read = async () =>
      (await syncLedger(writer, runbook)).map((ledger) => [
        ...bindingLines(writer.book, runbook, ledger),
        ...recorded,
        ...inherited.value,
      ]);
    const judge = async (lines: readonly Line[], conditions: Conditions, dir = host.dir) => {
      const { call, actions } = await this.#parse(intent, lines);
      return guard(call, { watch: writer.watch, lines, conditions, actions, dir });
    };

    // A path in one of the main checkout's prohibitions means the one there, as well as the one here.
    const there =
      host.main && inherited.value.length > 0 ? await judge(inherited.value, {}, host.main.dir) : undefined;
    if (there?.code === "prohibition") return ok(there);

    const first = await (await read()).asyncMap((lines) => judge(lines, {}));
    const conditions = await measureConditions(
      runbook.conditions,
      first.unwrapOr(undefined)?.lines ?? [],
      this.read,
    );
    // Probes take time, in which a prohibition may have been typed. Its condition is unmeasured, so it binds.
    return Object.keys(conditions).length === 0
      ? first
      : (await read()).asyncMap((lines) => judge(lines, conditions));
  }

  /** The shell parser is loaded only where there is a command, and something to match it against. */
  async #parse(
    { command, cwd = this.host.dir, ...call }: Intent,
    lines: readonly Line[],
  ): Promise<{ call: Call; actions: Policy["actions"] }> {
    const declared = this.writer.book.profile.actions ?? {};
    const matchable =
      Object.keys(declared).length > 0 || lines.some((line) => line.kind === "standing" && line.commands);
    if (command === undefined || !matchable) return { call, actions: declared };

    const { parseShell } = await import("@watch/core/shell");
    const home = globalThis.process?.env.HOME;
    const variables =
      call.subject === undefined ? undefined : { 1: call.subject, WATCH_SUBJECT: call.subject };
    const actions = Object.entries(declared).map(
      ([name, action]) =>
        [
          name,
          {
            ...action,
            shell:
              action.command === undefined
                ? undefined
                : parseShell(action.command, { cwd: this.host.dir, home }),
          },
        ] as const,
    );
    return {
      call: { ...call, shell: parseShell(command, { cwd, home, variables }) },
      actions: Object.fromEntries(actions),
    };
  }

  /** The main checkout's lines that bind now. Their conditions are about that folder, so they are measured in it. */
  async #inherited(): Promise<Result<StandingLine[], WatchError>> {
    const { runbook, writer, host } = this;
    if (!host.main) return ok([]);
    const { store, dir } = host.main;
    const { book } = await loadBookkeeping(store, writer.watch);
    if (book?.end?.event === "gone") return ok([]);
    const loaded = await readStoredLedger({ store, watch: writer.watch, rules: runbook.rules });
    if (loaded.isErr() || (book?.hasLedger && !loaded.value.stored)) {
      const cause = loaded.isErr() ? loaded.error.message : "It is missing.";
      return fail("damaged-ledger", `The ledger in the main checkout, ${dir}, cannot be read. ${cause}`);
    }
    const lines = [
      ...linesOf(loaded.value.ledger),
      ...(book?.declared.flatMap(({ unwritten }) => unwritten ?? []) ?? []),
    ].filter((line) => line.kind === "standing");
    const conditions = await measureConditions(runbook.conditions, lines, (probe) =>
      this.read(probe, undefined, dir),
    );
    return ok(lines.filter((line) => binds(line, conditions)).map((line) => ({ ...line, while: undefined })));
  }
}
