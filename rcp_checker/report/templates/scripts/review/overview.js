// The totals, the filters, the attention list and the table, as the view has them.

const CHECKED = { attention: "needs attention", refused: "does not comply" };

function showOverview(options, ordered, shown) {
  const anchors = new Set(shown.map((result) => result.anchor));
  for (const line of all("[data-result]")) line.hidden = !anchors.has(line.dataset.result);
  for (const list of all(".lines:has([data-absent])")) showAbsent(list, options);
  for (const part of all(".remarks")) showRemarks(part);
  if (byId("scores")) showScores(options);
  showTotals(options.get("organisation"));
  showFilters(options, shown);
  showOrder(options, ordered);
  if (byId("attention")) showCauses(options.get("finding"));
}

/** Of a result that is not on the page, as one that was withdrawn, only the place and its line are known. */
const MATCHES_ABSENT = {
  search: (line, text) => holdsWords(line.textContent.toLowerCase(), text),
  organisation: (line, name) => line.dataset.absent === name,
  benchmark: (line, name) => line.firstElementChild.textContent.endsWith(`/${name}`),
};

/** The other filters cannot tell, so the list says how many lines they hide. */
function showAbsent(list, options) {
  const [lines, active] = [all("[data-absent]", list), activeFilters(options)];
  const wanted = lines.filter((line) => active.every((name) => MATCHES_ABSENT[name]?.(line, options.get(name)) ?? true));
  const unknown = active.some((name) => !MATCHES_ABSENT[name]);
  for (const line of lines) line.hidden = unknown || !wanted.includes(line);
  list.nextElementSibling.hidden = !unknown || !wanted.length;
  list.nextElementSibling.querySelector("b").textContent = wanted.length;
}

function showRemarks(part) {
  const lines = all("[data-result], [data-absent]", part);
  const count = lines.filter((line) => !line.hidden).length;
  part.hidden = !count && !part.querySelector(".untold:not([hidden])");
  for (const share of all(":scope > * > .share", part)) share.textContent = count < lines.length ? `${count} of ` : "";
}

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

function showOrder(options, ordered) {
  const [order, headings] = [orderOf(options.get("sort")), all("[data-sort]")];
  showSorted(headings, headings.find((heading) => heading.dataset.sort === order.key), order);
  arrange(byId("results").tBodies[0], ordered.map((result) => rows.get(result.anchor)));
  arrange(byId("details"), ordered.map((result) => byId(result.anchor)));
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
