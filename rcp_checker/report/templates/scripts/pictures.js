// Which pictures are drawn, and when: on screen those in view, at their true width, and for print all.

const PRINT_WIDTH = { curve: 480, result: 390 };
const drawnAs = new WeakMap();

/** What has not changed stays, and with it the focus. */
function redraw(box, key, draw) {
  if (drawnAs.get(box) === key) return;
  box.replaceChildren(...draw());
  drawnAs.set(box, key);
}

function showCurves(shown, printing) {
  const marked = d3.group(shown, (result) => result.curve);
  const figures = all("[data-curve]");
  figures.forEach((box, number) => (box.hidden = !marked.has(number)));
  if (figures.length) byId("curves").hidden = figures.every((box) => box.hidden);
  // Measured once, as each measurement after a change lays out the page again.
  const width = printing ? PRINT_WIDTH.curve : figures.find((box) => !box.hidden)?.clientWidth;
  figures.forEach((box, number) => {
    // In an order of their own, so that sorting the table moves no mark.
    const own = d3.sort(marked.get(number) ?? [], (result) => result.anchor);
    const key = `${width} ${own.map((result) => result.anchor)}`;
    redraw(box.lastElementChild, key, () => (own.length ? drawCurve(curves[number], own, width, true) : []));
  });
}

function showPictures(result, options, printing) {
  const box = byId(result.anchor).querySelector(".pictures");
  const width = printing ? PRINT_WIDTH.result : Math.floor(parseFloat(getComputedStyle(box).gridTemplateColumns));
  const whole = options.get("evals") === "all";
  redraw(box, `${width} ${whole}`, () => picturesOf(result, width, whole));
}

function picturesOf(result, width, whole) {
  const missing = (text) => element("p", { class: "hint" }, text);
  const logged = result.qualities.filter((quality) => quality.runs.some((evals) => evals.length));
  const hasRuns = result.runs.some(hasValue) || (result.runs.length && result.reference.length);
  return [
    hasRuns && runsFigure(result, width),
    ...logged.map((quality) => qualityFigure(result, quality, width, whole)),
    result.curve !== null && placeFigure(result, width),
    !hasRuns && missing("No picture of the runs: none has a value."),
    !logged.length && missing("No training curves: no eval could be read."),
  ].filter(Boolean);
}

function placeFigure(result, width) {
  const drawing = drawCurve(curves[result.curve], [result], width, false);
  return figure("Its place on the curve", drawing, "The mark is its mean, at its batch size.");
}

/** Names the mark that is pointed at or has the focus, and hides the name for anything else. */
function showTip(target) {
  const [tip, mark] = [byId("tip"), target?.closest?.(".mark")];
  tip.hidden = !mark;
  if (!mark) return;
  const [result, box] = [byMark.get(mark.id), mark.getBoundingClientRect()];
  tip.replaceChildren(element("b", {}, result.name), result.summary);
  const room = document.documentElement.clientWidth - tip.offsetWidth - 4;
  tip.style.left = `${Math.max(4, Math.min(room, box.x - tip.offsetWidth / 2))}px`;
  tip.style.top = `${scrollY + box.top - tip.offsetHeight - 8}px`;
}
