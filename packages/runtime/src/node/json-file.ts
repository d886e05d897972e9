import { WatchError } from "@watch/core";
import { decodeText, messageOf } from "@watch/core/internal";
import JSON5 from "json5";
import { readIfThere } from "./files.ts";

const MAX_BYTES = 1024 * 1024;

/** Reads a JSON file that a person may have edited, so comments, single quotes and trailing commas are allowed. */
export function readJsonFile(path: string): unknown {
  const text = decodeText(readIfThere(path, MAX_BYTES) ?? new Uint8Array());
  try {
    return JSON5.parse(/^\s*```\w*\s([\s\S]*)```\s*$/.exec(text)?.[1] ?? text);
  } catch (thrown) {
    const fault = messageOf(thrown)
      .replace("JSON5: ", "")
      .replace(/at (\d+):(\d+)/, "at line $1, column $2");
    throw new WatchError("bad-runbook", `It is not JSON: ${fault}. Correct it there.`);
  }
}
