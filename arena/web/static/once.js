// A second click would send a form again, and hide the answer to the first.
const PATIENCE_MS = 5000;
const sentAt = new WeakMap();

addEventListener("submit", (event) => {
  if (event.target.method !== "post" || event.defaultPrevented) return;
  if (event.timeStamp < sentAt.get(event.target) + PATIENCE_MS) event.preventDefault();
  else sentAt.set(event.target, event.timeStamp);
});
