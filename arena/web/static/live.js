// Keeps #live up to date, and says so when it can't. It changes only what differs, so the reader's
// focus, selection, typing and scrolling stay where they are.
// It is loaded as a module, so that its names can't clash with another script's.

const EVERY_MS = 3000;
const TIMEOUT_MS = 10000;
const live = document.getElementById("live");
const stale = Object.assign(document.createElement("div"), { id: "stale" });
stale.setAttribute("aria-live", "polite");
live.after(stale);
let shown = null;
let heardAt = new Date();

// Nodes with one key stand for the same thing, so a row or a link never becomes another bot's.
function keyOf(node) {
  const names = ["id", "data-bot", "data-key", "href", "aria-label"];
  const name = names.map((one) => node.getAttribute?.(one)).find(Boolean);
  return `${node.nodeName} ${name ?? node.classList?.[0] ?? ""}`;
}

function update(node, fresh) {
  if (node.isEqualNode(fresh)) return node;
  if (node.nodeType !== Node.ELEMENT_NODE) return Object.assign(node, { data: fresh.data });
  for (const name of node.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) node.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (node.getAttribute(name) !== value) node.setAttribute(name, value);
  }
  const spare = new Map([...node.childNodes].map((child) => [keyOf(child), []]));
  for (const child of node.childNodes) spare.get(keyOf(child)).push(child);
  const wanted = [...fresh.childNodes].map((child) => {
    const old = spare.get(keyOf(child))?.shift();
    return old ? update(old, child) : child;
  });
  for (const child of [...spare.values()].flat()) child.remove();
  arrange(node, wanted);
  return node;
}

// A node that is moved loses its selection and its focus, so the others move round one with either.
function arrange(parent, wanted) {
  const holding = (inner) => wanted.find((child) => child.contains(inner));
  const selection = getSelection();
  const fixed = (!selection.isCollapsed && holding(selection.anchorNode)) || holding(document.activeElement);
  let next = parent.firstChild;
  for (const child of wanted) {
    if (child === next || child === fixed) next = child.nextSibling;
    else parent.insertBefore(child, next);
  }
}

function show(fresh) {
  const focused = document.activeElement;
  const region = focused.closest("[role=region]");
  update(live, fresh);
  dispatchEvent(new Event("refreshed"));
  if (document.activeElement !== focused) (focused.isConnected ? focused : region)?.focus({ preventScroll: true });
}

// Gives what went wrong, if anything did.
async function refresh() {
  const answer = await fetch(location.href, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  if (answer.status === 401) return "You are no longer signed in; reload the page to sign in again.";
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  const fresh = answer.ok && page.getElementById("live");
  if (!fresh) return "The server can’t give this page just now.";
  heardAt = new Date();
  if (fresh.innerHTML === shown) return;
  shown = fresh.innerHTML;
  document.title = page.title;
  show(fresh);
}

function warn(trouble) {
  if (!trouble) return stale.replaceChildren();
  const when = heardAt.toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const textContent = `${trouble} What you see was last updated on ${when}.`;
  if (stale.textContent === textContent) return; // A screen reader would say it again.
  stale.replaceChildren(Object.assign(document.createElement("p"), { className: "notice bad", textContent }));
}

async function keepUp() {
  if (!document.hidden) warn(await refresh().catch(() => "The server can’t be reached; this page keeps trying."));
  setTimeout(keepUp, EVERY_MS);
}

setTimeout(keepUp, EVERY_MS);
