// Playing animations on small canvases. Only visible ones are drawn, and only when they change.

import {
  cleared,
  COLOURS,
  deviceSizeOf,
  drawFrame,
  markMesh,
  markSlices,
  outline,
  scaleToFit,
} from "./draw.js";
import { ui } from "./ui_state.js";

const END_PAUSE = 700; // ms on the last frame of an animation that ends, before it starts again

const playbacks = new WeakMap(); // by canvas
const visible = new Set();
let timer = 0;
let clock = 0; // shared by all animations, so that none starts over when its atlas is baked again
let lastTick = null;

const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (isIntersecting) visible.add(target);
    else release(target);
  }
  repaint();
});

/** A canvas for `play`. Give it to `destroyCanvas` once it is no longer needed. */
export function createCanvas() {
  const canvas = document.createElement("canvas");
  Object.assign(canvas, { className: "player", width: 0 });
  observer.observe(canvas);
  return canvas;
}

export function destroyCanvas(canvas) {
  observer.unobserve(canvas);
  release(canvas);
}

/** Show frames in turn from the next `repaint` on. `detailed` adds the trim box and other marks. */
export function play(canvas, atlas, animation, detailed = false) {
  const frames = stepsOf(animation);
  const repeat = animation.repeat ?? 0;
  const extent = (axis) => frames.reduce((most, frame) => Math.max(most, frame.size[axis]), 1);
  const size = [extent(0), extent(1)];
  playbacks.set(canvas, { atlas, frames, repeat, detailed, size, cycle: lengthOf(frames) });
}

/** An animation's frames, each with the duration that it has there. */
export const stepsOf = ({ frames, durations }) =>
  durations ? frames.map((frame, step) => ({ ...frame, duration: durations[step] })) : frames;

export const lengthOf = (frames) => frames.reduce((sum, frame) => sum + frame.duration, 0);

/** Draw every visible canvas again. */
export function repaint() {
  for (const canvas of visible) {
    Object.assign(playbacks.get(canvas) ?? {}, { room: deviceSizeOf(canvas), drawn: null });
  }
  tick();
}

function tick() {
  clearTimeout(timer);
  const now = performance.now();
  clock += now - (lastTick ?? now);
  lastTick = ui.paused ? null : now;

  let wait = Infinity;
  for (const canvas of visible) {
    const playback = playbacks.get(canvas);
    if (!playback?.room) continue;
    const [frame, left] = frameAt(playback, clock);
    if (frame !== playback.drawn) draw(canvas, playback, frame);
    if (playback.frames.length > 1) wait = Math.min(wait, left);
  }
  if (wait < Infinity && !ui.paused && !document.hidden) {
    timer = setTimeout(tick, Math.ceil(wait));
  }
}

/** The frame that is due, and the ms for which it stays. */
function frameAt({ frames, repeat, cycle }, time) {
  if (repeat) {
    time %= repeat * cycle + END_PAUSE;
    if (time >= repeat * cycle) return [frames.at(-1), repeat * cycle + END_PAUSE - time];
  }
  let end = -(time % cycle);
  return [frames.find((frame) => (end += frame.duration) > 0) ?? frames.at(-1), end];
}

function draw(canvas, playback, frame) {
  const image = playback.atlas.image(frame.page);
  if (!image) return;
  playback.drawn = frame;
  const { room, size } = playback;
  const context = cleared(canvas, room);
  const scale = scaleToFit(size, room);
  const corner = room.map((length, axis) => Math.round((length - size[axis] * scale) / 2));
  const matrix = new DOMMatrix([scale, 0, 0, scale, ...corner]);
  drawFrame(context, image, frame, matrix);
  if (playback.detailed && ui.outlines) {
    outline(context, [[0, 0, ...frame.size]], matrix, "#8884");
    outline(context, [frame.box], matrix, `${COLOURS.selected}99`);
  }
  if (playback.detailed && ui.meshes && frame.mesh) markMesh(context, frame, matrix);
  if (playback.detailed && ui.slices) markSlices(context, frame, matrix);
}

/** Free the pixels of a canvas that is not visible. */
function release(canvas) {
  if (visible.delete(canvas)) canvas.width = 0;
}

addEventListener("resize", repaint);
document.addEventListener("visibilitychange", repaint);
