// The list from which a result was opened. The address names it, and Next, Previous and Back stay within it.

/** The results of a list, in its order. */
function membersOf(list, shown) {
  if (list.startsWith("curve/")) return markedAt(list, shown);
  const lines = byId(list) ? all("[data-result]:not([hidden])", byId(list)) : [];
  return [...new Set(lines.map((line) => byAnchor.get(line.dataset.result)))];
}

/** What a link's address says of the list: only one to a result names a list, and the table needs no naming. */
function listFor(link, anchor, options) {
  if (!byAnchor.has(anchor)) return "";
  const list = link.closest("[data-list]")?.id ?? options.get("list") ?? "";
  return list === "table" ? "" : list;
}

/** Leads from an open result to its neighbours, and back. A result that its list does not hold is one of the table's. */
function showSteps(result, options, shown) {
  const named = options.get("list") ?? "table";
  const list = membersOf(named, shown).includes(result) ? named : "table";
  const members = membersOf(list, shown);
  const index = members.indexOf(result);
  const step = (other, rel, text) => (other ? element("a", { href: `#${other.anchor}`, rel }, text) : "");
  const steps = index < 0 ? ["The filters hide this result"] : [
    step(members[index - 1], "prev", "Previous"),
    element("span", {}, `${index + 1} of ${members.length}`),
    step(members[index + 1], "next", "Next"),
  ];
  const article = byId(result.anchor);
  article.querySelector(".steps").replaceChildren(...steps);
  article.querySelector(".up").setAttribute("href", `#${list}`);
  article.querySelector(".up").textContent = `Back to ${byId(list)?.dataset.list ?? "the list"}`;
}
