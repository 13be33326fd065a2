// What the user is looking at. It refers to things by name, so it survives bakes and reloads.

const KEY = "packrat-ui-1";

let storage;
try {
  storage = sessionStorage;
} catch {
  // A CI server may show a report in a sandbox, which has none.
}

export const ui = {
  atlas: null,
  search: "",
  searchedFrom: null, // the atlas whose matches come first, even while another's is visited
  outlines: true,
  slices: true,
  meshes: true,
  backdrop: "dark",
  map: "", // the name of the map to show in place of the colours
  paused: false,
  speed: 1,
  onion: false,
  atlases: [],
  ...JSON.parse(storage?.getItem(KEY) ?? null),
};

addEventListener("pagehide", () => storage?.setItem(KEY, JSON.stringify(ui)));

/**
 * The UI state of one atlas. `selection` is `{kind, name, step}` of a frame or an animation, with
 * what `follow.js` adds. `views` has `{x, y, zoom}` by page, where x and y are the point in the
 * middle; other pages are fitted.
 */
export function atlasUi(atlas) {
  let state = ui.atlases.find((known) => known.atlas === atlas);
  if (!state) ui.atlases.push((state = { atlas, page: 0, selection: null, views: {}, scroll: 0 }));
  return state;
}
