"use strict";

/** More rows than this make the page slow, so the rest show on request. */
const PAGE = 300;
const filter = /** @type {HTMLInputElement} */ (document.getElementById("filter"));
const order = new Intl.Collator(undefined, { numeric: true });

/**
 * Gives a table its tab, its sorting and its filter.
 * @param {HTMLTableElement} table
 * @returns {{tab: HTMLButtonElement, draw: () => void}}
 */
function setUp(table) {
  const body = table.tBodies[0];
  const rows = Array.from(body.rows, (row) => ({
    row,
    text: Array.from(row.cells, (cell) => cell.textContent).join(" ").toLowerCase(),
  }));
  const [tab, more] = [document.createElement("button"), document.createElement("button")];
  let shown = PAGE;

  const draw = () => {
    const words = filter.value.toLowerCase().split(/\s+/);
    const fitting = rows.filter(({ text }) => words.every((word) => text.includes(word)));
    body.replaceChildren(...fitting.slice(0, shown).map(({ row }) => row));
    tab.textContent = `${table.caption?.textContent} (${fitting.length})`;
    more.textContent = `Show more of the other ${fitting.length - shown}`;
    table.hidden = tab.ariaPressed !== "true";
    more.hidden = table.hidden || fitting.length <= shown;
  };
  more.addEventListener("click", () => {
    shown *= 4;
    draw();
  });
  const heads = Array.from(table.querySelectorAll("th"));
  heads.forEach((head, column) => {
    /** @type {(row: HTMLTableRowElement) => string} */
    const key = (row) => row.cells[column].dataset.rank ?? row.cells[column].textContent ?? "";
    head.addEventListener("click", () => {
      const isRanked = rows[0]?.row.cells[column].dataset.rank !== undefined;
      const descends = head.ariaSort ? head.ariaSort === "ascending" : isRanked;
      heads.forEach((other) => other.removeAttribute("aria-sort"));
      head.ariaSort = descends ? "descending" : "ascending";
      rows.sort((a, b) => (descends ? -1 : 1) * order.compare(key(a.row), key(b.row)));
      draw();
    });
  });
  table.after(more);
  return { tab, draw };
}

const views = Array.from(document.querySelectorAll("table"), setUp);
const drawAll = () => views.forEach(({ draw }) => draw());
for (const { tab } of views) {
  document.getElementById("tabs")?.append(tab);
  tab.addEventListener("click", () => {
    views.forEach((view) => (view.tab.ariaPressed = String(view.tab === tab)));
    drawAll();
  });
}
filter.addEventListener("input", drawAll);
document.body.classList.add("tabbed");
views[0].tab.click();
