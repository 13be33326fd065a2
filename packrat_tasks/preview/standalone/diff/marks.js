// The pivots and slices that differ between two versions of a frame, to draw and to list.

import { fromTo } from "./card.js";
import { size } from "./dom.js";
import { pivotInPixels } from "./draw.js";

const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);
const rect = ([x, y, ...extent]) => `${size(extent)} at ${x}, ${y}`;

/** The marks of `frame` that `other` lacks, in the form that `markSlices` takes. */
export function ownMarks(frame, other) {
  const own = (key) => (same(frame[key], other[key]) ? null : frame[key]);
  const slices = frame.slices.filter((slice) => !other.slices.some((its) => same(slice, its)));
  return { size: frame.size, pivot: own("pivot"), centre: own("centre"), slices };
}

/** The rectangles that marks take up, which may lie outside their frame. */
export function extentsOf(marks, [left, top]) {
  const rects = marks.slices.flatMap(({ bounds, pivot }) =>
    pivot ? [bounds, [bounds[0] + pivot[0], bounds[1] + pivot[1], 0, 0]] : [bounds],
  );
  if (marks.pivot) rects.push([...pivotInPixels(marks), 0, 0]);
  return rects.map(([x, y, ...extent]) => [x + left, y + top, ...extent]);
}

export function markFacts(before, after) {
  const both = [ownMarks(before, after), ownMarks(after, before)];
  const fact = (term, text) => fromTo(term, ...both.map((marks) => text(marks) || "none"));
  const names = new Set(both.flatMap(({ slices }) => slices.map(({ name }) => name)));
  const named = (name) => (marks) =>
    marks.slices
      .filter((slice) => slice.name === name)
      .map(sliceText)
      .join("; ");
  return [
    fact("Pivot", (marks) => marks.pivot && pivotText(marks)),
    fact("Nine-slice", ({ centre }) => centre && rect(centre)),
    ...[...names].map((name) => fact(`Slice ${name}`, named(name))),
  ];
}

function pivotText(marks) {
  const fractions = marks.pivot.map((part) => +part.toFixed(4));
  return `${pivotInPixels(marks).join(", ")} px (${fractions.join(", ")})`;
}

function sliceText({ bounds, centre, pivot, user }) {
  const parts = [
    rect(bounds),
    centre && `centre ${rect(centre)}`,
    pivot && `pivot ${pivot.join(", ")}`,
    Object.keys(user).length && JSON.stringify(user),
  ];
  return parts.filter(Boolean).join(", ");
}
