// Pivots and borders: snapping them, and keeping them to what a rule can hold.
//
// A pivot is `[x, y]` in fractions of the art's size, and borders are `[left, top, right, bottom]`
// in its pixels.

import { clamp } from "./camera.js";

const MOST_PIVOT = 4;
const PULL = 10; // the screen pixels within which a corner, edge middle or centre draws a pivot

export const SIDES = ["Left", "Top", "Right", "Bottom"];
export const ANCHORS = [0, 0.5, 1].flatMap((y) => [0, 0.5, 1].map((x) => [x, y]));

export const inPixels = (pivot, size) => pivot.map((part, axis) => +(part * size[axis]).toFixed(2));

/** `pivot` with one coordinate at this many pixels. */
export const movedPivot = (pivot, axis, pixels, size) =>
  pivot.with(axis, clamp(pixels / size[axis], -MOST_PIVOT, MOST_PIVOT));

/** The pivot for a dragged point. `step` is in the art's pixels, and 0 does not snap. */
export function snappedPivot(point, size, step, zoom) {
  const away = (anchor) => Math.hypot(...anchor.map((part, i) => part * size[i] - point[i])) * zoom;
  const anchor =
    step && ANCHORS.find((each) => away(each) < Math.min(PULL, (Math.min(...size) * zoom) / 8));
  const unit = step || 0.01;
  const fraction = (pixels, axis) => (Math.round(pixels / unit) * unit) / size[axis];
  return anchor || point.map(fraction).map((part) => clamp(part, -MOST_PIVOT, MOST_PIVOT));
}

/** `borders` with one side at this thickness, or as near as leaves a centre in `size`. */
export function movedBorder(borders, side, pixels, size) {
  const most = Math.max(size[side % 2] - borders[(side + 2) % 4] - 1, 0);
  return borders.with(side, clamp(Math.round(pixels), 0, most));
}

export const usualBorders = (size) => [...size, ...size].map((length) => Math.floor(length / 4));
