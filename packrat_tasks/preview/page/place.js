// What the artist is looking at. It goes by names, so that it outlives bakes, and reloads too.

const KEY = "packrat-place-1";

let storage;
try {
  storage = sessionStorage;
} catch {
  // A CI server may show a report in a sandbox, which has none.
}

export const place = {
  atlas: null,
  search: "",
  outlines: true,
  slices: true,
  backdrop: "dark",
  paused: false,
  spots: [],
  ...JSON.parse(storage?.getItem(KEY) ?? null),
};

addEventListener("pagehide", () => storage?.setItem(KEY, JSON.stringify(place)));

/**
 * The place within one atlas. `selection` is `{kind, name}` of a frame or an animation. `views`
 * has `{x, y, zoom}` by page, where x and y are the point in the middle; a page without one fits.
 */
export function spotIn(atlas) {
  let spot = place.spots.find((known) => known.atlas === atlas);
  if (!spot) place.spots.push((spot = { atlas, page: 0, selection: null, views: {}, scroll: 0 }));
  return spot;
}
