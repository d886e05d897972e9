/** Runs in the browser. It patches the page in place, so focus, selection and opened sections stay. */
export const LIVE_SCRIPT = `
const EVERY = 5000;
const banner = document.getElementById("connection");

function patch(old, next) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== next.data) old.data = next.data;
    return;
  }
  if (old.isEqualNode(next)) return;
  for (const name of new Set([...old.getAttributeNames(), ...next.getAttributeNames()])) {
    const value = next.getAttribute(name);
    if (name === "open" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const spare = new Map();
  const keyOf = (node) => node.id || node.nodeName + " " + (node.classList?.[0] ?? "");
  for (const node of old.childNodes) {
    if (!spare.has(keyOf(node))) spare.set(keyOf(node), []);
    spare.get(keyOf(node)).push(node);
  }
  const children = [...next.childNodes].map((node) => {
    const kept = spare.get(keyOf(node))?.shift();
    if (kept) patch(kept, node);
    return kept ?? node;
  });
  for (const nodes of spare.values()) for (const node of nodes) node.remove();
  let cursor = old.firstChild;
  for (const node of children) {
    if (node === cursor) cursor = cursor.nextSibling;
    else old.insertBefore(node, cursor);
  }
}

function show(page) {
  const focused = document.activeElement;
  const opened = [...document.querySelectorAll("details[id]")].map(({ id, open }) => [id, open]);
  const inView = (row) => {
    const { top, bottom } = row.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  };
  const rows = [focused.closest(".watch"), ...document.querySelectorAll(".watch")];
  const anchor = scrollY > 0 && rows.find((row) => row && inView(row));
  const top = anchor && anchor.getBoundingClientRect().top;
  const focusedIn = focused.closest("details")?.id;

  patch(document.querySelector("main"), page.querySelector("main"));
  document.title = page.title;
  for (const [id, open] of opened) document.getElementById(id)?.toggleAttribute("open", open);
  if (focusedIn && document.activeElement !== focused)
    document.getElementById(focusedIn)?.querySelector("summary").focus({ preventScroll: true });
  if (anchor?.isConnected) scrollBy(0, anchor.getBoundingClientRect().top - top);
}

async function refresh() {
  let trouble = "Lost the server.";
  try {
    const response = await fetch("/", { signal: AbortSignal.timeout(15000) });
    const text = await response.text();
    if (response.ok) show(new DOMParser().parseFromString(text, "text/html"));
    trouble = response.ok ? "" : "The server cannot read the watches.";
  } catch {
    // The banner says so.
  }
  const asOf = document.getElementById("as-of").textContent;
  const words = trouble && trouble + " This is how things stood at " + asOf + ". Trying again.";
  if (banner.textContent !== words) banner.textContent = words;
}

async function keepLive() {
  if (!document.hidden) await refresh();
  setTimeout(keepLive, EVERY);
}
setTimeout(keepLive, EVERY);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
`;
