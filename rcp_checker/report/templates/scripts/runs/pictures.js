// A set of runs that is under way: its curves with their predicted ends, and each run against the limit.

const PREDICTED = { fill: PAPER, stroke: INK, symbol: d3.symbolDiamond2 };
const INTERVAL = { stroke: INK, strokeWidth: 1.3 };
const ENDED = { fill: BLUE, stroke: BLUE };
const LATEST = { fill: PINK, stroke: INK, strokeWidth: 0.8 };
const TRAINED = { stroke: GREY, strokeOpacity: 0.35, strokeWidth: 6 };

function picturesOfSet(set, width) {
  const logged = set.qualities.filter(hasEvals);
  return [
    ...logged.map((quality) => progressFigure(set, quality, width)),
    set.loss && lossFigure(set, width),
    set.runs.some((run) => run.position || run.value || run.predicted) && endsFigure(set, width),
    missingCurves(set, "There are no training curves yet, as no run has logged an eval."),
  ].filter(Boolean);
}

/** The frame starts at 0 and holds each live run's latest eval, however far that is from the target. */
function progressFigure(set, quality, width) {
  const latest = set.runs.flatMap((run, index) => (run.live ? quality.runs[index].slice(-1) : []));
  const predicted = set.runs.filter((run) => run.predicted);
  const [[, right], ys] = qualityFrame(quality, false);
  const last = d3.max([right, set.limit, ...predicted.map((run) => run.predicted.value)]);
  const around = latest.length ? padded([quality.target, ...latest.map(([, y]) => y)]) : [];
  const frame = [[0, 1.02 * last], d3.extent([...ys, ...around])];
  const marks = [limitRule(set), Plot.dot(latest, { x: "0", y: "1", r: 3, ...LATEST }), predictedDots(set, predicted, () => quality.target)];
  const keys = [
    latest.length && ["a live run's latest eval", LATEST],
    predicted.length && ["predicted end", PREDICTED],
    set.limit !== null && ["limit for the mean", LIMIT],
  ];
  const drawing = drawQuality(set, quality, { width, frame, height: 320, marks, keys });
  return figure(`Training curves: ${quality.metric}`, drawing, bandCaption(set, quality));
}

function endsFigure(set, width) {
  const row = (run) => set.runs.indexOf(run);
  const [ended, predicted] = [set.runs.filter((run) => run.value !== null), set.runs.filter((run) => run.predicted)];
  const reached = (run) => run.value ?? run.position ?? 0;
  const right = d3.max([set.limit, ...set.runs.map(reached), ...predicted.flatMap((run) => [run.predicted.value, run.predicted.high])]);
  const svg = rowPlot(set.runs, {
    width,
    label: "How far each run has trained, and where it ends",
    x: { domain: [0, 1.03 * right], label: `${set.unit} trained` },
    marks: [
      Plot.ruleY(set.runs, { y: row, x1: 0, x2: reached, ...TRAINED }),
      limitRule(set),
      Plot.ruleY(predicted, { y: row, x1: (run) => run.predicted.low, x2: (run) => run.predicted.high, ...INTERVAL }),
      Plot.dot(ended, { y: row, x: "value", r: 4, title: (run) => `${run.file}: ${inFull(run.value)} ${set.unit}`, ...ENDED }),
      predictedDots(set, predicted, row),
    ],
  });
  const key = legend([
    ["trained so far", TRAINED],
    ended.length && ["converged", ENDED],
    predicted.length && ["predicted end", PREDICTED],
    predicted.some((run) => run.predicted.high !== null) && ["its 90% interval", INTERVAL],
    set.limit !== null && ["limit for the mean", LIMIT],
  ]);
  const reading = "The mean of all runs must reach the limit. A single run may end before it, and still counts.";
  return figure("Where each run ends", [svg, key], set.limit === null ? "This set has no limit." : reading);
}

const limitRule = ({ limit }) => (limit === null ? null : Plot.ruleX([limit], LIMIT));

function predictedDots(set, runs, y) {
  const title = (run) => `${run.file} is predicted to end at ${inFull(run.predicted.value)} ${set.unit}`;
  return Plot.dot(runs, { x: (run) => run.predicted.value, y, r: 5, strokeWidth: 1.3, title, ...PREDICTED });
}
