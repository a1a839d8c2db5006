// Which pictures are drawn, and when: on screen those in view, at their true width, and for print all.

const drawnAs = new WeakMap();

/** What has not changed stays, and with it the focus. */
function redraw(box, key, draw) {
  if (drawnAs.get(box) === key) return;
  box.replaceChildren(...draw());
  drawnAs.set(box, key);
}

function showCurves(shown, printing) {
  const marked = d3.group(shown, (result) => result.curve);
  const figures = curves.map((curve) => byId(curve.anchor));
  figures.forEach((box, number) => (box.hidden = !marked.has(number)));
  if (figures.length) byId("curves").hidden = figures.every((box) => box.hidden);
  // Measured once, as each measurement after a change lays out the page again.
  const width = printing ? PRINT_WIDTH : figures.find((box) => !box.hidden)?.clientWidth;
  figures.forEach((box, number) => {
    // In an order of their own, so that sorting the table changes no picture.
    const own = d3.sort(marked.get(number) ?? [], (result) => result.anchor);
    const key = `${width} ${own.map((result) => result.anchor)}`;
    redraw(box.querySelector("div"), key, () => (own.length ? drawCurve(curves[number], own, width, true) : []));
  });
}

function showPictures(result, options, printing) {
  const box = byId(result.anchor).querySelector(".pictures");
  const width = pictureWidth(box, printing);
  const whole = options.get("evals") === "all";
  redraw(box, `${width} ${whole}`, () => picturesOf(result, width, whole));
}

function picturesOf(result, width, whole) {
  const logged = result.qualities.filter(hasEvals);
  const hasRuns = result.runs.some(hasValue) || (result.runs.length && result.reference.length);
  return [
    hasRuns && runsFigure(result, width),
    ...logged.map((quality) => trainingFigure(result, quality, width, whole)),
    result.loss && lossFigure(result, width),
    result.curve !== null && placeFigure(result, width),
    result.runs.some((run) => run.start !== null) && timelineFigure(result, width),
    !hasRuns && hint("There is no picture of the runs' values, as none has one."),
    missingCurves(result, "There are no training curves, as no eval could be read."),
  ].filter(Boolean);
}

function placeFigure(result, width) {
  const drawing = drawCurve(curves[result.curve], [result], width, false);
  return figure("Its place on the curve", drawing, "The mark is its mean, at its batch size.");
}

/** Names the mark or crowd that is pointed at or has the focus, and hides the name for anything else. */
function showTip(target) {
  const [tip, spot] = [byId("tip"), target?.closest?.(".spot")];
  tip.hidden = !spot;
  if (!spot) return;
  const marks = all(".mark.current", spot).length ? all(".mark.current", spot) : all(".mark", spot);
  const [title, detail] = describe(marks.map((mark) => byMark.get(mark.id)));
  tip.replaceChildren(element("b", {}, title), detail);
  const box = spot.getBoundingClientRect();
  const room = document.documentElement.clientWidth - tip.offsetWidth - 4;
  tip.style.left = `${Math.max(4, Math.min(room, box.x - tip.offsetWidth / 2))}px`;
  tip.style.top = `${scrollY + box.top - tip.offsetHeight - 8}px`;
}
