// A benchmark's curve, with results marked on it.

const NO_RCP = { fill: GREY, fillOpacity: 0.1 };
const RCP = { fill: BLUE, stroke: BLUE };
const PRUNED = { fill: "white", stroke: BLUE };

/** With `linked`, each mark names its result and opens it. */
function drawCurve(curve, marked, width, linked) {
  // Marks may fill a third of the picture; more of them make it taller.
  const height = Math.max(linked ? 340 : 280, Math.ceil((3 * marked.length * STEP ** 2) / (width - 70)) + 70);
  const svg = plot({
    width, height,
    label: "Results against the limit, by batch size",
    x: { type: "log", domain: curve.sizes, label: "global batch size" },
    y: { domain: curve.values, label: `${curve.unit} to converge` },
    marks: [sizeAxis(curve), curveLayers(curve)],
  });
  const layer = d3.select(svg).append("g");
  const spots = placed(curve, marked, svg, { width, height });
  spots.forEach((spot) => drawLeader(layer, spot));
  spots.forEach((spot) => drawMark(layer, spot, linked));
  return [svg, curveLegend(curve, marked, spots.some(isMoved))];
}

/** A logarithmic axis of the library's own would leave some of these ticks without a label. */
function sizeAxis({ ticks }) {
  const text = (size) => (size < 1e4 ? inFull(size) : d3.format(".3~s")(size));
  return Plot.axisX(ticks, { text, labelAnchor: "center", labelArrow: "none" });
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

/** Those that need attention choose first. No mark is moved across the limit, or out of the RCPs' range. */
function placed(curve, marked, svg, size) {
  const [x, y] = [svg.scale("x"), svg.scale("y")];
  const [[left, right], [bottom, top]] = [x.range, y.range];
  const limitAt = d3.scaleLinear(curve.lines.map((row) => x.apply(row[0])), curve.lines.map((row) => y.apply(row[2])));
  const edge = Math.round(x.apply(curve.covered[1]));
  const side = (place) => (place.x > edge ? "beyond" : place.y > Math.round(limitAt(place.x)) ? "below" : "above");
  const spots = d3.sort(marked, (result) => !result.attention).map((result) => {
    const height = y.apply(result.mean);
    const own = result.limit === null ? "beyond" : result.mean < result.limit ? "below" : "above";
    const spot = { result, side: own, x: x.apply(result.batch), y: Math.min(bottom, Math.max(top, height)) };
    return { ...spot, arrow: height < top ? "↑" : height > bottom ? "↓" : "" };
  });
  const places = dodge(spots, { ...size, left, right, top, bottom }, side);
  return d3.sort(spots.map((spot, index) => ({ ...spot, place: places[index] })), (spot) => spot.x, (spot) => spot.place.x);
}

const isMoved = ({ x, y, place }) => Math.hypot(place.x - x, place.y - y) > 2;
const paler = (look) => ({ ...look, fill: d3.interpolateRgb(look.fill, "white")(0.55) });

function drawLeader(layer, spot) {
  const { result, x, y, place, arrow } = spot;
  if (isMoved(spot)) {
    layer.append("path").attr("d", `M${x},${y}L${place.x},${place.y}`).attr("stroke", GREY).attr("stroke-width", 0.4);
    layer.append("circle").attr("cx", x).attr("cy", y).attr("r", 1.5).attr("fill", INK);
  }
  if (arrow) {
    const text = layer.append("text").attr("x", place.x).attr("y", place.y - 10);
    text.text(`${arrow} ${d3.format(result.mean < 1 ? ".3~g" : ".3~s")(result.mean)}`);
  }
}

function drawMark(layer, spot, linked) {
  const { result, place } = spot;
  const mark = layer.append(linked ? "a" : "g").attr("transform", `translate(${place.x},${place.y})`);
  drawSymbol(mark, isMoved(spot) ? paler(lookOf(result)) : lookOf(result), linked ? 56 : 100);
  mark.attr("aria-label", `${result.name}: ${result.summary}`);
  if (!linked) return;
  mark.attr("class", "mark").attr("id", result.mark).attr("href", `#${result.anchor}`);
  const target = mark.append("rect").attr("x", -MARK / 2).attr("y", -MARK / 2).attr("fill", "transparent");
  target.attr("width", MARK).attr("height", MARK);
  mark.append("circle").attr("r", 9);
}

function curveLegend(curve, marked, anyMoved) {
  const kinds = d3.groups(marked, kindOf);
  return legend([
    ...kinds.map(([kind, alike]) => [marked.length > 1 ? `${kind} (${alike.length})` : kind, lookOf(alike[0])]),
    anyMoved && ["pale: moved apart", paler(lookOf(marked[0]))],
    ["reference mean", REFERENCE],
    ["limit", LIMIT],
    curve.points.some((point) => point.pruned) && ["pruned RCP", PRUNED],
    ["fails", FAILS],
    ["no RCP", NO_RCP],
  ]);
}
