// A sprite's card: before, after and, where the pixels differ, a swipe and the changed pixels.

import { card, fromTo, toggle } from "./card.js";
import { breakable, element, formatMs, size } from "./dom.js";
import { outline } from "./draw.js";
import { extentsOf, markFacts, ownMarks } from "./marks.js";
import { Pane, union } from "./pane.js";

const EDGE = "#8886";
const MARKED = "#ff2d95"; // as in the masks that `diff/changed_pixels.py` makes
const AROUND_CHANGE = 4; // pixels

const grown = ([x, y, width, height], by) => [x - by, y - by, width + 2 * by, height + 2 * by];

export function spriteCard(sprite) {
  const { before, after, changes, repaints } = sprite;
  if (!before || !after || changes.join() === "renamed") {
    const frame = after ?? before;
    return card(sprite, 1, [], () => alone(frame, size(frame.size)));
  }
  if (changes.join() === "timing") {
    const [old, now] = [before.duration, after.duration];
    const caption = old === now ? "In its animation" : `${old}→${now} ms`;
    return card(sprite, 1, [], () => alone(after, caption));
  }
  const pairs = [
    fromTo("Size", size(before.size), size(after.size)),
    sprite.alignment && ["Aligned by", sprite.alignment],
    fromTo("Duration", formatMs(before.duration), formatMs(after.duration)),
    ...markFacts(before, after),
    fromTo("Source", before.source, after.source) || ["Source", breakable(after.source)],
  ];
  return card(sprite, repaints.length ? 4 : 2, pairs, () => compared(sprite));
}

function alone(frame, caption) {
  const pane = new Pane("only", caption);
  pane.figure.title = frame.source;
  function draw(images) {
    pane.start([0, 0, ...frame.size]);
    pane.paint(images.get(frame.picture), [0, 0]);
  }
  return { panes: [pane.figure], pictures: [frame.picture], draw };
}

/** A row of panes for the colours, and one for each map that changed. */
function compared({ before, after, repaints }) {
  const sides = [
    { ...before, marks: ownMarks(before, after) },
    { ...after, marks: ownMarks(after, before) },
  ];
  const whole = union(sides.flatMap((s) => [[...s.at, ...s.size], ...extentsOf(s.marks, s.at)]));
  let area = whole;

  const shown = repaints.length ? repaints : [{ pictures: [before.picture, after.picture] }];
  const rows = shown.map((repaint) => row(sides, repaint));
  const buttons = [];
  if (repaints.length) {
    const close = grown(union(repaints.map(({ box }) => box)), AROUND_CHANGE);
    if (2 * Math.max(...close.slice(2)) <= Math.max(...whole.slice(2))) {
      buttons.push(toggle("Zoom to change", (zoomed) => (area = zoomed ? close : whole)));
    }
  }
  return {
    panes: rows.flatMap(({ panes }) => panes.map(({ figure }) => figure)),
    buttons,
    pictures: shown.flatMap(({ pictures, mask }) => [...pictures, mask]).filter(Boolean),
    draw: (images) => rows.forEach(({ draw }) => draw(images, area)),
  };
}

function row(sides, { map, pictures, mask, box, count }) {
  const titled = (title) => (map ? `${title}: ${map}` : title);
  const pair = [new Pane("before", titled("Before")), new Pane("after", titled("After"))];
  const marked = mask && new Pane("marked", `${count.toLocaleString("en")} px changed`);
  const swipe = mask && new Pane("swipe", "Swipe");
  const slider = mask && sliderOn(swipe, drawSwipe);
  let images, area;
  for (const [side, pane] of pair.entries()) {
    pane.note.textContent = pictures[side] ? size(sides[side].size) : "none";
  }

  /** A side has no picture if it lacks the map. */
  function paint(pane, side, style) {
    if (pictures[side]) pane.paint(images.get(pictures[side]), sides[side].at, style);
  }

  function drawSide(pane, side) {
    pane.start(area);
    outline(pane.context, [[...sides[side].at, ...sides[side].size]], pane.matrix, EDGE);
    paint(pane, side);
    pane.mark(sides[side].marks, sides[side].at);
  }

  function drawSwipe() {
    if (!images?.get(mask).width) return; // The card is far away, and has closed its pictures.
    swipe.start(area);
    const { context, canvas } = swipe;
    const split = Math.round((canvas.width * slider.value) / 100);
    for (const side of [0, 1]) {
      context.save();
      context.beginPath();
      context.rect(side ? split : 0, 0, side ? canvas.width : split, canvas.height);
      context.clip();
      paint(swipe, side);
      context.restore();
    }
  }

  function drawMarked() {
    marked.start(area);
    paint(marked, 1, { filter: "grayscale(1)", globalAlpha: 0.35 });
    marked.paint(images.get(mask), box);
    // A few pixels of large art are too small to see.
    const { context, matrix } = marked;
    const around = grown(box, (AROUND_CHANGE * devicePixelRatio) / matrix.a);
    if (matrix.a < 2 * devicePixelRatio) outline(context, [around], matrix, MARKED);
  }

  function draw(...shown) {
    [images, area] = shown;
    pair.forEach(drawSide);
    if (!mask) return;
    drawSwipe();
    drawMarked();
  }
  return { panes: mask ? [...pair, swipe, marked] : pair, draw };
}

/** An invisible slider covers the pane, so the pointer, touch and the keys all move the divider. */
function sliderOn({ stage }, moved) {
  function oninput() {
    stage.style.setProperty("--split", `${slider.value}%`);
    moved();
  }
  const ariaLabel = "Swipe, with before on the left and after on the right";
  const slider = element("input", { type: "range", step: 2, ariaLabel, oninput });
  stage.append(slider, element("span", { className: "divider" }));
  return slider;
}
