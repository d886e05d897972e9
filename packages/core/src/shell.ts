/** Shell text as the commands that it would run, for `guard`. Only this entry point loads the parser. */

export { parseShell } from "./shell/parse.ts";
