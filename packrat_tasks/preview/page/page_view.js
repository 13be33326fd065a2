// The big canvas: one page, with its frames outlined, dimmed or highlighted.

import { Camera } from "./camera.js";
import { byId, element, fill, percent, size } from "./dom.js";
import {
  cleared,
  colour,
  COLOURS,
  deviceSizeOf,
  frameToPage,
  hasMarks,
  markMesh,
  markSlices,
  outline,
} from "./draw.js";
import { ui } from "./ui_state.js";

const SQUARE = 8;
const MIN_OUTLINED = 6; // Frames smaller than this on the screen would be all outline.

export class PageView {
  #canvas = byId("page-view").querySelector("canvas");
  #model = null;
  #pointer = null;
  #redrawPending = false;

  /** `onPick` is called with the frame that was clicked, or with nothing. */
  constructor(onPick) {
    const clicked = (event) => onPick(this.#framesAt(event)[0]);
    this.camera = new Camera(this.#canvas, () => this.#redraw(), clicked);
    new ResizeObserver(() => this.#draw()).observe(this.#canvas);
    this.#canvas.addEventListener("pointermove", (event) => this.#point(event));
    this.#canvas.addEventListener("pointerleave", () => this.#point(null));
  }

  show(model) {
    this.#model = model?.page ? model : null;
    if (this.#model) {
      const { page, state, lead } = model;
      this.camera.aim(page, state, lead?.page === state.page ? lead.covered : null);
    }
    this.#redraw();
  }

  #point(event) {
    const before = this.#framesAt(this.#pointer)[0];
    this.#pointer = event && { clientX: event.clientX, clientY: event.clientY };
    if (this.#framesAt(this.#pointer)[0] !== before) this.#redraw();
  }

  /** Several, if they share their pixels. */
  #framesAt(pointer) {
    if (!this.#model || !pointer) return [];
    const { x, y } = this.camera.pointAt(pointer);
    return this.#model.frames.filter(
      ({ covered: [left, top, width, height] }) =>
        x >= left && y >= top && x < left + width && y < top + height,
    );
  }

  #redraw() {
    if (!this.#redrawPending) requestAnimationFrame(() => this.#draw());
    this.#redrawPending = true;
  }

  #draw() {
    this.#redrawPending = false;
    const context = cleared(this.#canvas, deviceSizeOf(this.#canvas));
    const hovered = this.#framesAt(this.#pointer);
    caption(hovered);
    this.#canvas.style.cursor = hovered.length ? "pointer" : "grab";
    if (!this.#model) return;
    byId("zoom").textContent = percent(this.camera.view.zoom);
    const { matrix } = this.camera;
    drawBackdrop(context, this.#model.page, matrix);
    drawPage(context, this.#model, matrix);
    drawMarks(context, this.#model, matrix, hovered[0]);
  }
}

function drawBackdrop(context, { width, height }, matrix) {
  const side = Math.round(SQUARE * devicePixelRatio);
  const tile = new OffscreenCanvas(2 * side, 2 * side).getContext("2d");
  tile.fillStyle = colour("dark-square");
  tile.fillRect(0, 0, 2 * side, 2 * side);
  tile.fillStyle = colour("light-square");
  tile.fillRect(0, 0, side, side);
  tile.fillRect(side, side, side, side);
  context.save();
  context.translate(matrix.e, matrix.f);
  context.fillStyle = context.createPattern(tile.canvas, "repeat");
  context.fillRect(0, 0, width * matrix.a, height * matrix.a);
  context.restore();
}

/** During a search, what neither matches nor is selected is faint. */
function drawPage(context, { atlas, state, frames, matches, selected }, matrix) {
  const image = atlas.image(state.page);
  if (!image) return;
  context.save();
  context.setTransform(matrix);
  context.imageSmoothingEnabled = matrix.a < 1;
  context.imageSmoothingQuality = "medium";
  context.globalAlpha = matches ? 0.15 : 1;
  context.drawImage(image, 0, 0);
  context.globalAlpha = 1;
  const isLit = (frame) => matches.has(frame) || selected.has(frame);
  for (const { covered } of matches ? frames.filter(isLit) : []) {
    context.drawImage(image, ...covered, ...covered);
  }
  context.restore();
}

function drawMarks(context, { atlas, frames, matches, selected, lead }, matrix, hovered) {
  const among = (set) => frames.filter((frame) => set.has(frame));
  const rects = (some) => some.map((frame) => frame.covered);
  const ring = (some, stroke, weight) => outline(context, rects(some), matrix, stroke, weight);
  const least = (MIN_OUTLINED * devicePixelRatio) / matrix.a;
  const legible = (matches ? among(matches) : frames).filter(
    ({ covered }) => covered[2] + covered[3] >= 2 * least,
  );

  if (ui.outlines) ring(legible, "#8fa3c766");
  for (const frame of ui.meshes ? legible.filter(({ mesh }) => mesh) : []) {
    markMesh(context, frame, matrix.multiply(frameToPage(frame)));
  }
  for (const frame of ui.slices ? legible.filter(hasMarks) : []) {
    markSlices(context, frame, matrix.multiply(frameToPage(frame)));
  }
  ring(among(atlas.changed), COLOURS.changed, 2);
  ring(among(selected), COLOURS.selected, 2);
  if (ui.paused && selected.size > 1) ring(among(new Set([lead])), "#fff", 2);
  if (hovered) ring([hovered], "#fff");
}

function caption([frame, ...others]) {
  byId("hover").hidden = !frame;
  if (!frame) return;
  const [x, y] = frame.covered;
  const facts = [`${size(frame.box.slice(2))} at ${x}, ${y}`];
  if (frame.turned) facts.push("turned");
  if (others.length) facts.push(`shared with ${others.length} more`);
  fill(byId("hover"), element("b", {}, frame.name), element("small", {}, facts.join(" · ")));
}
