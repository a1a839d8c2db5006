// Links that carry the view, and the reader's place in each entry of the browser's history.

/** Each link gets its whole address, so that it can be copied or opened in a new tab. */
function updateLinks({ options }) {
  for (const link of all('a[href^="#"]')) {
    const { anchor } = viewOf(link.getAttribute("href"));
    // A filter must not hide the mark that a link leads to.
    const unfiltered = "unfiltered" in link.dataset || (byMark.has(anchor) && !matches(byMark.get(anchor), options));
    const cleared = unfiltered ? FILTERS.map((name) => [name, ""]) : [];
    const changes = [...cleared, ...new URLSearchParams(link.dataset.set), ["list", listFor(link, anchor, options)]];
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

/** Keeps the address at what the reader has scrolled to, so that a copy of it opens there. */
function followScroll() {
  const { anchor, options } = currentView();
  const inOverview = !document.querySelector(".result.open, .alone") && byId("lost").hidden;
  if (inOverview && !startsInView(byId(anchor))) history.replaceState(history.state, "", addressOf(landmark(), options));
  savePlace();
}

/** A mark or a crowd's list may stand anywhere on the screen. Anything else must begin near its top. */
function startsInView(node) {
  if (!node?.checkVisibility()) return false;
  const { top } = node.getBoundingClientRect();
  return top >= 0 && top < innerHeight / (node.matches(".mark, .crowd-list") ? 1 : 3);
}

/** The id of the first section, list, row or curve that is in view. The top of the page needs none. */
function landmark() {
  if (startsInView(document.querySelector("header"))) return "";
  const covered = Math.max(0, byId("bar").getBoundingClientRect().bottom);
  const landmarks = all("#overview :is(section, div, li, tr, figure)[id]:not(#bar)").filter((node) => node.checkVisibility());
  const top = (node) => node.getBoundingClientRect().top;
  const next = landmarks.find((node) => top(node) >= covered && top(node) < innerHeight / 2);
  return (next ?? landmarks.findLast((node) => top(node) < covered))?.id ?? "";
}

function restorePlace({ top, focus }) {
  const holder = focus && byId(focus[0]);
  if (holder) (all("a, button", holder)[focus[1]] ?? holder).focus({ preventScroll: true });
  scrollTo(0, top);
}

/** `from` is the result that the reader leaves. Going back to its list leads to its line or its mark there. */
function goToAnchor(anchor, from) {
  const place = byId(anchor);
  if (!place) return;
  const own = place.dataset.list && byAnchor.has(from) && linkTo(byAnchor.get(from), place);
  const target = own || place.closest("a") || place;
  const isLink = target.matches("a");
  if (!isLink) target.tabIndex = -1;
  if (byAnchor.has(anchor)) scrollTo(0, 0);
  else if (place.matches(".crowd-list") && !own) place.closest("figure").scrollIntoView();
  else target.scrollIntoView({ block: isLink ? "center" : "start" });
  target.focus({ preventScroll: true });
}

function linkTo(result, list) {
  const line = all("[data-result]:not([hidden])", list).find((each) => each.dataset.result === result.anchor);
  const mark = byId(result.mark);
  return line ? (line.matches("a") ? line : line.querySelector("a")) : list.contains(mark) && mark.closest("a");
}
