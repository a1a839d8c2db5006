// Links that carry the view, and the reader's place in each entry of the browser's history.

/** Each link gets its whole address, so that it can be copied or opened in a new tab. */
function updateLinks({ options }) {
  for (const link of all('a[href^="#"]')) {
    const { anchor } = viewOf(link.getAttribute("href"));
    const changes = [...new URLSearchParams(link.dataset.set)];
    // A filter must not hide the mark that a link leads to.
    const unfiltered = "unfiltered" in link.dataset || (byMark.has(anchor) && !matches(byMark.get(anchor), options));
    if (unfiltered) changes.push(...FILTERS.map((name) => [name, ""]));
    link.setAttribute("href", addressOf(anchor, options, changes));
  }
}

/** Nodes may be drawn anew, so the focus is known by the nearest id, and its number among the links there. */
function savePlace() {
  const active = document.activeElement;
  const holder = active.closest("[id]");
  const focus = holder && [holder.id, all("a, button", holder).indexOf(active)];
  history.replaceState({ ...history.state, top: scrollY, focus }, "");
}

function restorePlace({ top, focus }) {
  const holder = focus && byId(focus[0]);
  if (holder) (all("a, button", holder)[focus[1]] ?? holder).focus({ preventScroll: true });
  scrollTo(0, top);
}

/** `from` is the result that the reader leaves. Going up to the table leads to its row. */
function goToAnchor(anchor, from) {
  const row = anchor === "table" && rows.get(from);
  const target = row && !row.hidden ? row.querySelector("a") : byId(anchor);
  if (!target) return;
  const isLink = target.matches("a");
  if (!isLink) target.tabIndex = -1;
  if (byAnchor.has(anchor)) scrollTo(0, 0);
  else target.scrollIntoView({ block: isLink ? "center" : "start" });
  target.focus({ preventScroll: true });
}
