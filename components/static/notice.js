// Gradio supplies `element` and `trigger`.
element.addEventListener("click", (event) => {
  const name = event.target.closest("[data-event]")?.dataset.event;
  if (name) trigger(name);
});
