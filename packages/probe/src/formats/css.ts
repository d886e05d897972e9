import { WatchError } from "@watch/core";
import { messageOf, quote } from "@watch/core/internal";
import { compile, selectAll } from "css-select";
import type { AnyNode, Element } from "domhandler";
import { timeLimited } from "../time-limit.ts";
import { parseHtml, visibleText } from "./html.ts";

/**
 * A `select` that gives the visible text of the parts of an HTML page that match, a line for each block.
 * No script is run and no style sheet is read. A wrong selector throws, and no match is a failed poll.
 *
 * @example http("https://example.com/pricing", { select: css("main .price") })
 */
export function css(selector: string): (html: unknown) => string {
  check(selector);
  return (html) => {
    if (typeof html !== "string") throw new Error("This is JSON, not HTML. Pick a part of it with select.");
    const fix = "Use a simpler selector, or a smaller page.";
    return timeLimited({ what: "Reading the page", fix, length: html.length }, () => {
      const page = parseHtml(html);
      const matches = selectAll<AnyNode, Element>(selector, page);
      if (matches.length > 0) return visibleText(page, new Set(matches));
      const advice = "Check it against the page's source, since no script is run.";
      throw new Error(`Nothing in the page matches ${quote(selector)}. ${advice}`);
    });
  };
}

function check(selector: string): void {
  try {
    // The library would read a missing end as "anything".
    if (/(?:^|(?<!\\)[>+~])$/.test(selector.trim())) throw new Error("it is unfinished");
    compile(selector);
  } catch (thrown) {
    const fault = `${quote(String(selector))} is not a CSS selector: ${messageOf(thrown).trim()}`;
    throw new WatchError("bad-probe", `${fault}. Write it like main, #status or .price.`);
  }
}
