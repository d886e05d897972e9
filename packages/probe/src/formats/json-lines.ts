import { oneLine, quote } from "@watch/core/internal";
import { contentValue, toContent } from "../content.ts";

/**
 * A `select` that gives the items of JSON Lines, or of one JSON array, for `each`. No line is no item, and one
 * object is one item. A line that is not JSON is a failed poll.
 *
 * @example command("docker ps --format json", { select: jsonLines })
 */
export function jsonLines(raw: unknown): unknown[] {
  // A file or a reply that is one JSON value has been parsed already.
  if (typeof raw !== "string") return Array.isArray(raw) ? raw : [raw];
  const whole = toContent(raw);
  if (whole.json !== undefined) return jsonLines(contentValue(whole));
  return raw.split("\n").flatMap((line, index) => {
    if (line.trim() === "") return [];
    const content = toContent(line.trim(), true);
    if (content.json !== undefined) return [contentValue(content)];
    const advice = "Give one JSON value on each line, or one array.";
    throw new Error(`Line ${index + 1} is not JSON: ${quote(oneLine(line, 80))}. ${advice}`);
  });
}
