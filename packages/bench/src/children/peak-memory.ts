import { readFileSync } from "node:fs";

// Unlike `resourceUsage`, this does not start from the size of the process that forked this one.
process.on("exit", () => {
  console.log(`peak ${/^VmHWM:\s*(\d+)/m.exec(readFileSync("/proc/self/status", "utf8"))?.[1]}`);
});
