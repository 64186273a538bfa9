// @ts-check
/** Sort the table of students by the column whose heading is pressed; again for the reverse. */
for (const button of document.querySelectorAll("#students th button")) {
  button.addEventListener("click", () => {
    const heading = /** @type {HTMLTableCellElement} */ (button.closest("th"));
    const body = /** @type {HTMLTableElement} */ (heading.closest("table")).tBodies[0];
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    /** @type {(row: HTMLTableRowElement) => string} */
    const key = (row) => row.cells[heading.cellIndex].dataset.key ?? "";
    /** @type {(a: string, b: string) => number} */
    const compare = (a, b) => Number(a) - Number(b) || a.localeCompare(b);
    body.append(...Array.from(body.rows).sort((a, b) => sign * compare(key(a), key(b))));
    document.querySelector("#students [aria-sort]")?.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  });
}
