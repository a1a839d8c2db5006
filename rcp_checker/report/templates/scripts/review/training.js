// One result's training curves, near the target or whole.

function trainingFigure(result, quality, width, whole) {
  const drawing = drawQuality(result, quality, { width, frame: qualityFrame(quality, whole) });
  const caption = [bandCaption(result, quality), " ", quality.near ? zoomLink(result, quality, whole) : ""];
  return figure(`Training curves: ${quality.metric}`, drawing, ...caption);
}

function zoomLink(result, quality, whole) {
  const id = `zoom/${result.qualities.indexOf(quality)}/${result.anchor}`;
  const link = { id, href: `#${result.anchor}`, class: "on-screen", "data-set": `evals=${whole ? "" : "all"}` };
  return element("a", link, whole ? "Show the evals near the target" : "Show all evals");
}
