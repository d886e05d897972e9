import { once } from "node:events";
import { orThrow, WatchError } from "@watch/core";
import { toResult } from "@watch/core/internal";
import { guardCall } from "@watch/runtime";
import { type Command, Option } from "commander";
import * as z from "zod/mini";
import { type Answer, questionSchema } from "../guard/child.ts";
import { answerHook } from "../guard/hook.ts";
import { judge, UNGUARDED } from "../guard/judge.ts";
import { openProject, requireRunbook } from "../operations/project.ts";
import { exitWith, REFUSED } from "../terminal/exit-status.ts";
import { example, type SharedFlags } from "../terminal/flags.ts";
import { print, show, warn } from "../terminal/output.ts";

type Flags = SharedFlags & { hook?: boolean; child?: boolean; storeFault?: unknown };

export function declare(program: Command): void {
  program
    .command("guard")
    .description(
      "Judge shell text against the prohibitions and declared actions of every armed watch, and run nothing. Exit 0 allows it, and prints nothing.",
    )
    .argument("[text...]", "the shell text, or a command's words")
    .option("--hook", "judge Claude Code's PreToolUse call on stdin, and answer in its format")
    .addOption(new Option("--child").hideHelp())
    .addHelpText("after", example("watchctl guard -- 'rm -rf data'"))
    .action(guard);
}

async function guard(words: string[], flags: Flags): Promise<void> {
  if (flags.child) return answerParent(flags);
  if ((words.length === 0) !== Boolean(flags.hook))
    throw new WatchError("usage", "Give either shell text after --, or --hook.");
  if (flags.hook) {
    const answer = await answerHook(flags);
    return answer === undefined ? undefined : print(answer);
  }
  const command = words.length === 1 ? words[0] : words.map(quoted).join(" ");
  const cwd = flags.dir === undefined ? process.cwd() : openProject(flags).dir;
  const ruling = await judge({ command, cwd }, flags);
  const { decision, by, reason } = ruling;
  if (ruling === UNGUARDED && !flags.json)
    warn(`${reason} If the project is not in git, run this in its top folder.`);
  if (decision !== "allow") exitWith(REFUSED);
  if (decision !== "allow" || flags.json)
    await show(flags, { decision, by, reason }, () => `${decision}: ${reason}`);
}

/** The caller's shell has taken the quotes off, so a word with spaces gets them back. */
const quoted = (word: string) => (/[\s'"]|^$/.test(word) ? `'${word.replaceAll("'", "'\\''")}'` : word);

async function answerParent({ database, storeFault }: Flags): Promise<void> {
  if (storeFault) throw storeFault;
  const send = process.send?.bind(process);
  if (!send) throw new WatchError("usage", "--child is for the guard's own use.");
  const tell = (message: Answer | "ready") => new Promise((sent) => send(message, sent));
  const [[questions]] = await Promise.all([once(process, "message"), tell("ready")]);
  for (const { dir, name, call } of z.array(questionSchema).parse(questions)) {
    const judged = await toResult(async () => {
      const project = openProject({ dir, database });
      return orThrow(await guardCall(await requireRunbook(project, name), call, project));
    });
    await tell(judged.isOk() ? judged.value : { error: judged.error.message });
  }
}
