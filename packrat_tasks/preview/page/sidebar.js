// The details: the selection, and the atlas's summary.

import { breakable, byId, count, fill, formatMs, percent, size } from "./dom.js";
import { pivotInPixels } from "./draw.js";
import { createCanvas, lengthOf, play, seek, stepOn, stepsOf } from "./player.js";
import { summary } from "./summary.js";
import { ui } from "./ui_state.js";
import { terms } from "./widgets.js";

const canvas = createCanvas();
byId("close-up").append(canvas);

/** The step of the selected animation that is due, counted from 0 in playing order. */
export const currentStep = () => stepOn(canvas);

export function showSidebar(model, select) {
  showSelection(model);
  showSummary(model, select);
}

export function showSummary(model, select) {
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

function showSelection(model) {
  const { atlas, subject, state } = model ?? {};
  const isGone = !subject && state?.selection && atlas.described;
  byId("gone").hidden = !isGone;
  byId("gone").textContent = isGone ? `${state.selection.name} is no longer in this atlas.` : "";
  byId("selection").hidden = !subject;
  if (!subject) return;

  const isAnimation = "frames" in subject;
  byId("selection-kind").textContent = isAnimation ? "Animation" : "Frame";
  byId("transport").hidden = !isAnimation;
  fill(byId("selection").querySelector("h3"), breakable(subject.name));
  fill(byId("facts"), terms(isAnimation ? animationFacts(subject) : frameFacts(subject, atlas)));
  if (isAnimation) {
    const showStep = stepShower(stepsOf(subject));
    play(canvas, atlas, subject, true, showStep);
    if (ui.paused) seek(canvas, state.selection.step ?? 0);
    showStep(currentStep());
  } else {
    fill(byId("step-facts"));
    play(canvas, atlas, { frames: [subject] }, true);
  }
}

/** Every step has the same rows, so that the panel holds still while the animation plays. */
function stepShower(frames) {
  const slices = distinct(frames.flatMap((frame) => frame.slices ?? []).map(({ name }) => name));
  const [hasPivot, hasCentre] = ["pivot", "centre"].map((key) => frames.some((f) => f[key]));
  return (step) => {
    const frame = frames[step];
    const sliceRows = (name) => {
      const here = frame.slices?.filter((slice) => slice.name === name) ?? [];
      return here.length ? here.map(sliceFacts) : [["Slice", `${name}: none`]];
    };
    byId("step").textContent = `frame ${step + 1} of ${frames.length}`;
    fill(
      byId("step-facts"),
      terms([
        ["Name", breakable(frame.name)],
        ["Duration", formatMs(frame.duration)],
        hasPivot && ["Pivot", frame.pivot ? pivotInPixels(frame).join(", ") : "none"],
        hasCentre && ["Nine-slice", frame.centre ? rect(frame.centre) : "none"],
        ...slices.flatMap(sliceRows),
      ]),
    );
  };
}

function frameFacts(frame, atlas) {
  const isTrimmed = size(frame.size) !== size(frame.box.slice(2));
  return [
    ["Source", breakable(frame.source)],
    ["Size", size(frame.size) + (atlas.bake.scaleLabel ?? "")],
    isTrimmed && ["Trimmed", rect(frame.box)],
    [
      atlas.pages.length > 1 ? `Page ${frame.page + 1}` : "On page",
      rect(frame.covered) + (frame.turned ? ", turned" : ""),
    ],
    atlas.animationWith(frame) && ["Duration", formatMs(frame.duration)],
    frame.pivot && ["Pivot", pivotInPixels(frame).join(", ")],
    frame.centre && ["Nine-slice", rect(frame.centre)],
    frame.mesh && ["Mesh", meshFacts(frame)],
    ...(frame.slices ?? []).map(sliceFacts),
  ];
}

function sliceFacts({ name, bounds, centre, pivot }) {
  const parts = [rect(bounds), centre && `centre ${rect(centre)}`, pivot && `pivot\u00a0${at(pivot)}`];
  return ["Slice", `${name}: ${parts.filter(Boolean).join("; ")}`];
}

function meshFacts({ mesh: { corners, area }, box: [, , width, height] }) {
  return `${count(corners.length, "corner")}, ${percent(1 - area / (width * height))} less drawn`;
}

function animationFacts(animation) {
  const { repeat } = animation;
  const frames = stepsOf(animation);
  const sources = distinct(frames.map((frame) => frame.source));
  const durations = frames.map((frame) => frame.duration);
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
  ];
}

const distinct = (values) => [...new Set(values)];
const at = (point) => point.join(",\u00a0");
const rect = ([x, y, ...extent]) => `${size(extent)} at ${x}, ${y}`;
