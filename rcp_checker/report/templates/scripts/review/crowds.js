// Marks that lie too close to be pointed at one by one. No mark is moved: together they open a list.

const TARGET = matchMedia("(pointer: coarse)").matches ? 24 : 18;
const COUNT_HEIGHT = 13;

/** Groups spots {x, y} into boxes {left, right, top, bottom, spots} of which no two overlap. */
function crowdsOf(spots) {
  const boxes = new Set();
  for (const spot of spots) {
    let box = boxAround([spot]);
    for (let other; (other = [...boxes].find((each) => overlap(each, box))); boxes.delete(other)) {
      box = boxAround([...other.spots, ...box.spots]);
    }
    boxes.add(box);
  }
  return d3.sort(boxes, (box) => box.left, (box) => box.top);
}

/** A crowd's count stands inside its box, where it can hide no mark. */
function boxAround(spots) {
  const [[left, right], [top, bottom]] = [d3.extent(spots, (spot) => spot.x), d3.extent(spots, (spot) => spot.y)];
  const [half, heading] = [TARGET / 2, spots.length > 1 ? COUNT_HEIGHT : 0];
  return { spots, left: left - half, right: right + half, top: top - half - heading, bottom: bottom + half };
}

const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;

/** The anchor holds the crowd's batch sizes and means, so it names the same results on a screen of any size. */
function crowdAnchor(curve, members) {
  const ranges = [...d3.extent(members, (result) => result.batch), ...d3.extent(members, (result) => result.mean)];
  return `${curve.anchor}/crowd/${ranges.join("/")}`;
}

/** The results that a curve's or a crowd's anchor names, by batch size and mean. Any other anchor names none. */
function markedAt(anchor, shown) {
  const [curve, ranges] = anchor.split("/crowd/");
  const [left, right, low, high] = ranges?.split("/").map(Number) ?? [-Infinity, Infinity, -Infinity, Infinity];
  const within = ({ batch, mean }) => left <= batch && batch <= right && low <= mean && mean <= high;
  const members = shown.filter((result) => curves[result.curve]?.anchor === curve && within(result));
  return d3.sort(members, (result) => result.batch, (result) => result.mean);
}

/** Puts the list of the crowd that the address names below its curve, and takes away any other. */
function showCrowd(anchor, shown) {
  const members = anchor.includes("/crowd/") ? markedAt(anchor, shown) : [];
  document.querySelector(".crowd-list")?.remove();
  if (!members.length) return;
  const curve = curves[members[0].curve];
  const line = (result) => element("li", { "data-result": result.anchor },
    element("a", { href: `#${result.anchor}` }, result.name), " ", element("span", {}, result.summary));
  const lead = element("div", { class: "lead" },
    element("b", {}, `${members.length} at this place`), element("a", { href: `#${curve.anchor}` }, "Close"));
  const list = element("ul", { class: "lines" }, ...members.map(line));
  byId(curve.anchor).append(element("div", { id: anchor, class: "crowd-list", "data-list": "this place on the curve" }, lead, list));
}
