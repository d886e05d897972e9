import { failedReading, type Reading, WatchError } from "@watch/core";
import { hashText, MAX_DEPTH, messageOf, oneLine, quote } from "@watch/core/internal";
import { DomHandler, type Element, isTag, type ParentNode } from "domhandler";
import { DomUtils, Parser } from "htmlparser2";
import { each } from "../each.ts";
import type { PollContext, Probe } from "../probe.ts";
import { timeLimited } from "../time-limit.ts";
import { parseHtml, visibleText } from "./html.ts";

/** One entry of a feed. What the feed leaves out is empty. */
export interface FeedEntry {
  /** For an entry with no title, the start of its text. */
  readonly title: string;
  readonly link: string;
}

type Identified = FeedEntry & { readonly id: string };
type Keyed = FeedEntry & { readonly key: string };

const ROOT = /^(?:[\w.-]+:)?(?:rss|feed|RDF)$/;
const MAX_TITLE = 300;

/**
 * Reads a probe's text as RSS or Atom, and gives the set of its entries. A new entry is news. One that drops off is
 * not, nor is a change to a date or a body. Anything but a whole feed is a failed poll.
 *
 * @example feed(http("https://github.com/nodejs/node/releases.atom"))
 */
export function feed(probe: Probe): Probe<Record<string, FeedEntry>> {
  if (probe.health)
    throw new WatchError("bad-probe", "A feed's entries have no health. Leave out `healthy` and `ping`.");
  const { source, timeout } = probe;
  const read = async (context: PollContext): Promise<Reading<Keyed[]>> => {
    const reading = await probe.read(context);
    if (!reading.measured) return reading;
    // `each` refuses the listing, and names the code.
    if (reading.exit || (reading.status ?? 0) >= 400) return { ...reading, value: [] };
    const { text } = reading;
    try {
      const limit = { what: "Reading the feed", fix: "Ask for fewer entries.", length: text.length };
      return { ...reading, value: await keyed(timeLimited(limit, () => entriesOf(text))) };
    } catch (thrown) {
      return failedReading(messageOf(thrown), { source, at: context.now });
    }
  };
  const entries = each(
    { source, timeout, read },
    { key: ({ key }) => key, select: ({ title, link }): FeedEntry => ({ title, link }) },
  );
  return {
    ...entries,
    async read(context) {
      const reading = await entries.read(context);
      return reading.measured ? { ...reading, rolling: true } : reading;
    },
  };
}

/** Ids are often missing or shared, so an entry is known by its id, link and title together, whatever its neighbours. */
async function keyed(entries: readonly Identified[]): Promise<Keyed[]> {
  const unique = new Map<string, Keyed>();
  for (const { id, title, link } of entries) {
    const hash = await hashText(JSON.stringify([id, link, title]));
    const key = `${oneLine(title, 60)} #${hash.slice(0, 8)}`.trim();
    unique.set(key, { key, title, link });
  }
  return [...unique.values()];
}

function entriesOf(xml: string): Identified[] {
  const root = parseFeed(xml);
  const prefix = root.name.endsWith(":feed") ? root.name.slice(0, -"feed".length) : "";
  const named = (parent: ParentNode, ...names: string[]) =>
    names.flatMap((name) => parent.children.filter(isTag).filter((child) => child.name === prefix + name));
  const textOf = (element: Element) => DomUtils.textContent(element).trim();

  return [root, ...named(root, "channel")]
    .flatMap((parent) => named(parent, "item", "entry"))
    .map((entry) => {
      const id = named(entry, "guid", "id").map(textOf)[0] ?? entry.attribs["rdf:about"] ?? "";
      const pages = named(entry, "link").filter(
        ({ attribs }) => (attribs.rel ?? "alternate") === "alternate",
      );
      const links = [...pages, ...named(entry, "enclosure")].map(
        (link) => link.attribs.href ?? link.attribs.url ?? textOf(link),
      );
      const heading = named(entry, "title", "description", "summary", "content").find(textOf);
      return {
        id,
        title: heading ? oneLine(plainText(heading).normalize(), MAX_TITLE) : "",
        link: links.find(Boolean) ?? (/^https?:\/\//.test(id) ? id : ""),
      };
    });
}

/** A title that is not declared to be HTML keeps its angle brackets, but often has HTML's entities. */
function plainText(element: Element): string {
  const text = DomUtils.textContent(element);
  const isHtml = element.attribs.type === "html" || element.name === "description";
  return visibleText(parseHtml(isHtml ? text : text.replaceAll("<", "&lt;"))).replaceAll("\n", " ");
}

/** The parser expands no entity that a document declares, and fetches nothing. */
function parseFeed(xml: string): Element {
  let isWhole = false;
  const refusal = () =>
    new Error(
      `This is not RSS or Atom: it reads ${quote(oneLine(xml.trim(), 80))}. Point at the feed itself.`,
    );
  const handler = new (class extends DomHandler {
    override onopentag(name: string, attribs: Record<string, string>) {
      if (!isWhole && this.tagStack.length === 1 && !ROOT.test(name)) throw refusal();
      if (this.tagStack.length > MAX_DEPTH)
        throw new Error(`The feed is nested deeper than the limit of ${MAX_DEPTH} levels. Watch it as text.`);
      super.onopentag(name, attribs);
    }
    override onclosetag(_name?: string, isImplied?: boolean) {
      super.onclosetag();
      if (this.tagStack.length === 1 && !isImplied) isWhole = true;
    }
  })();
  new Parser(handler, { xmlMode: true }).end(xml);
  const root = handler.root.children.find(isTag);
  if (!root) throw refusal();
  if (!isWhole)
    throw new Error(`The feed is cut short: <${root.name}> is never closed. Check what writes it.`);
  return root;
}
