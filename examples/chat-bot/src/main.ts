import { fileStore } from "@watch/runtime/node";
import * as z from "zod";
import { startBot } from "./long-lived.ts";

const env = z.object({ OPERATORS: z.string(), SERVICE_URL: z.url() }).parse(process.env);

const watch = await startBot(
  {
    isUp: async (signal) => (await fetch(new URL("/health", env.SERVICE_URL), { signal })).ok,
    async restart(signal) {
      const reply = await fetch(new URL("/restart", env.SERVICE_URL), { method: "POST", signal });
      if (!reply.ok) throw new Error(`The restart was answered with ${reply.status}.`);
    },
  },
  env.OPERATORS.split(","),
  { store: fileStore(process.cwd()), onError: ({ message }) => console.error(message) },
);
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, watch.stop);
await watch.done;
