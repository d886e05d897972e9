import { consoleSink } from "@watch/ping/sinks";
import { defineWatch } from "@watch/runtime";
import releaseFreeze from "example-release-freeze";
import securityHold from "../src/security-hold.ts";

export default defineWatch({
  name: "shop",
  extends: [releaseFreeze, securityHold({ tracker: "SEC" })],
  bounds: { budget: 3 },
  pings: { remindEvery: "4h" },
  sinks: [consoleSink()],
});
