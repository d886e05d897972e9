import { count, MAX_OUTPUT_BYTES, messageOf } from "@watch/core/internal";
import { type Content, contentValue } from "../content.ts";
import { type Reply, type Request, resolveLocation } from "./http-transport.ts";

const LINK = /<([^<>]*)>((?:"[^"]*"|[^",<])*)/g;
const RELATIONS = /;\s*rel\s*=\s*(?:"([^"]*)"|([^\s;]+))/i;

/** The target of a good reply's `Link: <…>; rel="next"`, as it is written. */
export function nextLink({ status, headers: { link } }: Reply): string | undefined {
  if (link === undefined || status >= 300) return undefined;
  for (const [, target, parameters = ""] of link.matchAll(LINK)) {
    const [, quoted, bare = ""] = RELATIONS.exec(parameters) ?? [];
    // Sentry links to a next page even after the last, and marks it so.
    if (/(^|\s)next(\s|$)/i.test(quoted ?? bare) && !parameters.includes('results="false"')) return target;
  }
  return undefined;
}

/**
 * Gets the pages that follow the first. It throws unless it gets them all, since a shorter list would read as
 * items leaving. `send` is given each page's index.
 */
export async function followPages(
  request: Request,
  first: Reply,
  limit: number,
  send: (request: Request, index: number) => Promise<Reply>,
): Promise<Reply[]> {
  const pages = [first];
  const visited = new Set([first.path]);
  let size = first.bytes.length;
  let page = first;
  for (let link = nextLink(page); link !== undefined; link = nextLink(page)) {
    const { origin } = page;
    const next = resolveLocation(link, origin + page.path);
    const name = `Page ${pages.length + 1}`;
    if (!next) throw new Error(`${name} has an invalid URL.`);
    if (next.origin !== origin)
      throw new Error(`${name} is on another origin, ${next.protocol}//${next.host}, and is not followed.`);
    const path = next.pathname + next.search;
    if (visited.has(path)) throw new Error(`The pages loop: page ${pages.length} links to one already read.`);
    if (pages.length === limit)
      throw new Error(
        `The list has more than ${count(limit, "page")}. Raise --pages, or ask for fewer items.`,
      );
    visited.add(path);
    page = await send({ ...request, origin, path }, pages.length).catch((thrown: unknown) => {
      throw new Error(`${name} could not be read. ${messageOf(thrown)}`);
    });
    if (page.status >= 300) throw new Error(`${name} answered ${page.status}, so the list is not whole.`);
    size += page.bytes.length;
    if (size > MAX_OUTPUT_BYTES)
      throw new Error("The pages together are over the limit of 16 MiB. Ask for fewer items.");
    pages.push(page);
  }
  return pages;
}

/** Joins arrays, or objects that each wrap one array, or texts. A wrapper keeps the first page's other fields. */
export function joinPages(pages: readonly Content[]): Content {
  const filled = pages.filter(({ text }) => text !== "");
  if (filled.every(({ json }) => json === undefined))
    return { text: filled.map(({ text }) => text).join("\n") };

  const values = filled.map(contentValue);
  const [first] = values;
  const wrapped = Object.entries(isObject(first) ? first : {}).filter(([, field]) => Array.isArray(field));
  const key = wrapped.length === 1 ? wrapped[0]?.[0] : undefined;
  const items = values.flatMap((value, index): unknown[] => {
    const list = key !== undefined && isObject(value) ? value[key] : value;
    if (Array.isArray(list)) return list;
    const shapes = "Each must be a JSON array, or an object with one array, or all must be text";
    throw new Error(`Page ${index + 1} cannot be joined to the others. ${shapes}.`);
  });
  const json = JSON.stringify(key !== undefined && isObject(first) ? { ...first, [key]: items } : items);
  return { text: json, json };
}

function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}
