import { functionSchema } from "@watch/core/internal";
import type { Bounds } from "@watch/probe";
import * as z from "zod/mini";
import type { Store } from "../ports/store.ts";

const storeShape = z.object({ load: functionSchema(), commit: functionSchema() });
export const storeSchema = z.custom<Store>(
  (store) => storeShape.safeParse(store).success,
  "expected a store, such as memoryStore()",
);

/** For a watch whose checks damp themselves, so that the gate holds nothing back. */
export const UNBOUNDED: Bounds = { budget: 3600, backoff: "0s" };
