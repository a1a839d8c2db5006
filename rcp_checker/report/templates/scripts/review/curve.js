// A benchmark's curve, with results marked on it.

const NO_RCP = { fill: GREY, fillOpacity: 0.1 };
const RCP = { fill: BLUE, stroke: BLUE };
const PRUNED = { fill: PAPER, stroke: BLUE };

/** With `linked`, each mark opens its result, and each crowd its list. */
function drawCurve(curve, marked, width, linked) {
  const svg = plot({
    width, height: linked ? 340 : 280,
    label: "Results against the limit, by batch size",
    x: { type: "log", domain: curve.sizes, label: "global batch size" },
    y: { domain: curve.values, label: `${curve.unit} to converge` },
    marks: [sizeAxis(curve, width), curveLayers(curve)],
  });
  const layer = d3.select(svg).append("g");
  const spots = marked.map((result) => spotOf(result, svg));
  if (linked) crowdsOf(spots).forEach((crowd) => drawCrowd(layer, curve, crowd));
  else spots.forEach((spot) => drawMark(layer, spot, 100));
  return [svg, curveLegend(curve, marked)];
}

/** A logarithmic axis of the library's own would leave some of these ticks without a label. */
function sizeAxis({ ticks, sizes }, width) {
  const text = (size) => (size < 1e4 ? inFull(size) : d3.format(".3~s")(size));
  const x = d3.scaleLog(sizes, [0, width - 74]);
  const room = (a, b) => (CHARACTER_WIDTH * (text(a).length + text(b).length)) / 2 + 6;
  const kept = [];
  for (const size of ticks) if (kept.every((other) => Math.abs(x(size) - x(other)) > room(size, other))) kept.push(size);
  return Plot.axisX(kept, { text, labelAnchor: "center", labelArrow: "none" });
}

function curveLayers({ lines, points, covered: [first, last], sizes, values: [low, high] }) {
  const within = lines.filter(([size]) => size >= first);
  const below = lines.filter(([size]) => size <= first);
  const underLimit = { x: "0", y1: low, y2: "2", clip: true };
  const dots = (pruned, style) =>
    Plot.dot(points.filter((point) => point.pruned === pruned), { x: "batch", y: "mean", r: 3, clip: true, ...style });
  return [
    Plot.areaY(within, { ...underLimit, ...FAILS }),
    Plot.areaY(below, { ...underLimit, ...NO_RCP }),
    Plot.rect([0], { x1: last, x2: sizes[1], y1: low, y2: high, ...NO_RCP }),
    Plot.line(within, { x: "0", y: "1", clip: true, ...REFERENCE }),
    Plot.line(lines, { x: "0", y: "2", clip: true, ...LIMIT }),
    dots(false, RCP),
    dots(true, PRUNED),
  ];
}

/** A mean that is off the scale stands at the edge, with an arrow and its value. */
function spotOf(result, svg) {
  const [x, y] = [svg.scale("x"), svg.scale("y")];
  const [[bottom, top], height] = [y.range, y.apply(result.mean)];
  const arrow = height < top ? "↑" : height > bottom ? "↓" : "";
  return { result, arrow, x: x.apply(result.batch), y: Math.min(bottom, Math.max(top, height)) };
}

/** A lone mark is a crowd of one. Marks that need attention are drawn last, so that no other hides them. */
function drawCrowd(layer, curve, { spots, left, right, top, bottom }) {
  const members = spots.map((spot) => spot.result);
  const lone = members.length === 1;
  const link = layer.append("a").attr("class", lone ? "spot" : "spot crowd");
  link.attr("href", `#${lone ? members[0].anchor : crowdAnchor(curve, members)}`);
  link.attr("aria-label", describe(members).join(": "));
  link.append("rect").attr("x", left).attr("y", top).attr("width", right - left).attr("height", bottom - top).attr("rx", 6);
  for (const spot of d3.sort(spots, ({ result }) => result.attention, ({ result }) => -result.gravity)) {
    drawMark(link, spot, 48).attr("class", "mark").attr("id", spot.result.mark).append("circle").attr("r", 8);
  }
  if (!lone) link.append("text").attr("x", (left + right) / 2).attr("y", top + COUNT_HEIGHT).text(members.length);
}

/** A title and a line of detail for the results of one mark or crowd. */
function describe(members) {
  if (members.length === 1) return [members[0].name, members[0].summary];
  const kinds = d3.groups(members, kindOf).map(([kind, alike]) => `${alike.length} ${kind}`);
  return [`${members.length} results`, kinds.join("; ")];
}

function drawMark(parent, { result, x, y, arrow }, area) {
  const mark = parent.append("g").attr("transform", `translate(${x},${y})`);
  drawSymbol(mark, lookOf(result), area);
  const value = d3.format(result.mean < 1 ? ".3~g" : ".3~s")(result.mean);
  if (arrow) mark.append("text").attr("x", 10).attr("y", 4).attr("text-anchor", "start").text(`${arrow} ${value}`);
  return mark;
}

function curveLegend(curve, marked) {
  const kinds = d3.groups(marked, kindOf);
  return legend([
    ...kinds.map(([kind, alike]) => [marked.length > 1 ? `${kind} (${alike.length})` : kind, lookOf(alike[0])]),
    ["reference mean", REFERENCE],
    ["limit", LIMIT],
    ["RCP", RCP],
    curve.points.some((point) => point.pruned) && ["pruned RCP", PRUNED],
    ["fails", FAILS],
    ["no RCP", NO_RCP],
  ]);
}
