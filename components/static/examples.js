// Gradio supplies `element`. An example goes in as if typed, which needs no trip to the server.
element.addEventListener("click", (event) => {
  const text = event.target.closest("[data-text]")?.dataset.text;
  if (text === undefined) return;
  const box = document.querySelector("#text textarea");
  box.value = text;
  box.dispatchEvent(new Event("input", { bubbles: true }));
});
