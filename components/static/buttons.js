// Gradio supplies `element` and `trigger`. A button fires the event that it names, with the data that it carries.
// In a form, `fields` is added: the values of each field, by its name.
function fieldsOf(form) {
  const fields = {};
  for (const [name, value] of form ? new FormData(form) : []) (fields[name] ??= []).push(value);
  return fields;
}

element.addEventListener("click", ({ target }) => {
  const button = target.closest("[data-event]");
  if (!button || (button.dataset.confirm && !tokenloupe.confirmed(button))) return;
  trigger(button.dataset.event, { ...JSON.parse(button.dataset.with), fields: fieldsOf(button.form) });
});
element.addEventListener("submit", (event) => event.preventDefault());

// Gradio reuses the fields of the last form, so what was ticked or typed there would pass to other fields of the next.
let shownEdition = null;
new MutationObserver(() => {
  const form = element.querySelector("form[data-edition]");
  if (!form || form.dataset.edition === shownEdition) return;
  shownEdition = form.dataset.edition;
  form.reset();
}).observe(element, { childList: true, subtree: true, attributeFilter: ["data-edition"] });
