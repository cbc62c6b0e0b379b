// Gradio supplies `element` and `trigger`. Saving sends the page's settings, which only the browser holds.
element.addEventListener("click", ({ target }) => {
  const settings = tokenloupe.settings();
  if (settings && target.closest("button")) trigger("submit", { settings });
});
