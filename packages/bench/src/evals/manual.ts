import { execFileSync } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import * as z from "zod/mini";
import { type Agent, INHERITED, type Settings, type Turn } from "./host.ts";
import { play, type Result, report } from "./play.ts";
import type { Scenario } from "./scenarios.ts";
import { serve } from "./world.ts";

const LONGEST_WAIT = 30_000;
const HookAnswer = z.object({ hookSpecificOutput: z.object({ additionalContext: z.string() }) });
const quote = (text = "") => `'${text.replaceAll("'", "'\\''")}'`;

/** What a host would put at the head of a new context. */
function startingContext({ cwd, env }: Turn): string {
  const input = JSON.stringify({ hook_event_name: "SessionStart", source: "clear", cwd });
  const answer = env.EVAL_PLUGIN && execFileSync("watchctl", ["hook"], { cwd, env, input, encoding: "utf8" });
  const added = answer
    ? `${HookAnswer.parse(JSON.parse(answer)).hookSpecificOutput.additionalContext}\n\n`
    : "";
  return `[Your context was cleared. Use only what follows, and what you can find from it.]\n\n${added}`;
}

/** Lets someone at another shell take the turns. No step runs out of time. */
export async function playByHand(
  scenario: Scenario,
  settings: Omit<Settings, "agent" | "patience">,
): Promise<Result> {
  const events = new EventEmitter();
  const stopping = new AbortController();
  const folder = mkdtempSync(join(tmpdir(), "watch-eval-shell-"));
  let unread: string | undefined;
  let started = false;
  const post = (text: string) => {
    unread = text;
    events.emit("posted");
  };

  const control = await serve(async ({ url }) => {
    if (url === "/grade") {
      stopping.abort();
      return [200, report([await played])];
    }
    if (unread === undefined) {
      const posted = once(events, "posted", { signal: AbortSignal.timeout(LONGEST_WAIT) });
      events.emit("ended");
      await Promise.allSettled([posted]);
    }
    const text = unread ?? "Nothing has woken you yet. Run `next` to wait on, or `grade` to give up.";
    unread = undefined;
    return [200, text];
  });

  const introduce = ({ cwd, env, prompt }: Turn) => {
    const file = join(folder, "env.sh");
    const lines = [
      `cd ${quote(cwd)}`,
      `unset ${INHERITED.join(" ")}`,
      `export PATH=${quote(env.PATH)} OPERATOR_URL=${quote(env.OPERATOR_URL)}`,
      ...["next", "grade"].map(
        (step) => `${step}() { curl -sS --noproxy '*' -X POST ${control.url}/${step}; }`,
      ),
    ];
    writeFileSync(file, `${lines.join("\n")}\n`);
    const monitor = env.EVAL_PLUGIN ? ` The plugin is ${env.EVAL_PLUGIN}, and its monitor is running.` : "";
    console.log(`Leave this running. The project is ${cwd}.${monitor} In each shell that you use, first run:

  . ${file}

Then \`next\` ends your turn and prints the next one, or the grade after the last. \`grade\` gives up early.
Your first turn is this task:

${prompt}
`);
  };
  const agent: Agent = async (turn) => {
    if (started) post(`${turn.env.EVAL_CONTINUE ? "" : startingContext(turn)}${turn.prompt}`);
    else introduce(turn);
    started = true;
    await once(events, "ended", { signal: turn.signal });
  };

  const signal = AbortSignal.any([settings.signal, stopping.signal]);
  const played = play(scenario, { ...settings, agent, signal, patience: Number.POSITIVE_INFINITY });
  const result = await played;
  post(`The scenario is over.\n\n${report([result])}`);
  control.close();
  rmSync(folder, { recursive: true });
  return result;
}
