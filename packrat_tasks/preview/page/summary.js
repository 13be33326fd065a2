// What the last save changed. A report replaces this module.

import { pagesLabel } from "./atlas_list.js";
import { breakable, clock, count, element, formatMs, percent } from "./dom.js";
import { heading, quiet, row } from "./widgets.js";

const OUTCOMES = {
  baked: "Baked",
  restored: "Restored from the cache",
  "up-to-date": "Found up to date",
};

export function summary({ atlas }, select) {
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
    pagesLabel(bake),
    `${percent(bake.occupancy)} full`,
  ];
  return [
    heading(edits.length ? "Last save" : "Last bake", clock(bake.finished)),
    element(
      "p",
      {},
      `${OUTCOMES[bake.outcome] ?? "Baked"} in ${formatMs(bake.seconds * 1000)}`,
      changed.size && `: ${count(changed.size, "frame")} changed`,
    ),
    edits,
    bake.editCount > edits.length && quiet(`And ${bake.editCount - edits.length} more.`),
    bake.otherReasons.map((reason) => quiet(`Reason: ${reason}`)),
    quiet(totals.filter(Boolean).join(" · ")),
    !atlas.described && quiet("Frames and animations return with the next good bake."),
  ];
}
