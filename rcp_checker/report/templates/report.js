const byId = (id) => document.getElementById(id);
const body = byId("results").tBodies[0];
const rows = [...body.rows];
const headings = [...byId("results").tHead.rows[0].cells];

function filter() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const chosen = (row, key) => !byId(key).value || row.dataset[key] === byId(key).value;
  for (const row of rows) {
    const text = [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase();
    row.hidden = !(chosen(row, "benchmark") && chosen(row, "status") && words.every((word) => text.includes(word)));
  }
  byId("count").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length} shown`;
}

function sortBy(heading) {
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  headings.forEach((other) => other.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const value = (row) => row.cells[heading.cellIndex].dataset.value ?? row.cells[heading.cellIndex].textContent.trim();
  const order = heading.classList.contains("number")
    ? (a, b) => parseFloat(a) - parseFloat(b)
    : new Intl.Collator("en", { numeric: true }).compare;
  // Empty cells go last in either direction.
  body.append(...[...rows].sort((a, b) => !value(a) - !value(b) || sign * order(value(a), value(b)) || 0));
}

function reveal(hash) {
  const target = byId(hash.slice(1));
  if (target instanceof HTMLDetailsElement) target.open = true;
}

byId("filters").addEventListener("input", filter);
headings.forEach((heading) => heading.addEventListener("click", () => sortBy(heading)));
document.addEventListener("click", (event) => reveal(event.target.closest("a")?.getAttribute("href") ?? "#top"));
window.addEventListener("hashchange", () => reveal(location.hash || "#top"));
reveal(location.hash || "#top");
filter();
