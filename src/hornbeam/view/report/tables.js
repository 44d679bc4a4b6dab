// A click on a heading sorts its table by that column, and a second click reverses it.
for (const heading of document.querySelectorAll(".sortable th")) {
  heading.addEventListener("click", () => {
    const table = heading.closest("table");
    const rising = heading.ariaSort !== "ascending";
    const cell = (row) => row.cells[heading.cellIndex];
    const compare = heading.classList.contains("number")
      ? (one, other) => cell(one).dataset.key - cell(other).dataset.key
      : (one, other) => cell(one).textContent.localeCompare(cell(other).textContent);
    const rows = [...table.tBodies[0].rows];
    table.tBodies[0].append(...rows.sort((one, other) => (rising ? 1 : -1) * compare(one, other)));
    for (const other of table.tHead.rows[0].cells) other.ariaSort = null;
    heading.ariaSort = rising ? "ascending" : "descending";
  });
}
