// Finds the card's corner squares: a black frame around a 4 x 4 pattern. It does not decode them.

const CELLS = 6;
const SMALLEST_SIDE_PX = 10;

/** 1 where a pixel is clearly darker than its surroundings. */
function darkMask({ grey, width, height }, reach) {
  const stride = width + 1;
  const sums = new Uint32Array(stride * (height + 1));
  for (let y = 0; y < height; y++) {
    for (let x = 0, row = 0; x < width; x++) {
      row += grey[y * width + x];
      sums[(y + 1) * stride + x + 1] = sums[y * stride + x + 1] + row;
    }
  }
  const mask = new Uint8Array(grey.length);
  for (let y = 0; y < height; y++) {
    const [top, bottom] = [Math.max(y - reach, 0), Math.min(y + reach + 1, height)];
    for (let x = 0; x < width; x++) {
      const left = Math.max(x - reach, 0);
      const right = Math.min(x + reach + 1, width);
      const below = sums[bottom * stride + right] - sums[bottom * stride + left];
      const total = below - sums[top * stride + right] + sums[top * stride + left];
      mask[y * width + x] =
        grey[y * width + x] < (0.9 * total) / ((bottom - top) * (right - left)) - 4;
    }
  }
  return mask;
}

/** The connected parts of the mask, as lists of pixel indices. It empties the mask. */
function* blobs(mask, width) {
  const steps = [1, -1, width, -width];
  for (let start = mask.indexOf(1); start >= 0; start = mask.indexOf(1, start)) {
    const members = [start];
    mask[start] = 0;
    for (const at of members) {
      for (const step of steps) {
        if (!mask[at + step]) continue;
        mask[at + step] = 0;
        members.push(at + step);
      }
    }
    yield members;
  }
}

const best = (points, score) => points.reduce((a, b) => (score(b) > score(a) ? b : a));
const apart = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** The ends of the longest diagonal, and the points furthest from it on either side. */
function cornersOf(points) {
  const first = best(points, (point) => apart(point, points[0]));
  const third = best(points, (point) => apart(point, first));
  const side = (point) =>
    (point.x - first.x) * (third.y - first.y) - (point.y - first.y) * (third.x - first.x);
  return [first, best(points, side), third, best(points, (point) => -side(point))];
}

function cellLevel({ grey, width }, corners, column, row) {
  const [u, v] = [(column + 0.5) / CELLS, (row + 0.5) / CELLS];
  const weights = [(1 - u) * (1 - v), u * (1 - v), u * v, (1 - u) * v];
  const along = (axis) =>
    Math.round(weights.reduce((sum, w, at) => sum + w * corners[at][axis], 0));
  return grey[along("y") * width + along("x")];
}

function isMarker(image, corners) {
  const sides = corners.map((corner, at) => apart(corner, corners[(at + 1) % 4]));
  if (Math.min(...sides) < Math.max(SMALLEST_SIDE_PX, 0.35 * Math.max(...sides))) return false;
  // Ring 0 is the paper around it, ring 1 the frame, and the rest the pattern.
  const [paper, frame, pattern] = [[], [], []];
  for (let row = -1; row <= CELLS; row++) {
    for (let column = -1; column <= CELLS; column++) {
      const ring = Math.min(row, column, CELLS - 1 - row, CELLS - 1 - column) + 1;
      ([paper, frame][ring] ?? pattern).push(cellLevel(image, corners, column, row));
    }
  }
  const [black, white] = [Math.min(...frame), Math.max(...pattern)];
  const light = (levels) => levels.filter((level) => level > (black + white) / 2).length;
  const isPattern = light(pattern) >= 3 && light(pattern) <= 12;
  return white > 1.4 * black + 8 && isPattern && light(frame) <= 1 && light(paper) >= 20;
}

/** The four corners of each square found. */
export function findMarkers(image) {
  const { width, height } = image;
  const found = [];
  for (const members of blobs(darkMask(image, Math.round(Math.max(width, height) / 50)), width)) {
    if (members.length < 4 * SMALLEST_SIDE_PX || members.length > (width * height) / 30) continue;
    const corners = cornersOf(members.map((at) => ({ x: at % width, y: Math.floor(at / width) })));
    if (isMarker(image, corners)) found.push(corners);
  }
  return found;
}
