#!/usr/bin/env node
import { main } from "./main.ts";

const status = await main(process.argv.slice(2));
// A runbook's own code may have left a timer or a socket open, which must not keep a stopped watch alive.
process.stdout.write("", () => process.stderr.write("", () => process.exit(status)));
