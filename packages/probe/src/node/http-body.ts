import { isAscii } from "node:buffer";
import type { Hide } from "@watch/core/internal";
import { type Content, toContent } from "../content.ts";
import type { Reply } from "./http-transport.ts";
import { hideInContent } from "./secrets.ts";
import { isBinary, lastFrames, sizeAndHash, toText } from "./text.ts";

/** What a reply holds, free of the request's secrets. */
export interface Body extends Content {
  /** Whether it is HTML with status 429 or 5xx. Such a page tends to differ at every request. */
  readonly isErrorPage?: boolean;
  /** How the first release read it, where that differs. */
  readonly former?: Content;
}

const HTML = /^\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype\s+html|html|head|body)[\s>]/i;
const ESCAPE = 0x1b;

export async function bodyOf({ status, headers, bytes }: Reply, hide: Hide | undefined): Promise<Body> {
  const type = headers["content-type"] ?? "";
  const charset = /charset\s*=\s*["']?([\w.:-]+)/i.exec(type)?.[1];
  const contentOf = (text: string) => {
    const content = toContent(text, /[/+]json\s*(;|$)/i.test(type));
    return hide ? hideInContent(content, hide) : content;
  };

  const plain = toText(bytes, charset);
  const start = plain.slice(0, 1024);
  const isHtml = /^[^;]*html/i.test(type) || HTML.test(start);
  const isMarkup = /^\s*</.test(start) && (isHtml || /^[^;]*xml/i.test(type) || start.startsWith("<?xml"));
  const decoded = ((charset || isHtml || isMarkup) && (await inDeclaredCharset(bytes, charset))) || plain;
  // In markup, a stray control character or a carriage return is no sign of anything.
  const text = isMarkup ? decoded : isBinary(decoded) ? sizeAndHash(bytes) : lastFrames(decoded, bytes);

  const content = contentOf(text);
  const isErrorPage = isHtml && content.json === undefined && (status === 429 || status >= 500);
  return { isErrorPage, ...content, ...(text !== plain && { former: contentOf(plain) }) };
}

/** The text as a browser would read it, if the header or the markup declares a charset other than UTF-8. */
async function inDeclaredCharset(bytes: Buffer, charset: string | undefined): Promise<string | undefined> {
  // These need no library. ISO-2022-JP is all ASCII, but has escapes.
  if (/^utf-?(8|16)/i.test(charset ?? "") || (isAscii(bytes) && !bytes.includes(ESCAPE))) return undefined;
  const { decodeBuffer, getEncoding } = await import("encoding-sniffer");
  const options = { defaultEncoding: "UTF-8", ...(charset && { transportLayerEncodingLabel: charset }) };
  if (getEncoding(bytes, options) === "UTF-8") return undefined;
  return toText(Buffer.from(decodeBuffer(bytes, options)), "utf-8");
}
