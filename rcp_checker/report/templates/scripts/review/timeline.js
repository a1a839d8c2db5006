// One result's runs on a time line, which shows their order, their overlaps and the pauses between them.

const RAN = { stroke: BLUE, strokeWidth: 7 };
const RAN_IN_VAIN = { stroke: ORANGE, strokeWidth: 3 };

function timelineFigure(result, width) {
  const runs = d3.sort(result.runs.filter((run) => run.start !== null), (run) => run.start);
  const end = (run) => run.stop ?? run.start;
  const [first, last] = d3.extent(runs.flatMap((run) => [run.start, end(run)]));
  const margin = 0.03 * (last - first) || 60_000;
  const domain = [first - margin, last + margin];
  const title = (run) => `${run.file}: from ${moment(run.start)} to ${run.stop === null ? "no logged stop" : moment(run.stop)}`;
  const bars = (converged, style) => {
    const own = runs.filter((run) => run.converged === converged);
    const y = (run) => runs.indexOf(run);
    // The tick keeps a short run visible among runs that lie weeks apart.
    return [Plot.ruleY(own, { y, x1: "start", x2: end, title, ...style }), Plot.tickX(own, { y, x: "start", stroke: style.stroke, strokeWidth: 2, inset: 2 })];
  };
  const svg = rowPlot(runs, {
    width,
    label: "When each run started and stopped",
    x: { type: "utc", domain, ticks: timeTicks(domain, width), tickFormat: undefined, label: null },
    seeds: runs.map((run) => run.seed),
    marks: [bars(true, RAN), bars(false, RAN_IN_VAIN)],
  });
  const key = legend([
    runs.some((run) => run.converged) && ["from run_start to run_stop", RAN],
    runs.some((run) => !run.converged) && ["run that has not converged", RAN_IN_VAIN],
  ]);
  const undated = result.runs.length - runs.length;
  const rest = undated ? ` Runs without a start time are left out: ${undated}.` : "";
  return figure("When the runs were made", [svg, key], `They span from ${moment(first)} to ${moment(last)} UTC.${rest}`);
}

/** At least two, as Plot takes their format from the step between them. The names of the rows take some of the width. */
function timeTicks(domain, width) {
  const fitting = Math.max(1, Math.floor((width - 200) / 80));
  return d3.range(fitting, fitting + 6).map((count) => d3.utcTicks(...domain, count)).find((ticks) => ticks.length > 1);
}

const moment = d3.utcFormat("%Y-%m-%d %H:%M");
