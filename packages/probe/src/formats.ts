/** What needs a parser of HTML or XML. It is apart, so that a watch which reads neither never loads one. */

export { css } from "./formats/css.ts";
export { type FeedEntry, feed } from "./formats/feed.ts";
