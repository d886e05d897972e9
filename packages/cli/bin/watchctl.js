#!/usr/bin/env node
// Agents and scripts ask for the status and the ledger all day, so those have a small build of their own.
const [command, ...rest] = process.argv.slice(2);
const onlyReads =
  (command === "status" && !rest.some((flag) => /^--(html|serve)/.test(flag))) ||
  (command === "ledger" && ["show", "prompt"].includes(rest[0]));

await import(onlyReads ? "./reader/watchctl.js" : "./full/watchctl.js");
