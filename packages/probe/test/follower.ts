import { log } from "../src/node/log.ts";
import { poll } from "../src/probe.ts";

/** Gives a function that polls a log. Every poll is a restart: a new probe, and a cursor that has been through JSON. */
export function follower(dir: string, path: string, options = {}) {
  let cursor: string | undefined;
  const next = async (more = {}) => {
    const reading = await poll(log(path, options), { dir, cursor: cursor && JSON.parse(cursor), ...more });
    if (!reading.measured) {
      cursor ??= JSON.stringify(reading.cursor);
      return { error: reading.error };
    }
    const { cursor: given, ...told } = reading.stream;
    cursor = JSON.stringify(given);
    return told;
  };
  return Object.assign(next, { cursor: () => cursor });
}
