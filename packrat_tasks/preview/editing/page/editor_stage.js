// The enlarged frame, with a handle for its pivot and for each border.

import { Camera } from "./camera.js";
import { element } from "./dom.js";
import { cleared, deviceSizeOf, drawFrame, outline } from "./draw.js";
import { inPixels, movedBorder, movedPivot, SIDES, snappedPivot } from "./editor_values.js";

const FITTING = { margin: 28, mostZoom: 64 };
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
  camera = new Camera(this.element, () => this.#view && this.#draw(), null, FITTING);
  #cameraState = { page: 0, views: {} };
  #view; // what `show` was given
  #handles = new Map(); // by element: `{span, nudge}`
  #taken = this.#pivot; // the handle that keys act on
  #offset = null; // from the pointer to the handle that is being dragged

  /** `change(key, value)` shows a value, and `commit()` saves it. */
  constructor(change, commit) {
    const dragPivot = (point, isFree) => {
      const { sprite, step } = this.#view;
      change("pivot", snappedPivot(point, sprite.size, isFree ? 0 : step, this.camera.view.zoom));
    };
    const nudgePivot = (axis, by) => {
      const { sprite, step } = this.#view;
      const pixels = inPixels(sprite.pivot, sprite.size)[axis] + by * (step || 0.1);
      change("pivot", movedPivot(sprite.pivot, axis, pixels, sprite.size));
    };
    const pivotSpan = () => [...inPixels(this.#view.sprite.pivot, this.#view.sprite.size), 0, 0];
    this.#bind(this.#pivot, pivotSpan, dragPivot, nudgePivot, commit);

    this.element.ondblclick = (event) => {
      if (this.#handles.has(event.target)) return;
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
      const span = () =>
        [0, 0, ...this.#view.sprite.size].with(axis, this.#lineOf(side)).with(axis + 2, 0);
      this.#bind(handle, span, drag, nudge, commit);
    });
  }

  get isDragging() {
    return !!this.#offset;
  }

  /** End a drag while the button is still down. */
  release() {
    this.#offset = null;
  }

  /** Have the keys act on the pivot, or on a border. */
  take(key) {
    this.#taken = key === "pivot" ? this.#pivot : this.#borders[0];
    this.#aim();
  }

  /** Focus the handle that keys act on. Returns it, if there is one. */
  focus() {
    const handle = this.#keyed;
    handle?.focus();
    return handle;
  }

  /** Move that handle, if this is an arrow key. Releasing the key saves. */
  nudge(event) {
    if (!(event.key in ARROWS) || !this.focus()) return;
    event.preventDefault();
    const [axis, by] = ARROWS[event.key];
    this.#handles.get(this.#keyed).nudge(axis, by * (event.shiftKey ? 10 : 1));
  }

  /** `others` are drawn faintly behind, with their pivots on this one's. */
  show(view) {
    this.#view = view;
    this.#pivot.hidden = !view.sprite.pivot;
    for (const handle of this.#borders) handle.hidden = !view.sprite.nine_slice;
    this.#aim();
    this.#draw();
  }

  get #keyed() {
    return this.#view && [this.#taken, ...this.#handles.keys()].find((handle) => !handle.hidden);
  }

  /** Leave room for a pivot that lies outside the frame, but hold still under a drag. */
  #aim() {
    if (this.isDragging || !this.#view) return;
    const { size, pivot } = this.#view.sprite;
    const [x, y] = pivot ? inPixels(pivot, size) : [0, 0];
    const [left, top] = [Math.min(x, 0), Math.min(y, 0)];
    const [width, height] = [Math.max(x, size[0]) - left, Math.max(y, size[1]) - top];
    const selection = this.#handles.get(this.#keyed)?.span();
    this.camera.aim({ left, top, width, height }, this.#cameraState, selection);
  }

  #draw() {
    const { atlas, sprite, others } = this.#view;
    const { matrix } = this.camera;
    const context = cleared(this.#canvas, deviceSizeOf(this.#canvas));
    context.globalAlpha = Math.max(0.5 / Math.max(others.length, 2), 0.05);
    for (const other of others) {
      const pivot = sprite.pivot ?? [0, 0];
      const shift = pivot.map((part, axis) => part * (sprite.size[axis] - other.size[axis]));
      drawSprite(context, atlas, other, matrix.translate(...shift));
    }
    context.globalAlpha = 1;
    drawSprite(context, atlas, sprite, matrix);
    outline(context, [[0, 0, ...sprite.size]], matrix, "#8a93a8");

    for (const [handle, { span }] of this.#handles) {
      if (handle.hidden) continue;
      const [x, y, width, height] = span();
      const at = matrix.transformPoint({ x, y });
      if (!width) handle.style.left = `${at.x / devicePixelRatio}px`;
      if (!height) handle.style.top = `${at.y / devicePixelRatio}px`;
    }
  }

  #lineOf(side) {
    const { size, nine_slice: borders } = this.#view.sprite;
    return side < 2 ? borders[side] : size[side % 2] - borders[side];
  }

  /**
   * `span` gives a handle's point or line, as a rectangle of the art. A handle keeps its distance
   * from the pointer, so that a click moves nothing.
   */
  #bind(handle, span, drag, nudge, commit) {
    this.#handles.set(handle, { span, nudge });
    handle.onfocus = () => {
      this.#taken = handle;
      this.#aim();
    };
    handle.onpointerdown = (event) => {
      if (event.button) return;
      event.stopPropagation(); // The camera would pan.
      handle.setPointerCapture(event.pointerId);
      handle.focus();
      this.#offset = this.#pointOf(event).map((pixels, axis) => span()[axis] - pixels);
    };
    handle.onpointermove = (event) => {
      if (!this.#offset) return;
      const point = this.#pointOf(event).map((pixels, axis) => pixels + this.#offset[axis]);
      drag(point, event.altKey);
    };
    handle.onlostpointercapture = () => {
      this.release();
      commit();
    };
    handle.onkeyup = handle.onblur = () => this.isDragging || commit();
  }

  #pointOf(event) {
    const { x, y } = this.camera.pointAt(event);
    return [x, y];
  }
}
