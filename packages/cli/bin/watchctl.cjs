#!/usr/bin/env node
// Agents and scripts ask for the status and the ledger all day, so those have a small build of their own.
const [command, ...rest] = process.argv.slice(2);
const onlyReads =
  (command === "status" && !rest.some((flag) => /^--(html|serve)/.test(flag))) ||
  (command === "ledger" && ["show", "prompt"].includes(rest[0]));

if (onlyReads) runReader();
else void import("./full/watchctl.js");

/** V8 takes the bytecode only if its own version made it. Otherwise it compiles the source. */
function runReader() {
  const { readFileSync } = require("node:fs");
  const { Script } = require("node:vm");
  const filename = `${__dirname}/reader/watchctl.cjs`;
  const cachedData = readFileSync(`${__dirname}/reader/watchctl.cache`);
  new Script(readFileSync(filename, "utf8"), { filename, cachedData }).runInThisContext()(require, filename);
}
