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

const ONION = [
  [-1, "#ff4d4d"],
  [1, "#4d9fff"],
]; // the steps to either side, and their tints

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

/**
 * Show frames in turn from the next `repaint` on. `detailed` adds the trim box and other marks.
 * `onStep` is called with each step that is drawn, counted from 0 in playing order.
 */
export function play(canvas, atlas, animation, detailed = false, onStep = null) {
  const frames = stepsOf(animation);
  const repeat = animation.repeat ?? 0;
  const extent = (axis) => frames.reduce((most, frame) => Math.max(most, frame.size[axis]), 1);
  const size = [extent(0), extent(1)];
  playbacks.set(canvas, { atlas, frames, repeat, detailed, onStep, size, cycle: lengthOf(frames) });
}

/** The step that a canvas has reached. */
export const stepOn = (canvas) => stepAt(playbacks.get(canvas), clock)[0];

/** While paused, set the clock to the start of one of a canvas's steps. */
export function seek(canvas, step) {
  const { frames } = playbacks.get(canvas);
  clock = lengthOf(frames.slice(0, Math.min(step, frames.length - 1)));
  lastTick = null;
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
  clock += (now - (lastTick ?? now)) * ui.speed;
  lastTick = ui.paused ? null : now;

  let wait = Infinity;
  for (const canvas of visible) {
    const playback = playbacks.get(canvas);
    if (!playback?.room?.every(Boolean)) continue;
    const [step, left] = stepAt(playback, clock);
    if (step !== playback.drawn) draw(canvas, playback, step);
    if (playback.frames.length > 1) wait = Math.min(wait, left);
  }
  if (wait < Infinity && !ui.paused && !document.hidden) {
    timer = setTimeout(tick, Math.ceil(wait / ui.speed));
  }
}

/** The step that is due, and the ms for which it stays. */
function stepAt({ frames, repeat, cycle }, time) {
  if (repeat) {
    time %= repeat * cycle + END_PAUSE;
    if (time >= repeat * cycle) return [frames.length - 1, repeat * cycle + END_PAUSE - time];
  }
  let end = -(time % cycle);
  const step = frames.findIndex((frame) => (end += frame.duration) > 0);
  return [step < 0 ? frames.length - 1 : step, end];
}

function draw(canvas, playback, step) {
  const frame = playback.frames[step];
  playback.onStep?.(step);
  const image = playback.atlas.image(frame.page);
  if (!image) return playback.detailed && cleared(canvas, playback.room);
  playback.drawn = step;
  const { room, size } = playback;
  const context = cleared(canvas, room);
  const scale = scaleToFit(size, room);
  const corner = room.map((length, axis) => Math.round((length - size[axis] * scale) / 2));
  const matrix = new DOMMatrix([scale, 0, 0, scale, ...corner]);
  if (playback.detailed && ui.onion) drawNeighbours(context, playback, step, matrix);
  drawFrame(context, image, frame, matrix);
  if (playback.detailed && ui.outlines) {
    outline(context, [[0, 0, ...frame.size]], matrix, "#8884");
    outline(context, [frame.box], matrix, `${COLOURS.selected}99`);
  }
  if (playback.detailed && ui.meshes && frame.mesh) markMesh(context, frame, matrix);
  if (playback.detailed && ui.slices) markSlices(context, frame, matrix);
}

/** The onion skin. The ends of an animation that plays once are not neighbours. */
function drawNeighbours(context, { atlas, frames, repeat, room }, step, matrix) {
  for (const [offset, tint] of frames.length > 1 ? ONION : []) {
    const frame = repeat === 1 ? frames[step + offset] : frames.at((step + offset) % frames.length);
    const image = frame && atlas.image(frame.page);
    if (!image) continue;
    const ghost = new OffscreenCanvas(...room).getContext("2d");
    drawFrame(ghost, image, frame, matrix);
    Object.assign(ghost, { globalCompositeOperation: "source-atop", fillStyle: `${tint}cc` });
    ghost.fillRect(0, 0, ...room);
    context.globalAlpha = 0.5;
    context.drawImage(ghost.canvas, 0, 0);
    context.globalAlpha = 1;
  }
}

/** Free the pixels of a canvas that is not visible. */
function release(canvas) {
  if (visible.delete(canvas)) canvas.width = 0;
}

addEventListener("resize", repaint);
document.addEventListener("visibilitychange", repaint);
