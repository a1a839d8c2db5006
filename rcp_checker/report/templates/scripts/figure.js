// The look that all pictures share. The colours are Okabe and Ito's, and a shape or a dash always says the same.

const [BLUE, SKY, GREEN, ORANGE, RED, PINK] = ["var(--blue)", "#56b4e9", "#009e73", "#e69f00", "var(--red)", "#cc79a7"];
const [GREY, INK, PAPER] = ["var(--dim)", "var(--ink)", "var(--paper)"];
const LIMIT = { stroke: RED, strokeWidth: 1.5, strokeDasharray: "6 3" };
const REFERENCE = { stroke: BLUE, strokeWidth: 1.5 };
const FAILS = { fill: RED, fillOpacity: 0.11 };
const LOOKS = {
  pass: { fill: GREEN, symbol: d3.symbolCircle },
  "pass, needs attention": { fill: ORANGE, symbol: d3.symbolTriangle },
  incomplete: { fill: "#f0e442", symbol: d3.symbolSquare },
  "missing-rcp": { fill: PINK, symbol: d3.symbolSquare, turn: 45 },
  fail: { fill: RED, symbol: d3.symbolCross, turn: 45 },
};

const kindOf = (result) => (result.status === "pass" && result.attention ? "pass, needs attention" : result.status);
const lookOf = (result) => LOOKS[kindOf(result)] ?? { fill: GREY, symbol: d3.symbolSquare };

const inFull = d3.format(",.10~r");
const tick = (value) => (Math.abs(value) >= 1e3 ? d3.format(".5~s") : d3.format(".5~g"))(value);

// Two pictures of this width fit a sheet side by side without being scaled down, so their type keeps its size.
const PRINT_WIDTH = 330;

/** The width of one column of a box of pictures. */
const pictureWidth = (box, printing) => (printing ? PRINT_WIDTH : Math.floor(parseFloat(getComputedStyle(box).gridTemplateColumns)));

function plot({ x, y, label, ...options }) {
  const axis = { tickFormat: tick, labelArrow: "none" };
  const svg = Plot.plot({
    className: "plot",
    style: { fontSize: "12.5px", fontFamily: "inherit" },
    marginLeft: 56, marginRight: 18, marginTop: 28, marginBottom: 42,
    x: { labelAnchor: "center", tickSpacing: 70, ...axis, ...x },
    y: { grid: true, tickSpacing: 45, ...axis, ...y },
    ariaLabel: label,
    ...options,
  });
  svg.setAttribute("role", "group");
  return svg;
}

const ROW_HEIGHT = 17;
const MOST_NAMED_ROWS = 45;
const CHARACTER_WIDTH = 8;

const LONGEST_NAME = 16;

/** Long names keep the words that tell them apart, which may be those of a folder. */
function shortNames(files) {
  if (files.every((file) => file.length <= LONGEST_NAME)) return files;
  const split = files.map((file) => file.split(/(?<=[/_.-])/));
  const isShared = (index) => split.every((words) => words.length > 1 && words.at(index) === split[0].at(index));
  while (isShared(-1)) for (const words of split) words.pop();
  while (isShared(0) && split.some((words) => words.join("").length > LONGEST_NAME)) for (const words of split) words.shift();
  return split.map((words) => words.join("").replace(/[/_.-]$/, "")).map((name, index) => {
    if (name.length > LONGEST_NAME) return `${name.slice(0, 7)}…${name.slice(-8)}`;
    return `${files[index].startsWith(name) ? "" : "…"}${name}${files[index].endsWith(name) ? "" : "…"}`;
  });
}

/** A plot with a row for each run, whose y is its index. The rows are named as long as there is room. */
function rowPlot(runs, { seeds = [], marks, ...options }) {
  const named = runs.length <= MOST_NAMED_ROWS;
  const names = shortNames(runs.map((run) => run.file));
  const seeded = named && seeds.length > 0 && seeds.every((seed) => seed?.length <= 10);
  const room = (texts) => 12 + CHARACTER_WIDTH * d3.max(texts, (text) => text.length);
  const axis = (texts, more) => Plot.axisY({ tickFormat: (row) => texts[row], tickSize: 0, label: null, ...more });
  return plot({
    height: 70 + ROW_HEIGHT * Math.min(runs.length, MOST_NAMED_ROWS),
    marginLeft: named ? room(names) : 18,
    marginRight: seeded ? Math.max(36, room(seeds)) : 18,
    y: { type: "band", domain: d3.range(runs.length), padding: 0, grid: named, axis: null },
    marks: [named ? axis(names) : null, seeded ? axis(seeds, { anchor: "right", label: "seed", labelAnchor: "top" }) : null, marks],
    ...options,
  });
}

function padded(values) {
  const [low, high] = d3.extent(values);
  const margin = 0.1 * (high - low || Math.abs(high) || 1);
  return [low < 0 ? low - margin : Math.max(0, low - margin), high + margin];
}

function drawSymbol(parent, { symbol = d3.symbolCircle, fill, stroke = INK, turn = 0 }, area = 56) {
  const path = parent.append("path").attr("d", d3.symbol(symbol, area)()).attr("transform", `rotate(${turn})`);
  return path.attr("fill", fill).attr("stroke", stroke).attr("stroke-width", 0.8);
}

/** Each entry is a label with the style of a line, an area or a symbol. */
function legend(entries) {
  const items = entries.filter(Boolean).map(([label, style]) => element("li", {}, swatch(style), label));
  return element("ul", { class: "legend" }, ...items);
}

function swatch(style) {
  const svg = d3.create("svg").attr("viewBox", "-9 -7 18 14").attr("width", 18).attr("height", 14);
  if (!style.fill) {
    const line = svg.append("path").attr("d", "M-9,0H9").attr("stroke", style.stroke).attr("opacity", style.strokeOpacity);
    line.attr("stroke-width", style.strokeWidth).attr("stroke-dasharray", style.strokeDasharray);
  } else if (style.fillOpacity) {
    svg.append("path").attr("d", "M-8,-6h16v12h-16z").attr("fill", style.fill).attr("opacity", 1.5 * style.fillOpacity);
  } else {
    drawSymbol(svg, style);
  }
  return svg.attr("aria-hidden", true).node();
}

function figure(title, [svg, key], ...caption) {
  return element("figure", {}, element("h3", {}, title), svg, key, element("figcaption", { class: "hint" }, ...caption));
}
