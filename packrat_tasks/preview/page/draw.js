// Drawing frames and marks on a canvas.
//
// A `DOMMatrix` takes the art's pixels to the canvas's. Marks go through it point by point rather
// than under a canvas transform, so that their lines stay thin and sharp at any zoom.

/** A colour of the palette that the art is shown in, which is dark on a light page too. */
export const colour = (name) =>
  getComputedStyle(document.querySelector(".dark") ?? document.body).getPropertyValue(`--${name}`);

export const COLOURS = Object.fromEntries(
  ["selected", "changed", "good", "slice", "mesh"].map((name) => [name, colour(name)]),
);

/** The width and height that a canvas takes up, in the screen's own pixels. */
export const deviceSizeOf = ({ clientWidth, clientHeight }) =>
  [clientWidth, clientHeight].map((length) => Math.round(length * devicePixelRatio));

/** A canvas's context, with the canvas blank and of this size. */
export function cleared(canvas, [width, height]) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  const context = canvas.getContext("2d");
  context.clearRect(0, 0, width, height);
  return context;
}

/** From a frame's untrimmed, upright pixels to those of its page. A turn of 1 is clockwise. */
export function frameToPage({ covered: [x, y, width, height], box: [left, top], turned }) {
  if (turned < 0) return new DOMMatrix([0, -1, 1, 0, x - top, y + height + left]);
  return new DOMMatrix(
    turned ? [0, 1, -1, 0, x + width + top, y - left] : [1, 0, 0, 1, x - left, y - top],
  );
}

/** Draw a frame upright, at its trim offset. `matrix` places its untrimmed canvas. */
export function drawFrame(context, image, frame, matrix) {
  context.save();
  context.setTransform(matrix.multiply(frameToPage(frame).inverse()));
  context.imageSmoothingEnabled = matrix.a < 1;
  context.drawImage(image, ...frame.covered, ...frame.covered);
  context.restore();
}

/** Outline rectangles just outside their edges, so that the line hides none of their pixels. */
export function outline(context, rects, matrix, stroke, weight = 1) {
  const { a, b, c, d, e, f } = matrix;
  const line = Math.round(weight * devicePixelRatio);
  context.strokeStyle = stroke;
  context.lineWidth = line;
  for (const [x, y, width, height] of rects) {
    const [x0, x1] = ordered(a * x + c * y + e, a * width + c * height);
    const [y0, y1] = ordered(b * x + d * y + f, b * width + d * height);
    if (x1 < 0 || y1 < 0 || x0 > context.canvas.width || y0 > context.canvas.height) continue;
    context.strokeRect(x0 - line / 2, y0 - line / 2, x1 - x0 + line, y1 - y0 + line);
  }
}

/** Mark a frame's slices, nine-slice centres and pivots. `matrix` places its untrimmed canvas. */
export function markSlices(context, frame, matrix) {
  for (const { bounds, centre, pivot } of frame.slices ?? []) {
    const inside = matrix.translate(bounds[0], bounds[1]);
    outline(context, [bounds], matrix, COLOURS.slice);
    if (centre) outline(context, [centre], inside, COLOURS.good);
    if (pivot) cross(context, pivot, inside);
  }
  if (frame.centre) outline(context, [frame.centre], matrix, COLOURS.good);
  if (frame.pivot) cross(context, pivotInPixels(frame), matrix);
}

/** Draw a mesh's outline, and its inner edges faintly. `matrix` places the untrimmed canvas. */
export function markMesh(context, { mesh, box: [left, top] }, matrix) {
  const { a, b, c, d, e, f } = matrix.translate(left, top);
  const points = mesh.corners.map(([x, y]) => [a * x + c * y + e, b * x + d * y + f]);
  const [outer, inner] = (mesh.edges ??= edgesOf(mesh));
  for (const [edges, stroke, weight] of [
    [inner, `${COLOURS.mesh}55`, 1],
    [outer, COLOURS.mesh, 1.5],
  ]) {
    context.beginPath();
    for (const [from, to] of edges) {
      context.moveTo(...points[from]);
      context.lineTo(...points[to]);
    }
    context.strokeStyle = stroke;
    context.lineWidth = weight * devicePixelRatio;
    context.stroke();
  }
}

/** The outer edges, and the inner ones, which two triangles share in opposite directions. */
function edgesOf({ triangles }) {
  const edges = triangles.flatMap((three) => three.map((from, i) => [from, three[(i + 1) % 3]]));
  const known = new Set(edges.map(String));
  const isShared = ([from, to]) => known.has(`${to},${from}`);
  return [
    edges.filter((edge) => !isShared(edge)),
    edges.filter((edge) => isShared(edge) && edge[0] < edge[1]),
  ];
}

export const hasMarks = (frame) => frame.slices || frame.centre || frame.pivot;

export const pivotInPixels = ({ pivot, size }) =>
  pivot.map((part, i) => +(part * size[i]).toFixed(2));

function cross(context, [x, y], matrix) {
  const at = matrix.transformPoint({ x, y });
  const unit = Math.round(devicePixelRatio);
  for (const [fill, arm, half] of [
    ["#000", 5 * unit, 2 * unit],
    ["#fff", 4 * unit, unit],
  ]) {
    context.fillStyle = fill;
    context.fillRect(Math.round(at.x) - arm, Math.round(at.y) - half, 2 * arm, 2 * half);
    context.fillRect(Math.round(at.x) - half, Math.round(at.y) - arm, 2 * half, 2 * arm);
  }
}

function ordered(start, length) {
  const ends = [Math.round(start), Math.round(start + length)];
  return length < 0 ? ends.reverse() : ends;
}

/** The largest scale at which a size fits, and a whole one if it enlarges, to keep pixels even. */
export function scaleToFit([width, height], [roomWidth, roomHeight]) {
  const scale = Math.min(roomWidth / width, roomHeight / height);
  return scale > 1 ? Math.floor(scale) : scale;
}
