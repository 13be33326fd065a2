// The one clock by which all animations play.

import { byId } from "./dom.js";

const listeners = new Set();
let paused = false;
let request = 0;

/** `listener` gets the time in ms at each screen frame, unless the page is paused. */
export function listen(listener) {
  listeners.add(listener);
  schedule();
}

export const stopListening = (listener) => listeners.delete(listener);

export const togglePaused = () => setPaused(!paused);

export function setPaused(value) {
  paused = value;
  byId("pause-all").textContent = paused ? "Play" : "Pause";
  schedule();
}

function schedule() {
  cancelAnimationFrame(request);
  if (paused || !listeners.size) return;
  request = requestAnimationFrame((time) => {
    for (const listener of listeners) listener(time);
    schedule();
  });
}
