// Refuses a file that is too large before it is sent, and says that the check is running.
// The form works without this.
"use strict";

const form = document.getElementById("upload");

if (form) {
  const field = form.elements.file;
  const note = document.getElementById("upload-note");
  const usual = note.textContent;

  function weigh() {
    const tooLarge = field.files[0]?.size > Number(field.dataset.mostBytes);
    const why = tooLarge ? `That is too large. A bot may take ${field.dataset.mostMb} MB.` : "";
    field.setCustomValidity(why);
    note.textContent = why || usual;
    note.classList.toggle("bad", tooLarge);
  }

  field.addEventListener("change", weigh);
  addEventListener("pageshow", weigh); // Back may bring the page as it was left.
  // The button stays enabled, so that it works after a sending that was stopped. once.js drops a
  // quick second click, and the server gives a later one the first one's result.
  form.addEventListener("submit", () => {
    note.textContent = "Your bot is being sent and checked. That may take a minute or two.";
  });
}
