import { printable } from "@watch/core/internal";
import type { Message } from "@watch/ping";

/** The pages behind a signed link. They run no script and load nothing. */

const STYLE = `
:root { color-scheme: light dark; font: 1.05rem/1.45 system-ui, sans-serif }
body { max-width: 36rem; margin: 0 auto; padding: 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.25rem }
p, dd { margin: 0 0 .75rem; white-space: pre-wrap }
dt { font-weight: 600 }
[role=status] { padding: .75rem; border: 2px solid; border-radius: .5rem; font-weight: 600 }
button, input, textarea { display: block; box-sizing: border-box; width: 100%; margin: .25rem 0 .75rem; padding: .75rem; font: inherit }
[hidden] { display: none }`;

/** Makes text inert, between tags and in a quoted attribute. */
const inert = (text: string) =>
  printable(text.replaceAll("\r\n", "\n")).replace(
    /[&<>"']/g,
    (character) => `&#${character.charCodeAt(0)};`,
  );

const element = (tag: string, text: string) => `<${tag}>${inert(text)}</${tag}>`;
const notice = (text: string) => `<p role="status">${inert(text)}</p>`;

export function noticePage(status: number, text: string, headers: Record<string, string> = {}): Response {
  return page(status, notice(text), headers);
}

/** The whole ask, with a form while it is open. `outcome` says what came of an answer. */
export function askPage(status: number, ask: Message, outcome = ask.ended): Response {
  const parts = [
    outcome === undefined ? "" : notice(outcome),
    element("h1", `${ask.watch}: ${ask.title ?? ask.key}`),
    ...ask.corrections.map((text) => element("p", `Correction: ${text}`)),
    element("p", ask.body),
    `<dl>${details(ask)}</dl>`,
    ask.ended === undefined ? form(ask) : "",
  ];
  return page(status, parts.join("\n"));
}

function details({ stakes, recommendation, expiresAt, otherwise, evidence }: Message): string {
  const rows = {
    Stakes: [stakes],
    Recommended: [recommendation],
    "Answer by": [expiresAt],
    "With no answer": [otherwise],
    Evidence: evidence.map(({ subject, value, source, at }) => `${subject} = ${value} (${source}, ${at})`),
  };
  return Object.entries(rows)
    .flatMap(([label, texts]) => {
      const items = texts.flatMap((text) => (text ? element("dd", text) : []));
      return items.length > 0 ? [element("dt", label), ...items] : [];
    })
    .join("\n");
}

function form({ options = [] }: Message): string {
  const name = `<label>Your name (optional)<input name="name" maxlength="100" autocomplete="name"></label>`;
  const buttons = options.map(
    (text, index) => `<button name="option" value="${index}">${inert(text)}</button>`,
  );
  const box = `<label>Your answer<textarea name="text" rows="4" maxlength="4000" required></textarea></label>`;
  const fields = options.length > 0 ? [name, ...buttons] : [box, name, "<button>Send</button>"];
  // Enter in the name presses a form's first button, which must not be an option.
  return `<form method="post"><button disabled hidden></button>\n${fields.join("\n")}</form>`;
}

function page(status: number, content: string, more: Record<string, string> = {}): Response {
  const nonce = crypto.randomUUID();
  const html = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Answer a watch</title>
<style nonce="${nonce}">${STYLE}</style>
<main>${content}</main>
</html>`;
  const headers = {
    "content-type": "text/html; charset=utf-8",
    "cache-control": "no-store",
    "content-security-policy": `default-src 'none'; style-src 'nonce-${nonce}'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'`,
    // With `no-referrer`, a browser would also blank the `Origin` that tells this form from another site's.
    "referrer-policy": "same-origin",
    "x-content-type-options": "nosniff",
    "x-robots-tag": "noindex",
    ...more,
  };
  return new Response(html, { status, headers });
}
