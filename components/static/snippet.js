// Gradio supplies `element`. Copies the snippet beside the button.
element.addEventListener("click", ({ target }) => {
  if (target.matches("button")) tokenloupe.copy({ text: element.querySelector("pre").textContent, what: target.dataset.what });
});
