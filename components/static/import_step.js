// Gradio supplies `element`. For the forms of the import step.
const KEY = "tokenloupe-reading-open";

// What the visitor opened or closed stays so when the form is drawn again, and after a reload.
function remembered() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY)) ?? {};
  } catch {
    return {};
  }
}

function remember(fold, isOpen) {
  try {
    sessionStorage.setItem(KEY, JSON.stringify({ ...remembered(), [fold.dataset.folder]: isOpen }));
  } catch {
    // Without storage, the server's choice holds.
  }
}

function restore() {
  const fold = element.querySelector("details[data-folder]");
  if (fold) fold.open = remembered()[fold.dataset.folder] ?? fold.open;
}
new MutationObserver(restore).observe(element, { childList: true, subtree: true, attributeFilter: ["data-edition"] });

element.addEventListener("click", ({ target }) => {
  const fold = target.closest("details[data-folder]");
  if (fold) remember(fold, target.closest("summary") ? !fold.open : true);

  const toggle = target.closest("[aria-controls]");
  if (toggle) {
    const part = document.getElementById(toggle.getAttribute("aria-controls"));
    part.hidden = !part.hidden;
    toggle.setAttribute("aria-expanded", !part.hidden);
  }
});

element.addEventListener("input", () => element.querySelector("[data-unapplied]")?.removeAttribute("hidden"));

element.addEventListener("keydown", ({ key, target, isComposing }) => {
  if (key === "Enter" && !isComposing && target.matches("input")) target.form.querySelector(".primary").click();
});
