// One bake of an atlas, as `descriptions.py` gives it, with its page images.

import { descriptionOf } from "./data.js";
import { loadImage } from "./images.js";
import { ui } from "./ui_state.js";

export class Atlas {
  #images = new Map(); // by hash: `{loading, image}`
  #index;
  #onImage;

  /**
   * Fetch a bake, and the pages that `earlier` had in use, so that showing it never flickers.
   * Rejects if the files have changed again. `onImage` is called when any other page loads.
   */
  static async load(bake, earlier, onImage) {
    const same = earlier?.name === bake.name ? earlier : null;
    const atlas = new Atlas(bake, await descriptionOf(bake.name), same, onImage);
    const inUse = (_, number) => same?.#images.has(shown(same.pages[number])?.hash);
    const files = atlas.pages.filter(inUse).map(shown);
    await Promise.all(files.map((file) => atlas.#request(file).loading));
    return atlas;
  }

  constructor(bake, { pages, premultiplied, frames, animations }, earlier, onImage) {
    Object.assign(this, { name: bake.name, bake, pages, premultiplied, described: !!frames });
    this.frames = frames ?? [];
    this.animations = (animations ?? []).map((animation) => ({
      ...animation,
      frames: animation.frames.map((position) => this.frames[position]),
    }));
    this.framesOn = pages.map(() => []);
    for (const frame of this.frames) this.framesOn[frame.page]?.push(frame);
    this.#index = { frame: byName(this.frames), animation: byName(this.animations) };
    this.#onImage = onImage;
    this.changed = new Set(lastChanges(this, earlier));
    if (earlier?.premultiplied === premultiplied) {
      for (const { hash } of pages.flatMap((page) => [page, ...page.maps])) {
        if (earlier.#images.get(hash)?.image) this.#images.set(hash, earlier.#images.get(hash));
      }
    }
  }

  /** The "frame" or "animation" of this name, if there is one. */
  find(kind, name) {
    return this.#index[kind].get(name);
  }

  /** The first animation that shows a frame, if any does. */
  animationWith(frame) {
    return this.animations.find(({ frames }) => frames.includes(frame));
  }

  /** A page's image. If it is not here yet, it is requested. */
  image(number) {
    return this.pages[number] && this.#request(shown(this.pages[number])).image;
  }

  #request(page) {
    if (!this.#images.has(page.hash)) {
      const entry = {};
      entry.loading = loadImage(page, this.premultiplied).then((image) => (entry.image = image));
      // Loading fails while a page is being replaced. The next bake brings the new one.
      entry.loading.then(this.#onImage, () => {});
      this.#images.set(page.hash, entry);
    }
    return this.#images.get(page.hash);
  }
}

/** The file to draw for a page: the chosen map, if it has that, or else its colours. */
const shown = (page) => page?.maps.find(({ name }) => name === ui.map) ?? page;

const byName = (items) => new Map(items.map((item) => [item.name, item]));

/** The frames that the last save changed. Without an earlier bake, all those of its sources. */
function lastChanges({ frames, bake }, earlier) {
  const before = (frame) => earlier?.find("frame", frame.name);
  if (!earlier || earlier.bake.finished !== bake.finished) {
    return frames.filter((frame) => frame.edited && differs(frame, before(frame)));
  }
  // The same files again: after a reconnection, or a save that no output shows.
  const fresh = frames.filter((frame) => differs(frame, before(frame)));
  return fresh.length ? fresh : frames.filter((frame) => earlier.changed.has(before(frame)));
}

/** Whether a frame's art changed. Moving on its page does not count. */
function differs(frame, earlier) {
  const art = (f) => JSON.stringify([f.picture, f.size, f.box, f.duration, f.pivot, f.slices]);
  return !earlier || art(frame) !== art(earlier);
}
