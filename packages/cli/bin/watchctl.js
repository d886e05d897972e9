#!/usr/bin/env node
import { createRequire } from "node:module";

// Agents and scripts ask for the status and the ledger all day, so those have a small build of their own.
const [command, ...rest] = process.argv.slice(2);
const onlyReads =
  (command === "status" && !rest.some((flag) => /^--(html|serve)/.test(flag))) ||
  (command === "ledger" && ["show", "prompt"].includes(rest[0]));

if (onlyReads) createRequire(import.meta.url)("./reader/watchctl.cjs");
else await import("./full/watchctl.js");
