/** Runs in the browser. It patches the page in place, so focus, typed text and opened sections stay. */
export const LIVE_SCRIPT = `
const EVERY = 5000;
const byId = (id) => document.getElementById(id);
const all = (selector) => [...document.querySelectorAll(selector)];

function patch(old, next) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== next.data) old.data = next.data;
    return;
  }
  if (old.isEqualNode(next) || next.hasAttribute("data-unloaded")) return;
  for (const name of new Set([...old.getAttributeNames(), ...next.getAttributeNames()])) {
    const value = next.getAttribute(name);
    if (name === "open" || name === "hidden" || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
  const spare = new Map();
  const keyOf = (node) => node.id || node.dataset?.key || node.nodeName + " " + (node.classList?.[0] ?? "");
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

function filter() {
  if (!byId("filter")) return;
  const words = byId("filter").value.toLowerCase().split(" ");
  for (const row of all(".watch")) {
    const text = row.querySelector("summary").textContent.toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
  const groups = new Set(all(".watch:not([hidden])").map((row) => row.dataset.group));
  for (const heading of all("h2")) heading.hidden = !groups.has(heading.dataset.group);
  byId("no-match").hidden = groups.size > 0;
}

function show(page) {
  const focused = document.activeElement;
  const focusedIn = focused.closest("details");
  const inView = all(".watch")
    .map((row) => ({ row, group: row.dataset.group, box: row.getBoundingClientRect() }))
    .filter(({ box }) => scrollY > 0 && box.bottom > 0 && box.top < innerHeight);

  patch(document.querySelector("main"), page.querySelector("main"));
  document.title = page.title;
  filter();
  if (document.activeElement !== focused)
    (focused.isConnected ? focused : focusedIn?.querySelector("summary"))?.focus({ preventScroll: true });
  // The view follows a row that is being read. Otherwise it stays with the rows that did not move.
  const left = inView.filter(({ row }) => row.isConnected && !row.hidden);
  const anchor =
    left.find(({ row }) => row.open && row.contains(focusedIn)) ??
    left.find(({ row }) => row.open) ??
    left.find(({ row, group }) => row.dataset.group === group);
  if (anchor) scrollBy(0, anchor.row.getBoundingClientRect().top - anchor.box.top);
}

let asked = 0;
let shown = 0;

async function refresh() {
  const turn = ++asked;
  const open = all(".watch[open]").map(({ id }) => id.slice("watch:".length));
  let trouble = "The server cannot read the watches.";
  let text;
  try {
    const response = await fetch("/?open=" + open.join(), { signal: AbortSignal.timeout(30000) });
    if (response.ok) [text, trouble] = [await response.text(), ""];
  } catch ({ name }) {
    trouble = name === "TimeoutError" ? "The server is slow to answer." : "Lost the server.";
  }
  if (turn < shown) return;
  shown = turn;
  if (text) show(new DOMParser().parseFromString(text, "text/html"));
  const words = trouble && trouble + " This is how things stood at " + byId("as-of").textContent + ". Trying again.";
  if (byId("connection").textContent !== words) byId("connection").textContent = words;
}

async function press(button) {
  const text = button.closest(".ping")?.querySelector("textarea")?.value.trim() || undefined;
  const say = (words, className) => Object.assign(byId("receipt"), { textContent: words, className });
  say("Sending…", "");
  try {
    const response = await fetch("/pings", {
      method: "POST",
      headers: { "X-Watch-Token": document.querySelector("main").dataset.token },
      body: JSON.stringify({ ...JSON.parse(button.dataset.request), text }),
      signal: AbortSignal.timeout(30000),
    });
    say(await response.text(), response.ok ? "good" : "bad");
  } catch {
    say("The server did not reply, so this may not have counted. Look again once the page is live.", "bad");
  }
  await refresh();
}

function followLink() {
  const row = byId(location.hash.slice(1))?.closest(".watch");
  if (!row) return;
  row.open = true;
  row.querySelector("summary").focus();
  refresh().then(() => row.scrollIntoView());
}

document.addEventListener("click", ({ target, detail }) => {
  const button = target.closest("button[data-request]");
  // The second click of a double click may land on a button that has just moved under the pointer.
  if (button) return detail < 2 && press(button);
  byId("receipt").textContent = "";
});
document.addEventListener("toggle", ({ target }) => target.matches(".watch[open]") && refresh(), true);
document.addEventListener("input", ({ target }) => target.id === "filter" && filter());
document.addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target.matches("input, textarea")) return;
  event.preventDefault();
  byId("filter")?.focus();
});
addEventListener("hashchange", followLink);
followLink();

async function keepLive() {
  try {
    if (!document.hidden) await refresh();
  } finally {
    setTimeout(keepLive, EVERY);
  }
}
setTimeout(keepLive, EVERY);
document.addEventListener("visibilitychange", () => document.hidden || refresh());
`;
