// Uncovers a bracket round by round. While the address ends in #uncover, the style sheet hides
// every result but those of the rounds that are marked as seen.
"use strict";

const KEY_STEPS = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };
let seen = 0;

function markSeen() {
  document.querySelectorAll(".bracket:target .round").forEach((round, at) => round.classList.toggle("seen", at < seen));
}

function step(by) {
  const rounds = [...document.querySelectorAll(".bracket:target .round")];
  if (!rounds.length) return false;
  seen = Math.min(Math.max(seen + by, 0), rounds.length - 1);
  markSeen();
  const [first, reached] = [rounds[0], rounds[Math.max(seen - 1, 0)]];
  first.parentElement.scrollLeft = reached.offsetLeft - first.offsetLeft;
  return true;
}

addEventListener("click", (event) => {
  const by = event.target.dataset?.step;
  if (by) step(Number(by));
});
addEventListener("keydown", (event) => {
  const by = KEY_STEPS[event.key];
  if (by && !(event.altKey || event.metaKey) && step(by)) event.preventDefault();
});
addEventListener("hashchange", () => step(-Infinity));
addEventListener("refreshed", markSeen);
