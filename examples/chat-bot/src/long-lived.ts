import { orThrow } from "@watch/core";
import { telegram } from "@watch/ping/sinks";
import { type RunOptions, startWatch } from "@watch/runtime";
import { type Service, serviceWatch } from "./runbook.ts";

/** Runs the watch in this process. The sink draws the buttons, and takes the presses of the `operators`. */
export async function startBot(service: Service, operators: (string | number)[], options: RunOptions) {
  const sink = telegram({ env: "TELEGRAM_URL", answerers: operators });
  return orThrow(await startWatch(serviceWatch(service, [sink]), options));
}
