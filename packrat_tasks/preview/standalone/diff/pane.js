// A captioned canvas. A card's panes all show one area at one zoom, so that they line up.

import { element } from "./dom.js";
import { cleared, deviceSizeOf, markSlices, scaleToFit } from "./draw.js";

const MARGIN = 6; // CSS pixels, which leave room for a pivot on the edge
const MOST_ZOOM = 16;

export class Pane {
  constructor(kind, title) {
    this.canvas = element("canvas", { width: 0, role: "img", ariaLabel: title });
    this.stage = element("div", { className: "diff-stage" }, this.canvas);
    this.note = element("small");
    const caption = element("figcaption", {}, element("span", {}, title), this.note);
    this.figure = element("figure", { className: kind }, this.stage, caption);
  }

  /** Blank the canvas, and fit this rectangle of the art to it. */
  start([x, y, ...size]) {
    const room = deviceSizeOf(this.stage);
    const inner = room.map((length) => Math.max(1, length - 2 * MARGIN * devicePixelRatio));
    const scale = Math.min(scaleToFit(size, inner), Math.round(MOST_ZOOM * devicePixelRatio));
    const corner = room.map((length, axis) => Math.round((length - size[axis] * scale) / 2));
    // The stage may be a fraction of a pixel wider, and stretching to that would make pixels uneven.
    this.canvas.style.width = `${room[0] / devicePixelRatio}px`;
    this.context = cleared(this.canvas, room);
    this.matrix = new DOMMatrix([scale, 0, 0, scale, ...corner]).translate(-x, -y);
  }

  /** Draw a picture with its top left at a point of the art. */
  paint(image, [x, y], style = {}) {
    const { context, matrix } = this;
    const smoothing = { imageSmoothingEnabled: matrix.a < 1, imageSmoothingQuality: "high" };
    context.save();
    context.setTransform(matrix);
    Object.assign(context, smoothing, style).drawImage(image, x, y);
    context.restore();
  }

  /**
   * Draw the pivots and slices of a frame at this point. A shadow sets them off from any art,
   * and takes a few passes to darken.
   */
  mark(frame, at) {
    const { context, matrix } = this;
    context.save();
    Object.assign(context, { shadowColor: "#000", shadowBlur: 2 * devicePixelRatio });
    for (let pass = 0; pass < 3; pass++) markSlices(context, frame, matrix.translate(...at));
    context.restore();
  }
}

/** The smallest rectangle around these. */
export function union(rects) {
  const [corner, size] = [[], []];
  for (const axis of [0, 1]) {
    const start = rects.reduce((least, rect) => Math.min(least, rect[axis]), Infinity);
    const end = rects.reduce((most, rect) => Math.max(most, rect[axis] + rect[axis + 2]), start);
    corner.push(Math.floor(start));
    size.push(Math.ceil(end) - Math.floor(start));
  }
  return [...corner, ...size];
}
