import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { loopbackTelegram } from "./stand-ins.ts";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

test("the program takes its settings from the environment, restarts over HTTP and stops cleanly", async () => {
  const telegram = await loopbackTelegram();
  const service = createServer(({ method }, response) => {
    response.writeHead(method === "POST" ? 200 : 503).end();
    if (method === "POST") service.emit("restart");
  });
  await once(service.listen(0, "127.0.0.1"), "listening");
  const cwd = mkdtempSync(join(tmpdir(), "chat-bot-"));
  const env = {
    PATH: process.env.PATH,
    ...telegram.env,
    OPERATORS: "6, 7",
    SERVICE_URL: `http://127.0.0.1:${service.address().port}`,
  };
  const bot = spawn(path("../node_modules/.bin/jiti"), [path("main.ts")], { cwd, env, stdio: "inherit" });
  onTestFinished(() => {
    bot.kill("SIGKILL");
    telegram.close();
    service.close();
    rmSync(cwd, { recursive: true });
  });

  await Promise.all([once(service, "restart"), telegram.press(await telegram.message(0), "restart")]);
  bot.kill("SIGTERM");
  expect(await once(bot, "exit")).toEqual([0, null]);
});
