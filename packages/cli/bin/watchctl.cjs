#!/usr/bin/env node
// Agents and scripts ask for the status, the ledger and the guard all day, so those have small builds of their own.
const [command, ...rest] = process.argv.slice(2);
const onlyReads =
  (command === "status" && !rest.some((flag) => /^--(html|serve)/.test(flag))) ||
  (command === "ledger" && ["show", "prompt"].includes(rest[0]));
const isHook = command === "guard" && rest.includes("--hook") && !rest.includes("--");

// Those builds have their own copy of the libraries, which @watch/fleet would not share.
const needsFleet = [process.env.WATCH_STORE, ...rest].some((word) => word?.includes("postgres:"));

// The host lets a call run if its hook exits with 1 or takes too long, so the hook must do neither.
if (isHook) {
  process.on("uncaughtException", askInstead);
  setTimeout(askInstead, 50_000, "It gave no answer in 50 seconds.");
}

if (onlyReads && !needsFleet) runCached("reader");
else if (isHook && rest.length === 1 && !needsFleet) runCached("guard");
else void import("./full/watchctl.js");

/**
 * The bytecode is named for the Node that made it, and any other compiles the source. V8's own check
 * is not enough: releases of Node patch V8 without changing the version that it compares.
 */
function runCached(build) {
  const { existsSync, readFileSync } = require("node:fs");
  const { Script } = require("node:vm");
  const filename = `${__dirname}/${build}/watchctl.cjs`;
  const cache = `${__dirname}/${build}/${process.version}-${process.platform}-${process.arch}.cache`;
  const cachedData = existsSync(cache) ? readFileSync(cache) : undefined;
  new Script(readFileSync(filename, "utf8"), { filename, cachedData }).runInThisContext()(require, filename);
}

function askInstead(cause) {
  const hookSpecificOutput = {
    hookEventName: "PreToolUse",
    permissionDecision: "ask",
    permissionDecisionReason: `The watch guard failed, so this call may be forbidden. ${cause}`,
  };
  require("node:fs").writeSync(1, `${JSON.stringify({ hookSpecificOutput })}\n`);
  process.exit(0);
}
