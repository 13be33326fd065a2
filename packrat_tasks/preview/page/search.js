// Finding frames and animations in every atlas, by name or by their source's path.

import { build } from "./build_state.js";
import { descriptionOf } from "./data.js";

const NOT_FOUND = -1;
const SEPARATORS = /[^\p{L}\p{N}]+/gu;

const indexes = new Map(); // by atlas: `{finished, entries}`
let indexing = null;
let last = {}; // the latest search, as the page is redrawn far more often than it changes

const folded = (text) => text.normalize().toLowerCase().replaceAll("\\", "/");

/** Note the names in a bake. `sourcesOf` gives the paths of an animation's frames. */
function index({ name: atlas, finished }, frames, animations, sourcesOf) {
  const entry = (kind, name, source) => {
    return { atlas, kind, name, key: folded(name), path: folded(source) };
  };
  const entries = [
    ...animations.map((each) => entry("animation", each.name, pathOf(sourcesOf(each)))),
    ...frames.map((frame) => entry("frame", frame.name, frame.source)),
  ];
  indexes.set(atlas, { finished, entries });
  last = {};
}

/** The one file of an animation, or else its folder, so that a file's name finds that frame. */
const pathOf = ([first, ...rest]) =>
  rest.every((path) => path === first) ? first : first.replace(/\/?[^/]*$/, "/");

const isIndexed = ({ name, finished }) =>
  indexes.has(name) && indexes.get(name).finished === finished;

export const unindexed = () => [...build.atlases.values()].filter((bake) => !isIndexed(bake));

/** The atlas on the screen needs no fetching. */
export function indexLoaded({ bake, frames, animations }) {
  const sourcesOf = (animation) => animation.frames.map((frame) => frame.source);
  if (!isIndexed(bake)) index(bake, frames, animations, sourcesOf);
}

/** Fetch the names of the other atlases, one at a time. `onProgress` is called after each. */
export function indexOthers(onProgress) {
  async function fetchAll() {
    for (let bake; build.connection === "open" && (bake = unindexed()[0]);) {
      const { frames = [], animations = [] } = await descriptionOf(bake.name);
      index(bake, frames, animations, (each) => each.frames.map((i) => frames[i].source));
      onProgress();
    }
  }
  // A fetch fails if the watcher or the atlas has gone. The event that follows starts this again.
  return (indexing ??= fetchAll()
    .catch(() => {})
    .finally(() => (indexing = null)));
}

/** The `{atlas, kind, name, rank}` of each match, best first. Among equals, `home` comes first. */
export function find(text, home) {
  const names = [...build.atlases.keys()].sort();
  const key = JSON.stringify([text, home, names]);
  if (key === last.key) return last.found;
  const rankOf = ranking(text);
  const found = names
    .flatMap((name) => indexes.get(name)?.entries ?? [])
    .filter((entry) => (entry.rank = rankOf(entry)) !== NOT_FOUND)
    .sort(
      (a, b) =>
        a.rank - b.rank || (b.atlas === home) - (a.atlas === home) || a.key.length - b.key.length,
    );
  last = { key, found };
  return found;
}

/** A function that gives 0 for an exact match, and more for a looser one. */
function ranking(text) {
  const query = folded(text).trim().replace(/^\.\//, "");
  const words = query.split(/\s+/);
  const spaced = (name) => ` ${name.replace(SEPARATORS, " ")} `;
  const [ending, phrase] = [`/${query}`, spaced(query)];
  const isNamed = (name) => name === query || name.endsWith(ending);
  const isFullPath = (path) => query.endsWith(path) && query.at(-path.length - 1) === "/";

  return (entry) => {
    const { key, path } = entry;
    if (isNamed(key) || isNamed(path) || isFullPath(path)) return 0;
    if (!words.every((word) => key.includes(word) || path.includes(word))) return NOT_FOUND;
    entry.phrase ??= spaced(key);
    entry.stem ??= path.replace(/\.\w+$/, "");
    if (entry.phrase === phrase || isNamed(entry.stem)) return 1;
    if (key.startsWith(query, key.lastIndexOf("/") + 1) || key.startsWith(query)) return 2;
    if (entry.phrase.includes(phrase.trimEnd())) return 3;
    return words.every((word) => key.includes(word)) ? 4 : 5;
  };
}
