import { existsSync, realpathSync, statSync } from "node:fs";
import { type StandingLine, WatchError } from "@watch/core";
import { editSchema, jsonOrNothing, messageOf } from "@watch/core/internal";
import type { Store } from "@watch/runtime";
import { BOOKKEEPING, BOOKKEEPING_COPY } from "@watch/runtime/internal";
import { findRunbooks, mainCheckout, projectDir } from "@watch/runtime/node/internal";
import * as z from "zod/mini";
import { openProject, type Project, stemOf } from "../operations/project.ts";
import { standingLines } from "./standing-cache.ts";

/** The shared flags, with the error that kept their database from opening. */
export interface Place {
  dir?: string | undefined;
  database?: Store | undefined;
  storeFault?: unknown;
}

const words = z.optional(z.array(z.string()));

/** Only what the guard reads of the bookkeeping, since checking the whole of it would take most of its time. */
const bookSchema = z.object({
  end: z.nullable(z.object({})),
  hasLedger: z.boolean(),
  savedAt: z.optional(z.number()),
  profile: z.object({
    actions: z.optional(
      z.record(
        z.string(),
        z.object({
          command: z.optional(z.string()),
          commands: words,
          subjects: words,
          guarded: z.boolean(),
          approval: z.optional(z.boolean()),
        }),
      ),
    ),
  }),
  declared: z.array(z.object({ unwritten: z.optional(editSchema.shape.line) })),
  edits: z.array(editSchema),
  pings: z.object({
    incidents: z.array(z.object({ message: z.object({ id: z.string(), key: z.string() }) })),
  }),
});
type Book = z.infer<typeof bookSchema>;

/** An armed watch, as its store has it. */
export interface GuardedWatch {
  name: string;
  project: Project;
  /** The linked worktrees in which its prohibitions bind too. */
  worktrees: readonly string[];
  runbooks: readonly string[];
  prohibitions: readonly StandingLine[];
  actions: NonNullable<Book["profile"]["actions"]>;
  openPings: readonly { id: string; key: string }[];
  /** Its runbook has changed since a process last took it up. */
  stale: boolean;
  /** Why it may have prohibitions beyond those listed. */
  fault?: { in: "ledger" | "runbook"; message: string } | undefined;
}

export const isProhibition = (line: StandingLine) =>
  line.class === "prohibition" || line.forbids.length > 0 || line.commands !== undefined;

/** Whether it has, or may have, anything that only the operator should take away. */
export const isProtected = ({ prohibitions, actions, fault }: GuardedWatch) =>
  prohibitions.length > 0 ||
  fault?.in === "ledger" ||
  Object.values(actions).some(({ approval }) => approval);

/** An agent that has moved to another folder is still bound where its session began, so both count. */
export function sessionProjects(cwd: string | undefined): string[] {
  const folders = [process.env.CLAUDE_PROJECT_DIR, cwd].flatMap((folder) =>
    folder && existsSync(folder) ? [realpathSync(folder)] : [],
  );
  return folders.length === 0 ? [projectDir()] : [...new Set(folders.map((folder) => projectDir(folder)))];
}

/** Each project that binds in these folders, with those of them that are its linked worktrees. */
export function withMainCheckouts(dirs: readonly string[]): Map<string, string[]> {
  const projects = new Map<string, string[]>(dirs.map((dir) => [dir, []]));
  for (const dir of dirs) {
    const main = mainCheckout(dir);
    if (main !== undefined) projects.set(main, [...(projects.get(main) ?? []), dir]);
  }
  return projects;
}

/** Every watch that binds a call made in `cwd`. It loads no runbook. */
export async function guardedWatches(
  { dir, database, storeFault }: Place,
  cwd: string,
): Promise<GuardedWatch[]> {
  const dirs = dir === undefined ? sessionProjects(cwd) : [openProject({ dir }).dir];
  const watches: GuardedWatch[] = [];
  for (const [dir, worktrees] of withMainCheckouts(dirs)) {
    const project = openProject({ dir, database });
    try {
      if (storeFault) throw storeFault;
      const files = findRunbooks(dir);
      // A runbook that was never armed here is not loaded, so that opening a cloned project runs none of its code.
      for (const name of await project.store.list()) {
        const runbooks = files.get(name) ?? files.get(stemOf(name)) ?? [];
        const watch = await readWatch({ name, project, worktrees, runbooks });
        if (watch) watches.push(watch);
      }
    } catch (thrown) {
      watches.push(unreadable({ name: "this project", project, worktrees, runbooks: [] }, thrown));
    }
  }
  return watches;
}

type Located = Pick<GuardedWatch, "name" | "project" | "worktrees" | "runbooks">;

/** Gives `undefined` for a watch that has stopped for good. */
export async function readWatch(located: Located): Promise<GuardedWatch | undefined> {
  const { name, project, runbooks } = located;
  try {
    const book = await readBook(project.store, name);
    if (book?.end) return undefined;
    const ledger = await standingLines(project.store, name);
    if (!ledger && book?.hasLedger) throw new WatchError("damaged-ledger", "Its ledger is missing.");
    const lines = [
      ...(ledger ?? []),
      ...(book?.edits.flatMap(({ line }) => line ?? []) ?? []),
      ...(book?.declared.flatMap(({ unwritten }) => unwritten ?? []) ?? []),
    ];
    return {
      ...located,
      prohibitions: lines.filter((line) => line.kind === "standing").filter(isProhibition),
      actions: book?.profile.actions ?? {},
      openPings: book?.pings.incidents.map(({ message }) => message) ?? [],
      // Unlike the time of modification, `ctime` cannot be set back by a copy or an archive.
      stale: runbooks.some((file) => statSync(file).ctimeMs > (book?.savedAt ?? 0)),
      fault: undefined,
    };
  } catch (thrown) {
    return unreadable(located, thrown);
  }
}

function unreadable(located: Located, thrown: unknown): GuardedWatch {
  const fault = { in: "ledger", message: messageOf(thrown) } as const;
  return { ...located, prohibitions: [], actions: {}, openPings: [], stale: false, fault };
}

/** With no sound bookkeeping the runbook counts as new, and taking it up reports the damage. */
async function readBook(store: Store, name: string): Promise<Book | undefined> {
  for (const document of [BOOKKEEPING, BOOKKEEPING_COPY]) {
    const stored = await store.load(name, document);
    const book = stored && bookSchema.safeParse(jsonOrNothing(stored.text)).data;
    if (book) return book;
  }
  return undefined;
}
