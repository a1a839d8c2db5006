// Places for marks, so that none overlaps another.

const MARK = 13;
const STEP = MARK + 1;
// The height of a mark is its verdict, so a step up or down costs more than one sideways.
const UPRIGHT_COST = 2.2;
const offsetsBySize = new Map();

/**
 * Gives each spot {x, y, side} the nearest free place in the frame. `side(place)` names a region, and a mark leaves
 * its own only if that is full. All that can stay do so first, lest a crowd push a neighbour from its true place.
 */
function dodge(spots, frame, side) {
  const taken = new Uint8Array(frame.width * frame.height);
  const isFree = ({ x, y }) =>
    x >= frame.left && x <= frame.right && y >= frame.top && y <= frame.bottom && !taken[y * frame.width + x];
  const take = (place) => place && occupy(taken, frame, place);
  const pixels = spots.map(({ x, y }) => ({ x: Math.round(x), y: Math.round(y) }));
  const stayed = pixels.map((pixel) => isFree(pixel) && take(pixel));
  return pixels.map((pixel, index) => {
    const onItsSide = (place) => isFree(place) && side(place) === spots[index].side;
    return stayed[index] || take(nearest(pixel, frame, onItsSide) ?? nearest(pixel, frame, isFree) ?? pixel);
  });
}

function nearest({ x, y }, frame, fits) {
  for (const [dx, dy] of offsetsWithin(frame)) {
    const place = { x: x + dx, y: y + dy };
    if (fits(place)) return place;
  }
  return null;
}

/** The cheapest first. */
function offsetsWithin({ width, height }) {
  const key = `${width} ${height}`;
  const steps = (length) => d3.range(-Math.ceil(length / STEP) * STEP, length, STEP / 2);
  const cost = ([dx, dy]) => dx ** 2 + (UPRIGHT_COST * dy) ** 2;
  if (!offsetsBySize.has(key)) offsetsBySize.set(key, d3.sort(d3.cross(steps(width), steps(height)), cost));
  return offsetsBySize.get(key);
}

function occupy(taken, { width, height }, place) {
  const { x, y } = place;
  for (let row = Math.max(0, y - MARK); row <= Math.min(height - 1, y + MARK); row++) {
    taken.fill(1, row * width + Math.max(0, x - MARK), row * width + Math.min(width, x + MARK + 1));
  }
  return place;
}
