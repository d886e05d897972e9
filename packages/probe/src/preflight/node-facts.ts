import { lstat, readdir, readFile, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { toText } from "../node/text.ts";
import type { CronFacts } from "./cron.ts";

export interface CronPlaces {
  /** The project's folder. */
  dir: string;
  home?: string | undefined;
  env?: CronFacts["env"];
}

const MAX_FILE_BYTES = 1024 * 1024;

/** Reads what the disk and the environment say of the scheduler. Add `every`, `prompt` and `tasks` yourself. */
export async function gatherCronFacts(places: CronPlaces): Promise<CronFacts> {
  const { dir, home = homedir(), env = process.env } = places;
  const project = join(dir, ".claude");
  const user = env.CLAUDE_CONFIG_DIR || join(home, ".claude");
  const skills = await Promise.all([project, user].map(manualSkills));
  return {
    env: { CLAUDE_CODE_DISABLE_CRON: env.CLAUDE_CODE_DISABLE_CRON },
    claudeIsLink: (await lstat(project).catch(() => undefined))?.isSymbolicLink() ?? false,
    projectLoopBytes: await sizeOf(join(project, "loop.md")),
    userLoopBytes: user === project ? undefined : await sizeOf(join(user, "loop.md")),
    manualSkills: [...new Set(skills.flat())].sort(),
  };
}

/** Only of a regular file: reading a FIFO would never end. */
async function sizeOf(path: string): Promise<number | undefined> {
  const stats = await stat(path).catch(() => undefined);
  return stats?.isFile() ? stats.size : undefined;
}

async function manualSkills(root: string): Promise<string[]> {
  const names: string[] = [];
  for (const folder of await readdir(join(root, "skills")).catch(() => [])) {
    const path = join(root, "skills", folder, "SKILL.md");
    const size = await sizeOf(path);
    if (size === undefined || size > MAX_FILE_BYTES) continue;
    const text = await readFile(path).then(toText, () => "");
    const [, head = ""] = /^---[ \t]*\n(.*?)\n---/s.exec(text) ?? [];
    if (!/^disable-model-invocation:[ \t]*["']?true\b/im.test(head)) continue;
    names.push(/^name:[ \t]*["']?([\w:.-]+)/m.exec(head)?.[1] ?? folder);
  }
  return names;
}
