// An animation's card. Both versions start together, and each keeps its own timing.

import { card, fromTo } from "./card.js";
import { count, element, formatMs } from "./dom.js";
import { pivotInPixels } from "./draw.js";
import { Pane, union } from "./pane.js";
import { listen, setPaused, stopListening } from "./playing.js";

const END_PAUSE = 700; // ms on the last frame of an animation that ends, before it starts again

const lengthOf = (steps) => steps.reduce((sum, { duration }) => sum + duration, 0);

export function animationCard(animation) {
  const { before, after } = animation;
  const fact = (term, text) =>
    before && after ? fromTo(term, text(before), text(after)) : [term, text(before ?? after)];
  const length = ({ steps }) => `${count(steps.length, "frame")}, ${formatMs(lengthOf(steps))}`;
  const pairs = [
    fact("Length", length) || ["Length", length(after)],
    fact("Timing", timingText),
    fact("Plays", ({ repeat }) => (repeat ? count(repeat, "time") : "for ever")),
  ];
  return card(animation, 2, pairs, () => players(animation));
}

function timingText({ steps }) {
  const durations = steps.map(({ duration }) => duration);
  return new Set(durations).size > 1 ? `${durations.join(", ")} ms` : `${durations[0]} ms each`;
}

function players({ before, after, changes }) {
  const versions = [before, after].filter(Boolean);
  const steps = versions.flatMap(({ steps }) => steps);
  // Frames stand on their pivots, as in a game. Without those they are centred.
  const havePivots = steps.every(({ pivot }) => pivot);
  for (const step of steps) {
    const anchor = havePivots ? pivotInPixels(step) : step.size.map((length) => length / 2);
    step.at = anchor.map((length) => -Math.round(length));
  }
  const shared = {
    area: union(steps.map(({ at, size }) => [...at, ...size])),
    longest: Math.max(...versions.map(({ steps }) => lengthOf(steps))),
    hasMarks: changes.includes("pivot") || changes.includes("slices"),
  };
  const both = [
    before && new Player(new Pane("before", "Before"), before, shared),
    after && new Player(new Pane("after", "After"), after, shared),
  ].filter(Boolean);

  let start = null;
  function tick(time) {
    start ??= time;
    for (const player of both) player.playAt(time - start);
  }

  function stepButton(label, title, by) {
    function onclick() {
      setPaused(true);
      const most = both.reduce((a, b) => (b.steps.length > a.steps.length ? b : a));
      const number = (most.number + by + most.steps.length) % most.steps.length;
      for (const player of both) player.show(Math.min(number, player.steps.length - 1));
    }
    return element("button", { title, ariaLabel: title, onclick }, label);
  }

  return {
    panes: both.map(({ pane }) => pane.figure),
    buttons: [stepButton("‹", "Previous frame", -1), stepButton("›", "Next frame", 1)],
    pictures: steps.map(({ picture }) => picture),
    draw(images) {
      for (const player of both) Object.assign(player, { images }).show(player.number);
      listen(tick);
    },
    stop() {
      stopListening(tick);
      for (const player of both) player.images = null;
      start = null;
    },
  };
}

class Player {
  number = 0; // of the step that is shown
  images = null;

  constructor(pane, { steps, repeat }, shared) {
    Object.assign(this, { pane, steps, repeat, cycle: lengthOf(steps) }, shared);
    this.segments = steps.map(({ duration, differs }) => {
      const segment = element("i", { className: differs ? "differs" : "" });
      segment.style.width = `${(100 * duration) / this.longest}%`;
      return segment;
    });
    pane.stage.after(element("div", { className: "diff-timeline" }, this.segments));
  }

  playAt(time) {
    const { steps, repeat, cycle } = this;
    if (repeat) time = Math.min(time % (repeat * cycle + END_PAUSE), repeat * cycle - 1);
    let left = time % cycle;
    const number = steps.findIndex(({ duration }) => (left -= duration) < 0);
    if (number >= 0 && number !== this.number) this.show(number);
  }

  show(number) {
    const { pane, steps, images, segments } = this;
    const step = steps[number];
    segments[this.number].classList.remove("now");
    segments[number].classList.add("now");
    this.number = number;
    if (!images) return;
    pane.start(this.area);
    pane.paint(images.get(step.picture), step.at);
    if (this.hasMarks) pane.mark(step, step.at);
    pane.note.textContent = `${number + 1} of ${steps.length} · ${formatMs(step.duration)}`;
  }
}
