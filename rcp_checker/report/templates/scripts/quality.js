// The quality of a set's runs as they trained, against the target and the peers' band.

const BAND = { fill: GREY, fillOpacity: 0.18 };
const LONE_BAND = { stroke: GREY, strokeOpacity: 0.3, strokeWidth: 12 };
const MEDIAN = { stroke: INK, strokeWidth: 1.3, strokeDasharray: "2 3" };
const TARGET_LINE = { stroke: GREEN, strokeWidth: 1.5, strokeDasharray: "6 3" };
const RUN_LINES = {
  "run that converged": { stroke: BLUE, strokeWidth: 1.2 },
  "live run": { stroke: PINK, strokeWidth: 1.6 },
  "live run that is ahead": { stroke: PINK, strokeWidth: 3.2 },
  "run that did not converge": { stroke: ORANGE, strokeWidth: 1.6, strokeDasharray: "4 2" },
};
const MOST_DOTTED = 40;

function runKind({ converged, live, pace }) {
  if (live) return pace === "ahead" ? "live run that is ahead" : "live run";
  return converged ? "run that converged" : "run that did not converge";
}

const hasEvals = (quality) => quality.runs.some((evals) => evals.length);

/** `set` has the unit and the runs. `marks` and `keys` are added to the plot and to its legend. */
function drawQuality(set, quality, { width, frame: [xs, ys], height = 280, marks = [], keys = [] }) {
  const { band } = quality;
  const curves = set.runs.map((run, index) => ({ run, evals: quality.runs[index] })).filter(({ evals }) => evals.length);
  const kinds = d3.groups(curves, ({ run }) => runKind(run));
  const svg = plot({
    width, height,
    label: `Each run's ${quality.metric} as it trained`,
    x: { domain: xs, label: `${set.unit} trained` },
    y: { domain: ys, label: quality.metric },
    marks: [
      Plot.areaY(band, { x: "0", y1: "1", y2: "3", clip: true, ...BAND }),
      band.length === 1 ? Plot.ruleX(band, { x: "0", y1: "1", y2: "3", clip: true, ...LONE_BAND }) : null,
      kinds.map(([kind, alike]) => runLines(alike, RUN_LINES[kind])),
      Plot.line(band, { x: "0", y: "2", clip: true, ...MEDIAN }),
      Plot.ruleY([quality.target], TARGET_LINE),
      marks,
    ],
  });
  return [svg, legend([
    ...kinds.map(([kind]) => [kind, RUN_LINES[kind]]),
    [`target: ${quality.goal}`, TARGET_LINE],
    band.length && ["90% of peers' runs", BAND],
    band.length && ["their median", MEDIAN],
    ...keys,
  ])];
}

/** The positions and the qualities to show: all of them, or those near the target. */
function qualityFrame({ runs, band, target, near }, whole) {
  const evals = [...runs.flat(), ...band.flatMap(([x, low, , high]) => [[x, low], [x, high]])];
  const right = 1.02 * d3.max(evals, ([x]) => x) || 1;
  if (whole || !near) return [[0, right], padded([target, ...evals.map(([, y]) => y)])];
  // A result far from its peers must not push their band out of the picture.
  const [left, span] = near;
  const late = band.slice(Math.floor(band.length / 2));
  return [[d3.min([left, late[0]?.[0]]), right], d3.extent([...span, ...late.map((row) => row[2])])];
}

function runLines(curves, style) {
  const points = ({ run, evals }, z) => evals.map(([x, y]) => ({ x, y, z, title: run.file }));
  const dotted = curves.filter(({ evals }) => evals.length <= MOST_DOTTED);
  return [
    Plot.line(curves.flatMap(points), { x: "x", y: "y", z: "z", title: "title", strokeOpacity: 0.7, clip: true, ...style }),
    Plot.dot(dotted.flatMap(points), { x: "x", y: "y", r: 1.6, fill: style.stroke, fillOpacity: 0.7, clip: true }),
  ];
}

/** Says why curves are missing, if any are. `withoutEvals` is the sentence for a set that has no eval at all. */
function missingCurves(set, withoutEvals) {
  if (set.withoutPositions) return hint(set.withoutPositions);
  return !set.qualities.some(hasEvals) && hint(withoutEvals);
}

function bandCaption(set, quality) {
  const [first] = set.qualities;
  if (quality.band.length) return "A run that nears the target before the band does is faster than the peers.";
  if (first.band.length) return `The peers' band is known for ${first.metric} only.`;
  if (!set.hasReference) return "There is no peers' band, as these runs were not held against the RCPs.";
  return "There is no peers' band, as no peers have curves near this batch size.";
}
