import { main } from "./main.ts";

void main(process.argv.slice(2)).then((status) => {
  // A runbook's own code may have left a timer or a socket open, which must not keep a stopped watch alive.
  process.stdout.write("", () => process.stderr.write("", () => process.exit(status)));
});
