// Gradio supplies `element` and `trigger`. Sorts the heat map, and opens a language in the Split tab.
function sortBy(heading) {
  const table = heading.closest("table");
  const column = heading.cellIndex;
  const ascending = heading.getAttribute("aria-sort") !== "ascending";
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", ascending ? "ascending" : "descending");
  const rows = [...table.tBodies[0].rows].sort((one, other) => {
    const [a, b] = [one, other].map((row) => row.cells[column].dataset.value);
    // A figure that rests on lost text has no value, and never comes first.
    if (a === undefined || b === undefined) return (a === undefined) - (b === undefined);
    return (column ? a - b : a.localeCompare(b)) * (ascending ? 1 : -1);
  });
  table.tBodies[0].append(...rows);
}

element.addEventListener("click", (event) => {
  const language = event.target.closest("[data-language]")?.dataset.language;
  const heading = event.target.closest(".tl-heat thead button")?.closest("th");
  if (language) trigger("select", { language });
  else if (heading) sortBy(heading);
});

// Tab stops only at the headings, however many languages there are. The arrow keys go on from there.
element.addEventListener("keydown", (event) => {
  const cell = event.target.closest(".tl-heat :is(td, th)");
  const step = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] }[event.key];
  if (!cell || !step) return;
  event.preventDefault();
  const row = cell.closest("table").rows[cell.parentElement.rowIndex + step[0]];
  row?.cells[cell.cellIndex + step[1]]?.querySelector("button")?.focus();
});

// Gradio has no event for a click on the map, so ask Plotly once the pointer reaches a new one.
// The bars' area runs this script too, and leaves the map to the table's area.
const wired = new WeakSet();
document.addEventListener("pointerover", (event) => {
  const plot = event.target.closest?.("#chart .js-plotly-plot");
  if (!plot?.on || wired.has(plot) || !element.closest("#comparison")) return;
  wired.add(plot);
  plot.on("plotly_click", ({ points }) => trigger("select", { language: points[0].customdata }));
});
