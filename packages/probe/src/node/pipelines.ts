/** A pipeline that ran, of which a stage exited non-zero, or the command that followed it. */
interface Pipeline {
  stages: { status: number; command: string | undefined }[];
  pipefail: boolean;
  inSubshell: boolean;
}

/**
 * What a command's stderr means. `hidden`: a stage failed, and its pipeline's status does not say so.
 * `failed`: the command or a stage failed in the open. `none`: it is chatter, such as a progress meter.
 */
export type Failure = "hidden" | "failed" | "none";

/** Programs for which 1 is an answer: nothing matches, the two differ, or the input has ended. */
const ANSWERS_NO =
  /^(?:(?:\w+=\S*|sudo|command|env|git|timeout \S+|stdbuf -\S+) +)*(?:\S*\/|\\)?(?:(?:[efgpz]|bz|xz|zstd|u)?grep|rg|ag|ack|pidof|diff|cmp|test|\[\[?|read)(?:\s|$)/;
/** `xargs` gives 123 when a search that it ran found nothing. */
const SEARCHES_EACH = /^xargs\s.*\b(?:[ef]?grep|rg)\s/;
/** How a writer that handles SIGPIPE says that its reader had seen enough. */
const READER_LEFT = /broken ?pipe|\bEPIPE\b|curl: \(23\)/i;
const READS_PART = /^(?:head|[ef]?grep|rg|sed|awk)\b/;
/** Bash does not name such a stage, so the names of the others may be out of step with their statuses. */
const COMPOUND_STAGE = /(?<!\|)\|&?\s*(?:[({]|(?:while|until|for|if|case)\s)/;

/** Judges a command that ended with `exit` and wrote `stderr`, from the `trace` that the launcher's prelude kept. */
export function failureOf(script: string, exit: number, stderr: string, trace: string): Failure {
  if (stderr.trim() === "") return "none";
  const pipelines = trace.split("\0").slice(0, -1).flatMap(parse);
  const inStep = !COMPOUND_STAGE.test(script);
  const endsInNo = ({ stages }: Pipeline) => stages.slice(-1).some(answersNo);
  const subshellSaidNo = pipelines.some((pipeline) => pipeline.inSubshell && endsInNo(pipeline));

  const judged = pipelines.map(({ stages, pipefail }): Failure => {
    const searches = stages.filter(({ command }) => answersNo({ status: 1, command })).length;
    const failed = stages.map((stage, at) => {
      const { status, command } = stage;
      if (status === 0 || status === 141) return false;
      const later = stages.slice(at + 1);
      if (READER_LEFT.test(stderr) && later.some((next) => READS_PART.test(next.command ?? ""))) return false;
      if (status === 1 && command === undefined && subshellSaidNo) return false;
      if (inStep || status !== 1) return !answersNo(stage);
      // With names out of step, each search accounts for one status of 1, counting from the end.
      return later.filter((next) => next.status === 1).length >= searches;
    });
    if (stages.length < 2 || !failed.includes(true)) return "none";
    const shown = failed.at(-1) || (pipefail && exit !== 0 && stages.at(-1)?.status === 0);
    return shown ? "failed" : "hidden";
  });
  if (judged.includes("hidden")) return "hidden";
  if (judged.includes("failed")) return "failed";
  const last = pipelines.findLast(({ inSubshell }) => !inSubshell);
  const foundNothing =
    last && last.stages.length > 1 && endsInNo(last) && exit === last.stages.at(-1)?.status;
  return exit === 0 || exit === 141 || foundNothing ? "none" : "failed";
}

function answersNo({ status, command = "" }: Pipeline["stages"][number]): boolean {
  return (status === 1 && ANSWERS_NO.test(command)) || (status === 123 && SEARCHES_EACH.test(command));
}

/**
 * A record is written when the statuses change, and at the end of a shell. It has the commands since the last
 * one. The last of those gave the statuses `now`, and any before them gave the statuses `before` again.
 */
function parse(record: string): Pipeline[] {
  const [level, options = "", before = "", now = "", ...named] = record.split("\x1f").slice(0, -1);
  const commands = named.filter((command) => !/^(?:for|case|select) /.test(command));
  const take = (list: string, repeated: boolean): Pipeline[] => {
    const statuses = list.split(" ").filter(Boolean).map(Number);
    if (statuses.length === 0 || (repeated && commands.length < statuses.length)) return [];
    const own = commands.splice(-statuses.length);
    const stages = statuses.map((status, at) => ({
      status,
      command: own[at - statuses.length + own.length],
    }));
    return [{ stages, pipefail: options.includes("pipefail"), inSubshell: level !== "0" }];
  };
  const latest = take(now, now === before);
  return [...take(before, true), ...latest];
}
