import { writeSync } from "node:fs";
import { answerHook } from "./guard/hook.ts";

// `watchctl guard --hook` with no flags. It runs before every tool call, so it is a program of its own.
void answerHook({}).then((answer) => {
  if (answer !== undefined) writeSync(1, `${answer}\n`);
  process.exit(0);
});
