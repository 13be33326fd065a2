// What the last save changed. A report replaces this module.

import { fullLabel, pagesLabel } from "./atlas_list.js";
import { build } from "./build_state.js";
import { breakable, clock, count, element, formatMs, withCode } from "./dom.js";
import { heading, quiet, row } from "./widgets.js";

const OUTCOMES = {
  baked: "Baked",
  restored: "Restored from the cache",
  "up-to-date": "Found up to date",
};

export function summary({ atlas }, select) {
  const { bake, frames } = atlas;
  const isFailing = bake.outcome === "failed" || build.errors.some((e) => e.atlas === bake.name);
  const title = isFailing ? "Last good bake" : bake.edits.length ? "Last save" : "Last bake";
  const totals = [
    atlas.described && count(frames.length, "frame"),
    pagesLabel(bake),
    fullLabel(bake),
  ];
  return [
    heading(title, clock(bake.finished)),
    isFailing ? element("p", {}, "Changes since then are not baked.") : changes(atlas, select),
    quiet(totals.filter(Boolean).join(" · ")),
    !atlas.described && quiet("Frames and animations return with the next good bake."),
  ];
}

function changes({ bake, frames, changed }, select) {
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
  return [
    element(
      "p",
      {},
      `${OUTCOMES[bake.outcome] ?? "Baked"} in ${formatMs(bake.seconds * 1000)}`,
      changed.size && `: ${count(changed.size, "frame")} changed`,
    ),
    ...edits,
    bake.editCount > edits.length && quiet(`And ${bake.editCount - edits.length} more.`),
    ...bake.otherReasons.map((reason) => quiet(withCode(`Reason: ${reason}`))),
  ];
}
