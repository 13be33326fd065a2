// Playing animations on small canvases. Only those in sight are drawn, and only when they change.

import { cleared, drawFrame, INKS, markSlices, outline, roomOf, scaleToFit } from "./paint.js";
import { place } from "./place.js";

const REST = 700; // ms on the last frame of an animation that ends, before it starts again

const shows = new WeakMap(); // by canvas
const inSight = new Set();
let timer = 0;
let clock = 0; // shared by all animations, so that none starts over when its atlas is baked again
let lastTick = null;

const lookout = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) {
    if (isIntersecting) inSight.add(target);
    else putAway(target);
  }
  repaint();
});

/** A canvas for `play`. Give it to `retire` once it is no longer needed. */
export function screen() {
  const canvas = Object.assign(document.createElement("canvas"), { className: "screen", width: 0 });
  lookout.observe(canvas);
  return canvas;
}

export function retire(canvas) {
  lookout.unobserve(canvas);
  putAway(canvas);
}

/** Show frames in turn from the next `repaint` on. `detailed` adds the trim box and the slices. */
export function play(canvas, atlas, { frames, repeat = 0 }, detailed = false) {
  const extent = (axis) => frames.reduce((most, frame) => Math.max(most, frame.size[axis]), 1);
  const size = [extent(0), extent(1)];
  shows.set(canvas, { atlas, frames, repeat, detailed, size, cycle: lengthOf(frames) });
}

export const lengthOf = (frames) => frames.reduce((sum, frame) => sum + frame.duration, 0);

/** Draw everything in sight afresh. */
export function repaint() {
  for (const canvas of inSight) {
    Object.assign(shows.get(canvas) ?? {}, { room: roomOf(canvas), drawn: null });
  }
  tick();
}

function tick() {
  clearTimeout(timer);
  const now = performance.now();
  clock += now - (lastTick ?? now);
  lastTick = place.paused ? null : now;

  let wait = Infinity;
  for (const canvas of inSight) {
    const show = shows.get(canvas);
    if (!show?.room) continue;
    const [frame, left] = frameAt(show, clock);
    if (frame !== show.drawn) draw(canvas, show, frame);
    if (show.frames.length > 1) wait = Math.min(wait, left);
  }
  if (wait < Infinity && !place.paused && !document.hidden) {
    timer = setTimeout(tick, Math.ceil(wait));
  }
}

/** The frame that is due, and the ms for which it stays. */
function frameAt({ frames, repeat, cycle }, time) {
  if (repeat) {
    time %= repeat * cycle + REST;
    if (time >= repeat * cycle) return [frames.at(-1), repeat * cycle + REST - time];
  }
  let end = -(time % cycle);
  return [frames.find((frame) => (end += frame.duration) > 0) ?? frames.at(-1), end];
}

function draw(canvas, show, frame) {
  const image = show.atlas.image(frame.page);
  if (!image) return;
  show.drawn = frame;
  const context = cleared(canvas, show.room);
  const scale = scaleToFit(show.size, show.room);
  const corner = show.room.map((room, axis) => Math.round((room - show.size[axis] * scale) / 2));
  const matrix = new DOMMatrix([scale, 0, 0, scale, ...corner]);
  drawFrame(context, image, frame, matrix);
  if (show.detailed && place.outlines) {
    outline(context, [[0, 0, ...frame.size]], matrix, "#8884");
    outline(context, [frame.box], matrix, `${INKS.chosen}99`);
  }
  if (show.detailed && place.slices) markSlices(context, frame, matrix);
}

/** Free the pixels of a canvas that is out of sight. */
function putAway(canvas) {
  if (inSight.delete(canvas)) canvas.width = 0;
}

addEventListener("resize", repaint);
document.addEventListener("visibilitychange", repaint);
