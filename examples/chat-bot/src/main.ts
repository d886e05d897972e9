import { fileStore } from "@watch/runtime/node";
import * as z from "zod";
import { startBot } from "./long-lived.ts";

const id = z
  .string()
  .trim()
  .regex(/^-?\d+$/, "must be a numeric id")
  .transform(Number);
const env = z
  .object({
    BOT_TOKEN: z.string().min(1),
    CHAT_ID: id,
    OPERATORS: z
      .string()
      .transform((ids) => ids.split(","))
      .pipe(z.array(id)),
    SERVICE_URL: z.url(),
    API_ROOT: z.url().optional(),
  })
  .parse(process.env);

const { watch, done } = await startBot(
  { token: env.BOT_TOKEN, chatId: env.CHAT_ID, operators: env.OPERATORS, apiRoot: env.API_ROOT },
  {
    isUp: async (signal) => (await fetch(new URL("/health", env.SERVICE_URL), { signal })).ok,
    async restart(signal) {
      const reply = await fetch(new URL("/restart", env.SERVICE_URL), { method: "POST", signal });
      if (!reply.ok) throw new Error(`The restart was answered with ${reply.status}.`);
    },
  },
  { store: fileStore(process.cwd()), onError: ({ message }) => console.error(message) },
);
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, watch.stop);
// grammY's own errors can hold the token, so only the message is shown.
await done.catch(({ message }: Error) => {
  console.error(message);
  process.exitCode = 1;
});
