import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { devNull, tmpdir } from "node:os";
import { join } from "node:path";

/** A real repository in a temporary folder, for the demo and the tests. */
export function scratchRepo() {
  const dir = mkdtempSync(join(tmpdir(), "agent-loop-"));
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: devNull };
  const identity = ["-c", "user.name=demo", "-c", "user.email=demo@example.com"];
  const git = (...args: string[]) =>
    execFileSync("git", [...identity, ...args], { cwd: dir, env, encoding: "utf8", stdio: "pipe" });
  const commit = (subject: string) => {
    writeFileSync(join(dir, "notes.txt"), `${subject}\n`);
    git("add", "notes.txt");
    git("commit", "-m", subject);
  };
  git("init", "-b", "main");
  commit("Start the notes");
  return {
    dir,
    git,
    commit,
    conflict() {
      git("switch", "-c", "side");
      commit("Reword on a branch");
      git("switch", "main");
      commit("Reword on main");
      try {
        git("merge", "side");
      } catch (error) {
        if (git("ls-files", "--unmerged") === "") throw error;
      }
    },
    remove: () => rmSync(dir, { recursive: true }),
  };
}
