#!/usr/bin/env node
// Agents and scripts ask for the status and the ledger all day, so those have a small build of their own.
const [command, ...rest] = process.argv.slice(2);
const onlyReads =
  (command === "status" && !rest.some((flag) => /^--(html|serve)/.test(flag))) ||
  (command === "ledger" && ["show", "prompt"].includes(rest[0]));

// That build has its own copy of the libraries, which @watch/fleet would not share.
const needsFleet = [process.env.WATCH_STORE, ...rest].some((word) => word?.includes("postgres:"));

if (onlyReads && !needsFleet) runReader();
else void import("./full/watchctl.js");

/**
 * The bytecode is named for the Node that made it, and any other compiles the source. V8's own check
 * is not enough: releases of Node patch V8 without changing the version that it compares.
 */
function runReader() {
  const { existsSync, readFileSync } = require("node:fs");
  const { Script } = require("node:vm");
  const filename = `${__dirname}/reader/watchctl.cjs`;
  const cache = `${__dirname}/reader/${process.version}-${process.platform}-${process.arch}.cache`;
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  new Script(readFileSync(filename, "utf8"), { filename, cachedData }).runInThisContext()(require, filename);
}
