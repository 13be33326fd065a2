// The details: the selection, what a search found, and the atlas's summary.

import { breakable, byId, count, element, fill, formatMs, percent, size } from "./dom.js";
import { pivotInPixels } from "./draw.js";
import { createCanvas, lengthOf, play, stepsOf } from "./player.js";
import { summary } from "./summary.js";
import { facts, heading, quiet, row } from "./widgets.js";

const MOST_MATCHES = 100;

const canvas = createCanvas();

export function showSidebar(model, select) {
  section("matches", model?.matches && matches(model, select));
  section("selection", model?.subject && selection(model, select));
  section("last-bake", model && summary(model, select));
}

/** The keyboard's focus stays on the button that replaces the one that had it. */
function section(id, children) {
  const buttons = () => [...byId(id).querySelectorAll("button")];
  const focused = buttons().indexOf(document.activeElement);
  byId(id).hidden = !children;
  fill(byId(id), children);
  buttons()[focused]?.focus({ preventScroll: true });
}

function selection({ atlas, subject }, select) {
  const isAnimation = "frames" in subject;
  play(canvas, atlas, isAnimation ? subject : { frames: [subject] }, true);
  const close = element(
    "button",
    { title: "Select nothing (Esc)", onclick: () => select(null) },
    "Close",
  );
  return [
    element("h2", {}, isAnimation ? "Animation" : "Frame", close),
    canvas,
    element("h3", {}, breakable(subject.name)),
    facts(isAnimation ? animationFacts(subject) : frameFacts(subject, atlas)),
  ];
}

function frameFacts(frame, atlas) {
  const isTrimmed = size(frame.size) !== size(frame.box.slice(2));
  const isAnimated = atlas.animations.some(({ frames }) => frames.includes(frame));
  return [
    ["Source", breakable(frame.source)],
    ["Size", size(frame.size)],
    isTrimmed && ["Trimmed", rect(frame.box)],
    [
      atlas.pages.length > 1 ? `Page ${frame.page + 1}` : "On page",
      rect(frame.covered) + (frame.turned ? ", turned" : ""),
    ],
    isAnimated && ["Duration", formatMs(frame.duration)],
    frame.pivot && ["Pivot", pivotInPixels(frame).join(", ")],
    frame.centre && ["Nine-slice", rect(frame.centre)],
    frame.mesh && ["Mesh", meshFacts(frame)],
    ...(frame.slices ?? []).map(({ name, bounds }) => ["Slice", `${name}: ${rect(bounds)}`]),
  ];
}

function meshFacts({ mesh: { corners, area }, box: [, , width, height] }) {
  return `${count(corners.length, "corner")}, ${percent(1 - area / (width * height))} less drawn`;
}

function animationFacts(animation) {
  const { repeat } = animation;
  const frames = stepsOf(animation);
  const distinct = (values) => [...new Set(values)];
  const sources = distinct(frames.map((frame) => frame.source));
  const durations = frames.map((frame) => frame.duration);
  const slices = distinct(frames.flatMap((frame) => frame.slices ?? []).map((slice) => slice.name));
  return [
    [
      "Source",
      breakable(sources[0] + (sources.length > 1 ? ` and ${sources.length - 1} more` : "")),
    ],
    ["Length", `${count(frames.length, "frame")}, ${formatMs(lengthOf(frames))}`],
    [
      "Timing",
      distinct(durations).length > 1
        ? `${durations.join(", ")}\u00a0ms`
        : `${durations[0]} ms each`,
    ],
    ["Plays", repeat ? count(repeat, "time") : "for ever"],
    slices.length && ["Slices", slices.join(", ")],
  ];
}

function matches({ matches: found, subject }, select) {
  const rows = [...found].slice(0, MOST_MATCHES).map((frame) => {
    const button = row(frame, select, frame.name);
    button.ariaCurrent = frame === subject;
    return button;
  });
  return [
    heading("Found", count(found.size, "frame")),
    rows,
    found.size > rows.length && quiet(`And ${found.size - rows.length} more.`),
    !found.size && quiet("No name in this atlas has those words."),
  ];
}

const rect = ([x, y, ...extent]) => `${size(extent)} at ${x}, ${y}`;
