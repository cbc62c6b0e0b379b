// Gradio supplies `element` and `trigger`.
element.addEventListener("click", (event) => {
  const button = event.target.closest("[data-file]");
  if (button) trigger("select", { ...button.dataset });
});
