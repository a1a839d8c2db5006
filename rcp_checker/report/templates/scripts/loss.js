// The training loss of a set's runs, against the reference's or the peers' band.

const PARTING = { stroke: INK, strokeWidth: 1.3 };
const STEEP_START = 0.08;

function lossFigure(set, width) {
  const { runs, band, whose, parts } = set.loss;
  const curves = set.runs.map((run, index) => ({ run, evals: runs[index] })).filter(({ evals }) => evals.length);
  const kinds = d3.groups(curves, ({ run }) => runKind(run));
  const right = d3.max([...runs.flat(), ...band], ([x]) => x);
  // The first steps would flatten all that follows, so they count for the frame only while a run is that young.
  const shown = [...runs, band].flatMap((rows) => rows.filter(([x]) => x >= STEEP_START * rows.at(-1)[0]));
  const svg = plot({
    width, height: 280,
    label: "Each run's training loss",
    x: { domain: [0, 1.02 * right], label: "samples trained" },
    y: { domain: padded(shown.flatMap(([, ...losses]) => losses)), label: "training loss" },
    marks: [
      Plot.areaY(band, { x: "0", y1: "1", y2: "3", clip: true, ...BAND }),
      kinds.map(([kind, alike]) => runLines(alike, RUN_LINES[kind])),
      Plot.line(band, { x: "0", y: "2", clip: true, ...MEDIAN }),
      parts === null ? null : Plot.ruleX([parts], PARTING),
    ],
  });
  const key = legend([
    ...kinds.map(([kind]) => [kind, RUN_LINES[kind]]),
    band.length && [whose === "reference" ? "90% of the reference's runs" : "90% of peers' runs", BAND],
    band.length && ["their median", MEDIAN],
    parts !== null && ["where they part", PARTING],
  ]);
  const reading = band.length ? "A constant gap to the band is no lead." : "No band is known near this batch size.";
  return figure("Training loss", [svg, key], `Each line is one run's smoothed loss. ${reading}`);
}
