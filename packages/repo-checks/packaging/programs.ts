import { execFile } from "node:child_process";
import { delimiter } from "node:path";

/** What `npm run` and vitest set, through which a consumer could reach this checkout's packages. */
const INHERITED =
  /^(npm_(package|lifecycle|config_(local_prefix|loglevel))|NODE_(PATH|ENV)$|INIT_CWD$|GIT_(DIR|INDEX))/;

const env = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !INHERITED.test(name))),
  PATH: process.env.PATH.split(delimiter)
    .filter((folder) => !folder.endsWith(".bin"))
    .join(delimiter),
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_prefer_offline: "true",
};

/** Runs a program as from a user's shell. */
export function attempt(cwd: string, ...[program, ...args]: string[]) {
  return new Promise<{ code: unknown; stdout: string; stderr: string }>((resolve) =>
    execFile(program, args, { cwd, env, maxBuffer: 2 ** 26 }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    ),
  );
}

/** Gives stdout, or throws with all that the program said. */
export async function run(cwd: string, ...command: string[]) {
  const { code, stdout, stderr } = await attempt(cwd, ...command);
  if (code !== 0) throw new Error(`${command.join(" ")} ended with ${code}:\n${stdout}${stderr}`);
  return stdout;
}
