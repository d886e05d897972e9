import { join, relative } from "node:path";
import type { Command } from "commander";
import { init } from "../operations/init.ts";
import { openProject } from "../operations/project.ts";
import { example, type SharedFlags } from "../terminal/flags.ts";
import { section, show, table } from "../terminal/output.ts";

export function declare(program: Command): void {
  program
    .command("init")
    .description(
      "Write watches/NAME.watch.ts with the recommended settings, and its test, watches/NAME.test.mjs. It starts nothing, and exits 1 rather than overwrite a file.",
    )
    .argument("<name>", "the watch's name")
    .addHelpText("after", example("watchctl init api"))
    .action(async (name: string, flags: SharedFlags) => {
      const project = openProject(flags);
      const written = await init(project, name);
      const fromHere = (file: string) => shellWord(relative(".", join(project.dir, file)));
      const testCommand = `node --test ${fromHere(written.test)}`;
      const run = `npx watchctl run ${name}${flags.dir === undefined ? "" : ` --dir ${shellWord(flags.dir)}`}`;
      const steps = table([
        ["Test it:", testCommand],
        ["Run it:", run],
        ["Break it, from another terminal:", `touch ${fromHere(`${name}.down`)}`],
      ]);
      await show(flags, { name, ...written, testCommand }, () =>
        [
          ...section(`Wrote ${written.runbook} and ${written.test}.`, steps.split("\n")),
          "Then edit the runbook, to put your own check and action in place of the stand-ins.",
        ].join("\n"),
      );
    });
}

/** A path as one word of a shell's, which no program takes for a flag. */
function shellWord(path: string): string {
  const safe = path.replace(/^-/, "./-");
  return /^[\w./-]+$/.test(safe) ? safe : `'${safe.replaceAll("'", "'\\''")}'`;
}
