// Shows the view that the address names, and turns what the reader does into a new address.

const alone = !byId("overview");
const pageTitle = document.title;
const printMedia = matchMedia("print");

function render(printing = printMedia.matches) {
  const view = currentView();
  const ordered = sorted(view.options);
  const shown = ordered.filter((result) => alone || matches(result, view.options));
  const open = alone ? results[0] : byAnchor.get(view.anchor);
  if (!alone) showSections(view, ordered, shown, open);
  if (!open) showCurves(shown, printing);
  for (const result of open ? [open] : printing && printsInFull(view.options) ? shown : []) {
    showPictures(result, view.options, printing);
  }
  for (const mark of all(".mark")) mark.classList.toggle("current", mark.id === view.anchor);
  const listed = new Set(view.anchor.includes("/crowd/") ? markedAt(view.anchor, shown) : []);
  for (const spot of all(".spot")) spot.classList.toggle("listed", all(".mark", spot).some((mark) => listed.has(byMark.get(mark.id))));
  for (const link of all("#bar nav a:not([id])")) link.hidden = byId(viewOf(link.getAttribute("href")).anchor).hidden;
  updateLinks(view);
  showTip(null);
}

/** A whole round would fill hundreds of sheets, so only a part of one is printed with each result in full. */
const printsInFull = (options) => activeFilters(options).length > 0 || Boolean(document.querySelector(".of-one-organisation"));

function showSections({ anchor, options }, ordered, shown, open) {
  document.body.classList.toggle("reading", Boolean(open));
  document.body.classList.toggle("prints-in-full", printsInFull(options));
  document.title = [open?.name ?? options.get("organisation"), pageTitle].filter(Boolean).join(" - ");
  for (const result of results) {
    byId(result.anchor).classList.toggle("open", result === open);
    byId(result.anchor).classList.toggle("filtered", !matches(result, options));
  }
  byId("lost").hidden = !/^(result|mark|row)\//.test(anchor) || Boolean(byId(anchor)) || byMark.has(anchor);
  showOverview(options, ordered, shown);
  showCrowd(anchor, shown);
  if (open) showSteps(open, options, shown);
  const bar = byId("bar");
  document.body.style.setProperty("--bar", `${getComputedStyle(bar).position === "sticky" ? bar.offsetHeight : 0}px`);
}

function arrive() {
  render();
  if (byId("lost")?.hidden === false) byId("lost").scrollIntoView({ block: "center" });
  else if (history.state?.top === undefined) goToAnchor(currentView().anchor);
  else restorePlace(history.state);
}

function follow(link) {
  const [from, address] = [currentView().anchor, link.getAttribute("href")];
  link.focus({ preventScroll: true });
  savePlace();
  if (address !== location.hash) history.pushState(null, "", address);
  render();
  const { anchor } = viewOf(address);
  if (link.id === "clear") byId("filters").elements.search.focus({ preventScroll: true });
  else if (anchor === from && link.id.startsWith("zoom/")) byId(link.id).focus({ preventScroll: true });
  else goToAnchor(anchor, from);
  // Enter goes on stepping through the results.
  if (link.rel) byId(anchor).querySelector(`[rel=${link.rel}]`)?.focus({ preventScroll: true });
}

/** A word that is being typed is one step of the history, not one for each letter. */
function setOption(name, value) {
  const section = sectionInView();
  const address = addressOf(section?.id ?? "", currentView().options, [[name, value]]);
  const typing = name === "search";
  if (typing && history.state?.typing) {
    history.replaceState({ typing }, "", address);
  } else {
    savePlace();
    history.pushState({ typing }, "", address);
  }
  render();
  // The sections above it have changed their length.
  if (section && name !== "sort" && name !== "by") section.scrollIntoView();
}

/** None while the top of the page shows. */
function sectionInView() {
  if (document.querySelector("header").getBoundingClientRect().bottom > 0) return undefined;
  return all("#overview section:not([hidden])").findLast((section) => section.getBoundingClientRect().top < innerHeight / 2);
}

function onClick(event) {
  const link = event.target.closest('a[href^="#"]');
  const key = event.target.closest("[data-sort]")?.dataset.sort;
  if (key) setOption("sort", currentView().options.get("sort") === key ? `-${key}` : key);
  if (event.target.id === "unfold") event.target.setAttribute("aria-expanded", byId("bar").classList.toggle("unfolded"));
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  follow(link);
}

function onKey({ key }) {
  if (key !== "Escape") return;
  const up = document.querySelector(".open .up");
  if (up) follow(up);
  else showTip(null);
}

function onFilter({ target }) {
  setOption(target.name, target.type === "checkbox" ? (target.checked ? "1" : "") : target.value);
}

history.scrollRestoration = "manual";
addEventListener("popstate", arrive);
addEventListener("click", onClick);
addEventListener("keydown", onKey);
addEventListener("pointerover", ({ target }) => showTip(target));
addEventListener("focusin", ({ target }) => showTip(target));
addEventListener("scroll", afterPause(followScroll));
addEventListener("resize", afterPause(() => render()));
addEventListener("beforeprint", () => render(true));
addEventListener("afterprint", () => render(false));
printMedia.addEventListener("change", () => render());
byId("filters")?.addEventListener("input", onFilter);
byId("filters")?.addEventListener("submit", (event) => event.preventDefault());
if (byId("scores")) offerScores(setOption);
arrive();
