// The totals, the filters, the attention list and the table, as the view has them.

const CHECKED = { attention: "needs attention", refused: "does not comply" };

function showOverview(options, ordered, shown) {
  const anchors = new Set(shown.map((result) => result.anchor));
  for (const line of all("[data-result]")) line.hidden = !anchors.has(line.dataset.result);
  for (const line of all("[data-absent]")) line.hidden = !showsAbsent(line.dataset.absent, options);
  for (const part of all(".remarks, #systems, #systems :is(table, tbody tr)")) {
    part.hidden = !part.querySelector(":is([data-result], [data-absent]):not([hidden])");
  }
  showTotals(options.get("organisation"));
  showFilters(options, shown);
  showOrder(options, ordered);
  if (byId("attention")) showCauses(options.get("finding"));
}

/** Of a result that is not on the page, as one that was withdrawn, only the organisation is known. */
const showsAbsent = (organisation, options) =>
  activeFilters(options).every((name) => name === "organisation" && options.get(name) === organisation);

/** An organisation that is chosen has totals of its own. */
function showTotals(organisation) {
  const [whole, ...own] = all(".totals");
  const wanted = own.find((totals) => totals.dataset.organisation === organisation) ?? whole;
  for (const totals of [whole, ...own]) totals.hidden = totals !== wanted;
  for (const news of all(".news")) news.hidden = wanted !== whole;
}

function showFilters(options, shown) {
  for (const control of byId("filters").elements) showControl(control, options.get(control.name) ?? "");
  const active = activeFilters(options).map((name) => CHECKED[name] ?? `${name} ${options.get(name)}`);
  byId("count").value = `${shown.length} of ${results.length} shown`;
  byId("count").dataset.filters = active.length ? `: ${active.join(", ")}` : "";
  byId("clear").hidden = !active.length;
  byId("none").hidden = shown.length > 0;
}

function showControl(control, value) {
  if (control.type === "checkbox") {
    control.checked = Boolean(value);
  } else if (control.value !== value) {
    // A link to an earlier report may ask for what this one lacks, and the reader must see why nothing shows.
    if (control.options && ![...control.options].some((option) => option.value === value)) control.add(new Option(value, value));
    control.value = value;
  }
}

function showOrder(options, ordered) {
  const { key, sign } = sortOf(options);
  for (const heading of all("[data-sort]")) {
    if (heading.dataset.sort === key) heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    else heading.removeAttribute("aria-sort");
  }
  arrange(byId("results").tBodies[0], ordered.map((result) => rows.get(result.anchor)));
  arrange(byId("details"), ordered.map((result) => byId(result.anchor)));
}

/** Moving a node takes the focus from it, so an order that holds is left alone. */
function arrange(parent, children) {
  if (children.some((child, index) => parent.children[index] !== child)) parent.append(...children);
}

/** Whoever filters by a finding wants that cause alone. */
function showCauses(finding) {
  const causes = all(".cause");
  const wanted = causes.filter((cause) => cause.dataset.finding === finding);
  all("#causes a").forEach((chip, index) => {
    const cause = causes[index];
    const count = new Set(all("li:not([hidden])", cause).map((line) => line.dataset.result)).size;
    chip.hidden = cause.hidden = !count || (wanted.length > 0 && !wanted.includes(cause));
    chip.lastElementChild.textContent = count;
  });
  byId("calm").hidden = causes.some((cause) => !cause.hidden);
}
