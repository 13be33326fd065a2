// Combines an atlas and the UI state into the one record from which the panels draw.

import { atlasUi, ui } from "./ui_state.js";

export function viewModelOf(atlas) {
  const state = atlasUi(atlas.name);
  state.page = Math.max(Math.min(state.page, atlas.pages.length - 1), 0);
  const subject = state.selection && atlas.find(state.selection.kind, state.selection.name);

  const words = ui.search.normalize().toLowerCase().split(/\s+/).filter(Boolean);
  const found = ({ name }) => words.every((word) => name.toLowerCase().includes(word));
  const named = atlas.animations.filter(found);
  const matches = words.length
    ? new Set([...atlas.frames.filter(found), ...named.flatMap((animation) => animation.frames)])
    : null;

  return {
    atlas,
    state,
    page: atlas.pages[state.page],
    frames: atlas.framesOn[state.page] ?? [],
    subject, // the selected frame or animation, if it still exists
    selected: new Set(subject ? (subject.frames ?? [subject]) : []),
    matches, // frames, or null if there is no search
    animations: named,
  };
}
