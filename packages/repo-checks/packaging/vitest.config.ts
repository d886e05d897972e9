import { defineConfig } from "vitest/config";

/** An install from git builds the whole SDK, on a machine that may be busy. */
const PATIENCE = 30 * 60_000;

/** These take minutes and need the npm registry, so `npm test` leaves them to `npm run test:packaging`. */
export default defineConfig({
  test: {
    name: "packaging",
    globalSetup: "./pack.ts",
    maxWorkers: 3,
    testTimeout: PATIENCE,
    hookTimeout: PATIENCE,
  },
});
