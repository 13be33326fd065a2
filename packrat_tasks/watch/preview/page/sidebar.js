// The details: the selection, what a search found, and what the last save changed.

import { breakable, byId, clock, count, element, fill, percent, size, span } from "./dom.js";
import { pivotInPixels } from "./paint.js";
import { lengthOf, play, screen } from "./player.js";
import { extentOf } from "./shelf.js";

const MOST_MATCHES = 100;
const OUTCOMES = {
  baked: "Baked",
  restored: "Restored from the cache",
  "up-to-date": "Found up to date",
};

const canvas = screen();

export function showSidebar(scene, select) {
  section("matches", scene?.matches && matches(scene, select));
  section("selection", scene?.subject && selection(scene, select));
  section("last-bake", scene && lastBake(scene, select));
}

/** The keyboard's focus stays on the button that takes the place of the one that had it. */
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
  const facts = isAnimation ? animationFacts(subject) : frameFacts(subject, atlas);
  const close = element(
    "button",
    { title: "Select nothing (Esc)", onclick: () => select(null) },
    "Close",
  );
  const terms = facts
    .filter(Boolean)
    .map(([term, value]) => [element("dt", {}, term), element("dd", {}, value)]);
  return [
    element("h2", {}, isAnimation ? "Animation" : "Frame", close),
    canvas,
    element("h3", {}, breakable(subject.name)),
    element("dl", {}, terms),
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
    isAnimated && ["Duration", span(frame.duration)],
    frame.pivot && ["Pivot", pivotInPixels(frame).join(", ")],
    frame.centre && ["Nine-slice", rect(frame.centre)],
    ...(frame.slices ?? []).map(({ name, bounds }) => ["Slice", `${name}: ${rect(bounds)}`]),
  ];
}

function animationFacts({ frames, repeat }) {
  const distinct = (values) => [...new Set(values)];
  const sources = distinct(frames.map((frame) => frame.source));
  const durations = frames.map((frame) => frame.duration);
  const slices = distinct(frames.flatMap((frame) => frame.slices ?? []).map((slice) => slice.name));
  return [
    [
      "Source",
      breakable(sources[0] + (sources.length > 1 ? ` and ${sources.length - 1} more` : "")),
    ],
    ["Length", `${count(frames.length, "frame")}, ${span(lengthOf(frames))}`],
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

function lastBake({ atlas }, select) {
  const { bake, frames, changed } = atlas;
  const candidates = [...changed, ...frames];
  const frameOf = (path) => candidates.find((frame) => frame.source === path);
  const edits = bake.edits.map(({ verb, path }) =>
    row(
      frameOf(path),
      select,
      element("small", { className: `verb ${verb}` }, verb),
      element("span", {}, breakable(path)),
    ),
  );
  const totals = [
    atlas.described && count(frames.length, "frame"),
    extentOf(bake),
    `${percent(bake.occupancy)} full`,
  ];
  return [
    heading(edits.length ? "Last save" : "Last bake", clock(bake.finished)),
    element(
      "p",
      {},
      `${OUTCOMES[bake.outcome] ?? "Baked"} in ${span(bake.seconds * 1000)}`,
      changed.size && `: ${count(changed.size, "frame")} changed`,
    ),
    edits,
    bake.editCount > edits.length && quiet(`And ${bake.editCount - edits.length} more.`),
    bake.otherReasons.map((reason) => quiet(`Reason: ${reason}`)),
    quiet(totals.filter(Boolean).join(" · ")),
    !atlas.described && quiet("Frames and animations return with the next good bake."),
  ];
}

/** A line that selects a frame, if there is one. */
function row(frame, select, ...content) {
  const properties = {
    className: "item row",
    disabled: !frame,
    onclick: () => select("frame", frame.name),
  };
  return element("button", properties, content);
}

const heading = (title, note) => element("h2", {}, title, element("small", {}, note));
const quiet = (text) => element("p", { className: "quiet" }, text);
const rect = ([x, y, ...extent]) => `${size(extent)} at ${x}, ${y}`;
