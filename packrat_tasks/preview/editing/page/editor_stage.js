// The enlarged frame, with a handle for its pivot and for each border.

import { element } from "./dom.js";
import { cleared, deviceSizeOf, drawFrame, outline, scaleToFit } from "./draw.js";
import { clamp, movedBorder, movedPivot, SIDES, snappedPivot } from "./editor_values.js";

const MARGIN = 28; // px
const ARROWS = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [1, -1], ArrowDown: [1, 1] };

/** Draw a sprite's baked frame, which may be scaled and padded. `matrix` places the art's pixels. */
export function drawSprite(context, atlas, sprite, matrix) {
  const frame = atlas?.find("frame", sprite.name);
  const image = frame && atlas.image(frame.page);
  if (!image) return;
  const toArt = sprite.paddedSize.map((length, axis) => length / frame.size[axis]);
  drawFrame(context, image, frame, matrix.scale(...toArt));
}

export class Stage {
  #canvas = element("canvas");
  #pivot = element("button", { id: "pivot-handle", ariaLabel: "Pivot" });
  #borders = SIDES.map((side, number) =>
    element("button", {
      id: `${side.toLowerCase()}-handle`,
      className: `border ${number % 2 ? "across" : "down"}`,
      ariaLabel: `${side} border`,
    }),
  );
  element = element(
    "div",
    { id: "editor-stage", className: "dark" },
    this.#canvas,
    this.#borders,
    this.#pivot,
  );
  isDragging = false;
  #view; // what `show` was given
  #zoom; // CSS pixels for each of the art's
  #corner;

  /** `change(key, value)` shows a value, and `commit()` saves it. */
  constructor(change, commit) {
    const dragPivot = (point, isFree) => {
      const { sprite, step } = this.#view;
      change("pivot", snappedPivot(point, sprite.size, isFree ? 0 : step, this.#zoom));
    };
    const nudgePivot = (axis, by) => {
      const { sprite, step } = this.#view;
      const pixels = +(sprite.pivot[axis] * sprite.size[axis]).toFixed(2) + by * (step || 0.1);
      change("pivot", movedPivot(sprite.pivot, axis, pixels, sprite.size));
    };
    const pivotAt = () => this.#view.sprite.pivot.map((p, i) => p * this.#view.sprite.size[i]);
    this.#bind(this.#pivot, pivotAt, dragPivot, nudgePivot, commit);

    this.#canvas.ondblclick = (event) => {
      dragPivot(this.#pointOf(event), event.altKey);
      commit();
      this.#pivot.focus();
    };

    this.#borders.forEach((handle, side) => {
      const [axis, sign] = [side % 2, side < 2 ? 1 : -1];
      const move = (pixels) => {
        const { sprite, smallest } = this.#view;
        change("nine_slice", movedBorder(sprite.nine_slice, side, pixels, smallest));
      };
      const drag = (point) =>
        move(side < 2 ? point[axis] : this.#view.sprite.size[axis] - point[axis]);
      const nudge = (along, by) =>
        along === axis && move(this.#view.sprite.nine_slice[side] + by * sign);
      this.#bind(handle, () => [0, 0].with(axis, this.#lineOf(side)), drag, nudge, commit);
    });
  }

  /** `others` are drawn faintly behind, with their pivots on this one's. */
  show(view) {
    this.#view = view;
    const { atlas, sprite, others } = view;
    const context = cleared(this.#canvas, deviceSizeOf(this.#canvas));
    if (!this.isDragging) this.#fit();
    const [zoom, corner] = [this.#zoom, this.#corner];
    const matrix = new DOMMatrix()
      .scale(devicePixelRatio)
      .translate(...corner)
      .scale(zoom);
    context.globalAlpha = Math.max(0.5 / Math.max(others.length, 2), 0.05);
    for (const other of others) {
      const pivot = sprite.pivot ?? [0, 0];
      const shift = pivot.map((part, axis) => part * (sprite.size[axis] - other.size[axis]));
      drawSprite(context, atlas, other, matrix.translate(...shift));
    }
    context.globalAlpha = 1;
    drawSprite(context, atlas, sprite, matrix);
    outline(context, [[0, 0, ...sprite.size]], matrix, "#8a93a8");

    const at = (pixels, axis) => `${corner[axis] + pixels * zoom}px`;
    this.#pivot.hidden = !sprite.pivot;
    if (sprite.pivot) {
      const [left, top] = sprite.pivot.map((part, axis) => at(part * sprite.size[axis], axis));
      Object.assign(this.#pivot.style, { left, top });
    }
    this.#borders.forEach((handle, side) => {
      handle.hidden = !sprite.nine_slice;
      if (handle.hidden) return;
      handle.style[side % 2 ? "top" : "left"] = at(this.#lineOf(side), side % 2);
    });
  }

  /** Leave room for a pivot that lies outside the frame. */
  #fit() {
    const { size, pivot } = this.#view.sprite;
    const room = [this.element.clientWidth, this.element.clientHeight];
    const starts = size.map((length, axis) => Math.min(pivot?.[axis] ?? 0, 0) * length);
    const spans = size.map((length, i) => Math.max(pivot?.[i] ?? 1, 1) * length - starts[i]);
    const zoom = (this.#zoom = scaleToFit(
      spans,
      room.map((length) => length - 2 * MARGIN),
    ));
    this.#corner = room.map((length, i) =>
      Math.round((length - spans[i] * zoom) / 2 - starts[i] * zoom),
    );
  }

  #lineOf(side) {
    const { size, nine_slice: borders } = this.#view.sprite;
    return side < 2 ? borders[side] : size[side % 2] - borders[side];
  }

  /** A handle keeps its distance from the pointer, so that a click moves nothing. */
  #bind(handle, placeOf, drag, nudge, commit) {
    let offset;
    handle.onpointerdown = (event) => {
      if (event.button) return;
      handle.setPointerCapture(event.pointerId);
      handle.focus();
      const point = this.#pointOf(event);
      offset = placeOf().map((pixels, axis) => pixels - point[axis]);
      this.isDragging = true;
    };
    handle.onpointermove = (event) => {
      if (offset)
        drag(
          this.#pointOf(event).map((pixels, axis) => pixels + offset[axis]),
          event.altKey,
        );
    };
    handle.onlostpointercapture = () => {
      offset = null;
      this.isDragging = false;
      commit();
    };
    handle.onkeydown = (event) => {
      if (!(event.key in ARROWS)) return;
      event.preventDefault();
      const [axis, by] = ARROWS[event.key];
      nudge(axis, by * (event.shiftKey ? 10 : 1));
    };
    handle.onkeyup = handle.onblur = () => this.isDragging || commit();
  }

  /** In the art's pixels, and never off the stage. */
  #pointOf({ clientX, clientY }) {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    const point = [clamp(clientX - left, 0, width), clamp(clientY - top, 0, height)];
    return point.map((pixels, axis) => (pixels - this.#corner[axis]) / this.#zoom);
  }
}
