// Combines an atlas and the UI state into the one record from which the panels draw.

import { leadOf } from "./follow.js";
import { find, indexLoaded } from "./search.js";
import { atlasUi, ui } from "./ui_state.js";

export function viewModelOf(atlas) {
  const state = atlasUi(atlas.name);
  state.page = Math.max(Math.min(state.page, atlas.pages.length - 1), 0);
  const subject = state.selection && atlas.find(state.selection.kind, state.selection.name);
  const found = ui.search.trim() ? foundIn(atlas) : null;

  return {
    atlas,
    state,
    page: atlas.pages[state.page],
    frames: atlas.framesOn[state.page] ?? [],
    subject, // the selected frame or animation, if it still exists
    lead: subject && leadOf(subject, state.selection),
    selected: new Set(subject ? (subject.frames ?? [subject]) : []),
    matches: found && new Set([...found].flatMap((item) => item.frames ?? item)), // frames, or null
    animations: atlas.animations.filter((animation) => found?.has(animation) ?? true),
  };
}

/** The frames and animations that the search finds in this atlas. */
function foundIn(atlas) {
  indexLoaded(atlas);
  const own = find(ui.search, ui.searchedFrom).filter((match) => match.atlas === atlas.name);
  return new Set(own.map(({ kind, name }) => atlas.find(kind, name)).filter(Boolean));
}
