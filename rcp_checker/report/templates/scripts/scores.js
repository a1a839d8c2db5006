// Filters and sorts the results table, by the address: #ANCHOR?scored=bert&accelerators=8&by=-system.

const scoreRows = new Map(all("#scores table").map((table) => [table, all("tbody tr", table)]));
const hasScore = (node) => Boolean(node.querySelector(".score:not([hidden])"));

/** `setOption` puts what the reader chooses into the address, and shows that. */
function offerScores(setOption) {
  const form = byId("scores").querySelector("form");
  form.hidden = false;
  form.addEventListener("input", ({ target }) => setOption(target.name, target.value));
  for (const heading of all("[data-by]")) {
    heading.addEventListener("click", () => setOption("by", (heading.ariaSort === "ascending" ? "-" : "") + heading.dataset.by));
  }
}

function showScores(options) {
  for (const control of all("#scores select")) showControl(control, options.get(control.name) ?? "");
  for (const [table, rows] of scoreRows) {
    filterScores(table, rows, options.get("scored"), options.get("accelerators"));
    sortScores(table, rows, options.get("by") ?? options.get("scored"));
  }
  byId("scores").lastElementChild.hidden = [...scoreRows.keys()].some((table) => !table.hidden);
}

function filterScores(table, rows, benchmark, accelerators) {
  const sized = rows.filter((row) => !accelerators || row.dataset.accelerators === accelerators);
  for (const heading of all("th", table).slice(2)) {
    const cell = (row) => row.cells[heading.cellIndex];
    heading.hidden = Boolean(benchmark && heading.dataset.by !== benchmark) || !sized.map(cell).some(hasScore);
    for (const row of rows) cell(row).hidden = heading.hidden;
  }
  for (const row of rows) row.hidden = !sized.includes(row) || !all("td:not([hidden])", row).some(hasScore);
  table.hidden = rows.every((row) => row.hidden);
}

function sortScores(table, rows, sort) {
  const order = orderOf(sort);
  const heading = all("th", table).find((each) => each.dataset.by === order.key);
  const value = (row) => {
    if (order.key === "system") return row.cells[0].textContent;
    const score = row.cells[heading.cellIndex].querySelector("[data-value]");
    return Number(order.key === "accelerators" ? row.dataset.accelerators : score?.dataset.value) || null;
  };
  showSorted(all("th", table), heading, order);
  arrange(table.tBodies[0], heading ? sortedBy(rows, value, order) : rows);
}
