// Zooming and panning over a page, by mouse, touch pad and keys.

import { scaleToFit } from "./draw.js";

const ZOOMS = [1 / 16, 1 / 8, 1 / 4, 1 / 3, 1 / 2, 2 / 3, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64];
const MIN_DRAG = 4;
const ARROWS = { ArrowLeft: [40, 0], ArrowRight: [-40, 0], ArrowUp: [0, 40], ArrowDown: [0, -40] };

export const clamp = (value, least, most) => Math.min(Math.max(value, least), most);

/** Lengths on the canvas are CSS pixels here, except in `matrix`. */
export class Camera {
  #canvas;
  #onMove;
  #fitting;
  #page = { width: 1, height: 1 };
  #state = { page: 0, views: {} };
  #selection = null;

  /** `onMove` is called when the view changes, and `onClick` for a press that is not a drag. */
  constructor(canvas, onMove, onClick, fitting = { margin: 12, mostZoom: 16 }) {
    this.#canvas = canvas;
    this.#onMove = onMove;
    this.#fitting = fitting;
    canvas.addEventListener("wheel", (event) => this.#wheel(event), { passive: false });
    canvas.addEventListener("pointerdown", (event) => this.#drag(event, onClick));
    canvas.addEventListener("keydown", (event) => {
      if (event.target !== canvas || !(event.key in ARROWS)) return;
      event.preventDefault();
      this.#pan(...ARROWS[event.key]);
    });
  }

  /** Show a page. Its zoom and position are kept in `state`. `selection` is a rectangle on it. */
  aim(page, state, selection) {
    this.#page = page;
    this.#state = state;
    this.#selection = selection;
  }

  get view() {
    const { left = 0, top = 0, width, height } = this.#page;
    const room = this.#middle.map((half) => Math.max(2 * (half - this.#fitting.margin), 1));
    const { x, y, zoom } = this.#state.views[this.#state.page] ?? {
      x: left + width / 2,
      y: top + height / 2,
      zoom: Math.min(scaleToFit([width, height], room), this.#fitting.mostZoom),
    };
    return { x: clamp(x, left, left + width), y: clamp(y, top, top + height), zoom };
  }

  set view(view) {
    this.#state.views[this.#state.page] = view;
    this.#onMove();
  }

  /** From the page's pixels to the canvas's own. */
  get matrix() {
    const { x, y, zoom } = this.view;
    const [across, down] = this.#middle;
    const corner = [across - x * zoom, down - y * zoom].map((n) =>
      Math.round(n * devicePixelRatio),
    );
    return new DOMMatrix().translate(...corner).scale(zoom * devicePixelRatio);
  }

  /** The point of the page that is under the pointer, or the nearest one in view. */
  pointAt({ clientX, clientY }) {
    const { left, top, width, height } = this.#canvas.getBoundingClientRect();
    const [x, y] = [clamp(clientX - left, 0, width), clamp(clientY - top, 0, height)];
    const onCanvas = { x: x * devicePixelRatio, y: y * devicePixelRatio };
    return this.matrix.inverse().transformPoint(onCanvas);
  }

  fit() {
    this.view = null;
  }

  /** Zoom in (1) or out (-1) to the next zoom level. */
  step(direction) {
    const { zoom } = this.view;
    const next = direction > 0 ? ZOOMS.find((z) => z > zoom) : ZOOMS.findLast((z) => z < zoom);
    if (direction > 0) this.zoomOnSelection(next ?? zoom);
    else this.zoomTo(next ?? zoom);
  }

  /** Zoom with the selection in the middle. One that overflows the view need only fill it. */
  zoomOnSelection(zoom) {
    if (!this.#selection) return this.zoomTo(zoom);
    const [x, y] = [this.view.x, this.view.y].map((now, axis) => {
      const [start, length] = [this.#selection[axis], this.#selection[axis + 2]];
      const half = Math.min(this.#middle[axis] / zoom, length / 2);
      return clamp(now, start + half, start + length - half);
    });
    this.view = { x, y, zoom };
  }

  /** Zoom so that a point of the page stays where it is. */
  zoomTo(zoom, fixed = this.view) {
    const before = this.view;
    zoom = clamp(zoom, ZOOMS[0], ZOOMS.at(-1));
    const along = (axis) => fixed[axis] + ((before[axis] - fixed[axis]) * before.zoom) / zoom;
    this.view = { x: along("x"), y: along("y"), zoom };
  }

  /** Bring a rectangle into view, if it is outside it or too small to make out. */
  reveal([left, top, width, height]) {
    const { x, y, zoom } = this.view;
    const [across, down] = this.#middle.map((half) => half / zoom);
    const centre = { x: left + width / 2, y: top + height / 2 };
    const inside =
      Math.abs(centre.x - x) + width / 2 <= across && Math.abs(centre.y - y) + height / 2 <= down;
    const tiny = zoom < 1 && Math.max(width, height) * zoom < 48;
    if (!inside || tiny) this.view = { ...centre, zoom: tiny ? 2 : zoom };
  }

  get #middle() {
    return [this.#canvas.clientWidth / 2, this.#canvas.clientHeight / 2];
  }

  #pan(dx, dy) {
    const { x, y, zoom } = this.view;
    this.view = { x: x - dx / zoom, y: y - dy / zoom, zoom };
  }

  /** A pinch arrives as a wheel with Ctrl held, in much smaller steps. */
  #wheel(event) {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 33);
    const doublings = clamp(-pixels / (event.ctrlKey ? 70 : 300), -0.5, 0.5);
    this.zoomTo(this.view.zoom * 2 ** doublings, this.pointAt(event));
  }

  #drag(press, onClick) {
    if (press.button > 1) return;
    const canvas = this.#canvas;
    let last = press;
    canvas.setPointerCapture(press.pointerId);
    canvas.onpointermove = (event) => {
      const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
      if (last === press && Math.hypot(dx, dy) < MIN_DRAG) return;
      last = event;
      this.#pan(dx, dy);
    };
    canvas.onpointerup = canvas.onpointercancel = (event) => {
      canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = null;
      if (last === press && event.type === "pointerup") onClick?.(event);
    };
  }
}
