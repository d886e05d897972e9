import { fork } from "node:child_process";
import { messageOf, SECOND } from "@watch/core/internal";
import * as z from "zod/mini";
import type { GuardedWatch } from "./watches.ts";

/**
 * A runbook's code may hang, print or exit, and any of those could pass for the hook's answer. So it runs
 * only in a child process, `watchctl guard --child`.
 */

const PATIENCE = 15 * SECOND;

const text = z.optional(z.string());
export const questionSchema = z.object({
  dir: z.string(),
  name: z.string(),
  call: z.object({ command: text, tool: text, cwd: text }),
});
export type Question = z.infer<typeof questionSchema>;

const answerSchema = z.union([
  z.object({ decision: z.enum(["allow", "deny", "ask"]), by: z.nullable(z.string()), reason: z.string() }),
  z.object({ error: z.string() }),
]);
export type Answer = z.infer<typeof answerSchema>;

/** Has each watch take up its runbook and judge the call. There is one answer for each, in order. */
export async function askRunbooks(
  watches: readonly GuardedWatch[],
  call: Question["call"],
): Promise<Answer[]> {
  const child = fork(process.argv[1] ?? "", ["guard", "--child"], {
    execArgv: [],
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  const answers: Answer[] = [];
  const error = await new Promise<string>((stop) => {
    const timer = setTimeout(
      stop,
      PATIENCE,
      "Its runbook, or a condition in it, gave no answer in 15 seconds.",
    );
    const finish = (why: string) => {
      clearTimeout(timer);
      stop(why);
    };
    child.on("error", (thrown) => finish(messageOf(thrown)));
    child.on("close", (code, signal) => finish(`Its runbook ended the process, with ${code ?? signal}.`));
    child.on("message", (message) => {
      const answer = answerSchema.safeParse(message).data;
      if (answer) answers.push(answer);
      else child.send(watches.map(({ name, project }): Question => ({ dir: project.dir, name, call })));
      if (answers.length === watches.length) finish("");
      else timer.refresh();
    });
  });
  child.kill("SIGKILL");
  return watches.map((_, at) => answers[at] ?? { error });
}
