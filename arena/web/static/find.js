// Marks the reader's own bots on a board, and narrows its table to the name that they type.
"use strict";

const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

function mark() {
  const words = plain(document.getElementById("find")?.value ?? "").match(/\S+/g) ?? [];
  const mine = [...document.querySelectorAll("[data-yours]")].map((line) => line.dataset.yours);
  for (const row of document.querySelectorAll("[data-bot]")) {
    const fits = words.every((word) => plain(row.dataset.bot).includes(word));
    row.classList.toggle("mine", mine.includes(row.dataset.bot));
    // The head-to-head and the bracket would make no sense with rows missing.
    if (row.closest(".ratings")) row.hidden = !fits;
    else row.classList.toggle("found", fits && words.length > 0);
  }
}

addEventListener("click", (event) => {
  const box = document.getElementById("find");
  if (!box || !event.target.closest("[data-yours] a")) return;
  box.value = ""; // Or the row that the link leads to might be hidden.
  mark();
});
for (const change of ["input", "pageshow", "refreshed"]) addEventListener(change, mark);
mark();
