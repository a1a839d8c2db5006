// Places for marks, so that none overlaps another.

const MARK = 13;
const STEP = MARK + 1;
// The height of a mark is its verdict, so a step up or down costs more than one sideways.
const UPRIGHT_COST = 2.2;

/**
 * Moves each spot {x, y, side} to the nearest free place in the frame. `side(place)` names a region, and a mark
 * leaves its own only if that is full.
 */
function dodge(spots, frame, side) {
  const taken = new Uint8Array(frame.width * frame.height);
  const isFree = ({ x, y }) =>
    x >= frame.left && x <= frame.right && y >= frame.top && y <= frame.bottom && !taken[y * frame.width + x];
  const offsets = offsetsWithin(frame);
  return spots.map((spot) => {
    const moved = ([dx, dy]) => ({ x: Math.round(spot.x) + dx, y: Math.round(spot.y) + dy });
    const nearest = (fits) => offsets.find((offset) => fits(moved(offset)));
    const offset = nearest((place) => isFree(place) && side(place) === spot.side) ?? nearest(isFree) ?? [0, 0];
    const place = moved(offset);
    occupy(taken, frame, place);
    return place;
  });
}

function offsetsWithin({ width, height }) {
  const steps = (length) => d3.range(-Math.ceil(length / STEP) * STEP, length, STEP / 2);
  return d3.sort(d3.cross(steps(width), steps(height)), ([dx, dy]) => Math.hypot(dx, UPRIGHT_COST * dy));
}

function occupy(taken, { width, height }, { x, y }) {
  for (let row = Math.max(0, y - MARK); row <= Math.min(height - 1, y + MARK); row++) {
    taken.fill(1, row * width + Math.max(0, x - MARK), row * width + Math.min(width, x + MARK + 1));
  }
}
