// Keeps #live up to date, without moving the reader's focus or scrolling.
"use strict";

const EVERY_MS = 3000;
const live = document.getElementById("live");
let shown = live.innerHTML;

async function refresh() {
  const answer = await fetch(location.href);
  if (!answer.ok) return;
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  const fresh = page.getElementById("live");
  if (!fresh || fresh.innerHTML === shown || !getSelection().isCollapsed) return;
  shown = fresh.innerHTML;

  const stops = () => [...live.querySelectorAll("a, [tabindex]")];
  const focused = stops().indexOf(document.activeElement);
  const scrolled = [...live.querySelectorAll(".scroll")].map((box) => box.scrollLeft);
  live.replaceChildren(...fresh.childNodes);
  live.querySelectorAll(".scroll").forEach((box, at) => (box.scrollLeft = scrolled[at] ?? 0));
  stops()[focused]?.focus({ preventScroll: true });
}

async function keepUp() {
  if (!document.hidden) await refresh().catch(() => {}); // The server may be restarting.
  setTimeout(keepUp, EVERY_MS);
}

setTimeout(keepUp, EVERY_MS);
