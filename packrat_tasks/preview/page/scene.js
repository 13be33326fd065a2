// What an atlas and the artist's place in it come to: the one record from which the panels draw.

import { place, spotIn } from "./place.js";

export function sceneOf(atlas) {
  const spot = spotIn(atlas.name);
  spot.page = Math.max(Math.min(spot.page, atlas.pages.length - 1), 0);
  const subject = spot.selection && atlas.find(spot.selection.kind, spot.selection.name);

  const words = place.search.normalize().toLowerCase().split(/\s+/).filter(Boolean);
  const found = ({ name }) => words.every((word) => name.toLowerCase().includes(word));
  const named = atlas.animations.filter(found);
  const matches = words.length
    ? new Set([...atlas.frames.filter(found), ...named.flatMap((animation) => animation.frames)])
    : null;

  return {
    atlas,
    spot,
    page: atlas.pages[spot.page],
    frames: atlas.framesOn[spot.page] ?? [],
    subject, // the selected frame or animation, if it still exists
    selected: new Set(subject ? (subject.frames ?? [subject]) : []),
    matches, // frames, or null if there is no search
    animations: named,
  };
}
