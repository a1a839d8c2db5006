// One result's runs against its limit, beside the reference's runs.

const MEAN = { stroke: INK, strokeWidth: 2.5 };
const REFERENCE_RUN = { fill: SKY, stroke: BLUE };
const ENDLESS = { fill: GREY, stroke: GREY, symbol: d3.symbolTriangle };
const OWN_COLUMNS = 2;

function runsFigure(result, width) {
  const start = result.reference.length;
  const runs = result.runs.map((run, index) => ({ ...run, x: start + (OWN_COLUMNS * (index + 0.5)) / result.runs.length }));
  const reference = result.reference.flatMap(referenceColumn);
  const values = [...runs, ...reference].map((run) => run.value);
  const domain = padded([...values, result.limit, result.referenceMean]);
  const labels = new Map([...result.reference.map(referenceLabel), [start + OWN_COLUMNS / 2, "this result,\nrun by run"]]);
  const svg = plot({
    width, height: 280,
    label: `Each run's ${result.unit} to converge`,
    x: { domain: [0, start + OWN_COLUMNS], ticks: [...labels.keys()], tickFormat: (x) => labels.get(x), tickSize: 0, label: null },
    y: { domain, label: `${result.unit} to converge` },
    marks: [limitLayers(result, domain), runLayers(result, runs, reference, domain)],
  });
  return figure(result.limit === null ? "Runs" : "Runs against the limit", [svg, runsLegend(result)], runsCaption(result));
}

const referenceLabel = ({ batch }, column) => [column + 0.5, `reference\nat ${inFull(batch)}`];

/** Equal values stand side by side. */
function referenceColumn({ runs }, column) {
  return d3.groups(runs, (value) => value).flatMap(([value, equal]) => {
    const step = Math.min(0.09, 0.8 / equal.length);
    return equal.map((_, index) => ({ value, x: column + 0.5 + step * (index - (equal.length - 1) / 2) }));
  });
}

function limitLayers({ limit, referenceMean, mean, reference }, [low]) {
  const [start, end] = [reference.length, reference.length + OWN_COLUMNS];
  return [
    limit !== null && Plot.rect([0], { x1: start, x2: end, y1: low, y2: limit, ...FAILS }),
    start > 0 && Plot.ruleX([start], { stroke: GREY, strokeOpacity: 0.3 }),
    referenceMean !== null && Plot.ruleY([referenceMean], REFERENCE),
    mean !== null && Plot.ruleY([mean], { x1: start, x2: end, ...MEAN }),
    limit !== null && Plot.ruleY([limit], LIMIT),
  ].filter(Boolean);
}

const hasValue = (run) => run.value !== null;
const withoutValue = (run) => (run.live ? "still running" : run.converged ? "no value is logged" : "did not converge");

function runLayers(result, runs, reference, [, high]) {
  const title = (run) => `${run.file}: ${hasValue(run) ? `${inFull(run.value)} ${result.unit}` : withoutValue(run)}`;
  const fill = (run) => (run.trimmed ? PAPER : lookOf(result).fill);
  return [
    Plot.dot(reference, { x: "x", y: "value", r: 2.5, strokeWidth: 0.6, ...REFERENCE_RUN }),
    Plot.dot(runs.filter(hasValue), { x: "x", y: "value", r: runs.length > 20 ? 3 : 4.5, fill, stroke: INK, strokeWidth: 0.8, title }),
    Plot.dot(runs.filter((run) => !hasValue(run)), { x: "x", y: () => high, r: 4, title, ...ENDLESS }),
  ];
}

function runsLegend(result) {
  const endless = new Set(result.runs.filter((run) => !hasValue(run)).map(withoutValue));
  return legend([
    result.runs.some(hasValue) && ["run", { fill: lookOf(result).fill }],
    result.runs.some((run) => run.trimmed) && ["trimmed", { fill: PAPER }],
    endless.size && [[...endless].join(" or "), ENDLESS],
    result.mean !== null && ["mean", MEAN],
    result.limit !== null && ["limit", LIMIT],
    result.reference.length && ["reference run", REFERENCE_RUN],
    result.referenceMean !== null && ["reference mean", REFERENCE],
  ]);
}

function runsCaption({ limit, reference }) {
  const far = d3.sum(reference, (point) => point.count - point.runs.length);
  const reading = limit === null ? "This result has no limit." : "The mean must be on or above the limit. A single run may lie below it.";
  return reading + (far ? ` Reference runs off the scale: ${far}.` : "");
}
