import { MAX_DEPTH } from "@watch/core/internal";
import { type AnyNode, type Document, type Element, isTag, isText } from "domhandler";
import { parse } from "parse5";
import { adapter } from "parse5-htmlparser2-tree-adapter";

const names = (list: string) => new Set(list.trim().split(/\s+/));
const NEVER_SHOWN = names("script style template noscript noembed noframes iframe datalist desc rp");
const BLOCKS = names(`
  address article aside blockquote br caption center dd details dialog div dl dt fieldset figcaption figure footer
  form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol option p pre section summary table tr ul`);
const CELLS = names("td th button");
const HIDING_STYLE = /(?:^|;)\s*(?:display\s*:\s*none|visibility\s*:\s*hidden)\b/i;

/** Builds the tree that a browser would. It throws as soon as the limit of nesting is passed. */
export function parseHtml(html: string): Document {
  let depth = 0;
  const treeAdapter: typeof adapter = {
    ...adapter,
    onItemPush() {
      if (++depth <= MAX_DEPTH) return;
      throw new Error(`The HTML is nested deeper than the limit of ${MAX_DEPTH} levels. Watch it as text.`);
    },
    onItemPop: () => void depth--,
  };
  return parse(html, { treeAdapter });
}

function isHidden({ name, attribs }: Element): boolean {
  if (NEVER_SHOWN.has(name) || "hidden" in attribs) return true;
  return (name === "dialog" && !("open" in attribs)) || HIDING_STYLE.test(attribs.style ?? "");
}

/** What a reader sees of the chosen parts, a line for each block. A part inside another counts once. */
export function visibleText(page: Document, chosen: ReadonlySet<AnyNode> = new Set([page])): string {
  const pieces: string[] = [];
  const visit = (node: AnyNode, inChosen: boolean, inPre: boolean): void => {
    if (isText(node) && inChosen) pieces.push(inPre ? node.data : node.data.replaceAll("\n", " "));
    if (!isTag(node) || isHidden(node) || (node.name === "title" && !chosen.has(node))) return;
    const starts = !inChosen && chosen.has(node);
    const edge = starts || BLOCKS.has(node.name) ? "\n" : CELLS.has(node.name) ? " " : "";
    pieces.push(edge);
    for (const child of node.children) visit(child, inChosen || starts, inPre || node.name === "pre");
    pieces.push(edge);
  };
  for (const child of page.children) visit(child, chosen.has(page), false);
  const lines = pieces.join("").split("\n");
  return lines.flatMap((line) => line.replace(/\s+/g, " ").trim() || []).join("\n");
}
