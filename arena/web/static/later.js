// Fills in a part of the page that is slow to work out. The part holds a link to a page that has it
// under the same id, and if that page can't be fetched, the link stays.

async function fillIn(part) {
  const answer = await fetch(part.querySelector("a").href);
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  const found = answer.ok && page.getElementById(part.id);
  if (!found) return;
  // Not every browser keeps the reader's place when something above it grows.
  const below = part.nextElementSibling;
  const top = below.getBoundingClientRect().top;
  const isAbove = part.getBoundingClientRect().bottom < 0;
  part.replaceWith(found);
  if (isAbove) scrollBy({ top: below.getBoundingClientRect().top - top, behavior: "instant" });
}

for (const part of document.querySelectorAll("[data-later]")) fillIn(part).catch(() => {});
