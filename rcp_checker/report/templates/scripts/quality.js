// One result's quality as it trained, against the target and the peers' band.

const BAND = { fill: GREY, fillOpacity: 0.18 };
const LONE_BAND = { stroke: GREY, strokeOpacity: 0.3, strokeWidth: 12 };
const MEDIAN = { stroke: INK, strokeWidth: 1.3, strokeDasharray: "2 3" };
const CONVERGED = { stroke: BLUE, strokeWidth: 1.2 };
const UNFINISHED = { stroke: ORANGE, strokeWidth: 1.6, strokeDasharray: "4 2" };
const MOST_DOTTED = 40;

function qualityFigure(result, quality, width, whole) {
  const [xs, ys] = qualityFrame(quality, whole);
  const svg = plot({
    width, height: 280,
    label: `Each run's ${quality.metric} as it trained`,
    x: { domain: xs, label: `${result.unit} trained` },
    y: { domain: ys, label: quality.metric },
    marks: [
      Plot.areaY(quality.band, { x: "0", y1: "1", y2: "3", clip: true, ...BAND }),
      quality.band.length === 1 ? Plot.ruleX(quality.band, { x: "0", y1: "1", y2: "3", clip: true, ...LONE_BAND }) : null,
      runLines(result, quality, true, CONVERGED),
      runLines(result, quality, false, UNFINISHED),
      Plot.line(quality.band, { x: "0", y: "2", clip: true, ...MEDIAN }),
      Plot.ruleY([quality.target], LIMIT),
    ],
  });
  const caption = [bandCaption(result, quality), " ", quality.near ? zoomLink(result, quality, whole) : ""];
  return figure(`Training curves: ${quality.metric}`, [svg, qualityLegend(result, quality)], ...caption);
}

function qualityFrame({ runs, band, target, near }, whole) {
  const evals = [...runs.flat(), ...band.flatMap(([x, low, , high]) => [[x, low], [x, high]])];
  const right = 1.02 * d3.max(evals, ([x]) => x) || 1;
  if (whole || !near) return [[0, right], padded([target, ...evals.map(([, y]) => y)])];
  // A result far from its peers must not push their band out of the picture.
  const [left, span] = near;
  const late = band.slice(Math.floor(band.length / 2));
  return [[d3.min([left, late[0]?.[0]]), right], d3.extent([...span, ...late.map((row) => row[2])])];
}

function runLines(result, quality, converged, style) {
  const evals = result.runs.flatMap((run, z) =>
    hasValue(run) === converged ? quality.runs[z].map(([x, y]) => ({ x, y, z, title: run.file })) : []);
  const dotted = evals.filter(({ z }) => quality.runs[z].length <= MOST_DOTTED);
  return [
    Plot.line(evals, { x: "x", y: "y", z: "z", title: "title", strokeOpacity: 0.6, clip: true, ...style }),
    Plot.dot(dotted, { x: "x", y: "y", r: 1.6, fill: style.stroke, fillOpacity: 0.7, clip: true }),
  ];
}

function qualityLegend(result, quality) {
  return legend([
    result.runs.some(hasValue) && ["run", CONVERGED],
    !result.runs.every(hasValue) && ["run that has not converged", UNFINISHED],
    [`target: ${quality.goal}`, LIMIT],
    quality.band.length && ["90% of peers' runs", BAND],
    quality.band.length && ["their median", MEDIAN],
  ]);
}

function bandCaption(result, quality) {
  const [first] = result.qualities;
  if (quality.band.length) return "A run that nears the target before the band does is faster than the peers.";
  if (first.band.length) return `The peers' band is known for ${first.metric} only.`;
  if (!result.reference.length) return "No peers' band: this result was not held against the RCPs.";
  return "No peers' band: no peers have curves near this batch size.";
}

function zoomLink(result, quality, whole) {
  const id = `zoom/${result.qualities.indexOf(quality)}/${result.anchor}`;
  const link = { id, href: `#${result.anchor}`, "data-set": `evals=${whole ? "" : "all"}` };
  return element("a", link, whole ? "Show the evals near the target" : "Show all evals");
}
