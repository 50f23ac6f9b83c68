"use strict";
// Sorting the table of cells, and copying the methods.

const table = document.getElementById("cells");
const collator = new Intl.Collator(undefined, { numeric: true });

function sortBy(heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const cell = (row) => row.cells[heading.cellIndex];
  const byText = (a, b) => sign * collator.compare(cell(a).textContent, cell(b).textContent);
  const byNumber = (a, b) => {
    const [x, y] = [a, b].map((row) => parseFloat(cell(row)?.dataset.value));
    return isNaN(x) - isNaN(y) || sign * (x - y) || 0; // cells with no value go last
  };
  const rows = [...table.tBodies[0].rows];
  table.tBodies[0].append(...rows.sort(heading.matches(".text") ? byText : byNumber));
}

for (const button of table.tHead.querySelectorAll("button")) {
  button.onclick = () => sortBy(button.parentNode);
}

document.getElementById("copy")?.addEventListener("click", (event) => {
  getSelection().selectAllChildren(document.getElementById("methods"));
  event.target.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C";
});
