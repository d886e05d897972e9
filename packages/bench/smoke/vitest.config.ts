import { defineConfig } from "vitest/config";

/** This runs every row of the benchmark, so `npm test` leaves it to `npm run test:bench`. */
export default defineConfig({ test: { name: "bench", hookTimeout: 660_000 } });
