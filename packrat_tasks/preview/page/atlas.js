// One bake of an atlas, as `descriptions.py` gives it, with its page images.

import { descriptionOf } from "./feed.js";
import { loadImage } from "./images.js";

export class Atlas {
  #images = new Map(); // by hash: `{loading, image}`
  #named;
  #arrived;

  /**
   * Fetch a bake, and the pages that `earlier` had in use, so that showing it never flickers.
   * Rejects if the files have changed again. `arrived` is called when any other page has loaded.
   */
  static async load(bake, earlier, arrived) {
    const same = earlier?.name === bake.name ? earlier : null;
    const atlas = new Atlas(bake, await descriptionOf(bake.name), same, arrived);
    const inUse = (_, number) => same?.#images.has(same.pages[number]?.hash);
    await Promise.all(atlas.pages.filter(inUse).map((page) => atlas.#request(page).loading));
    return atlas;
  }

  constructor(bake, { pages, premultiplied, frames, animations }, earlier, arrived) {
    Object.assign(this, { name: bake.name, bake, pages, premultiplied, described: !!frames });
    this.frames = frames ?? [];
    this.animations = (animations ?? []).map((animation) => ({
      ...animation,
      frames: animation.frames.map((position) => this.frames[position]),
    }));
    this.framesOn = pages.map(() => []);
    for (const frame of this.frames) this.framesOn[frame.page]?.push(frame);
    this.#named = { frame: byName(this.frames), animation: byName(this.animations) };
    this.#arrived = arrived;
    this.changed = new Set(lastChanges(this, earlier));
    if (earlier?.premultiplied === premultiplied) {
      for (const { hash } of pages) {
        if (earlier.#images.get(hash)?.image) this.#images.set(hash, earlier.#images.get(hash));
      }
    }
  }

  /** The "frame" or "animation" of this name, if there is one. */
  find(kind, name) {
    return this.#named[kind].get(name);
  }

  /** A page's image. If it is not here yet, it is sent for. */
  image(number) {
    return this.pages[number] && this.#request(this.pages[number]).image;
  }

  #request(page) {
    if (!this.#images.has(page.hash)) {
      const entry = {};
      entry.loading = loadImage(page, this.premultiplied).then((image) => (entry.image = image));
      // A page fails while it is being replaced, and the next bake brings its successor.
      entry.loading.then(this.#arrived, () => {});
      this.#images.set(page.hash, entry);
    }
    return this.#images.get(page.hash);
  }
}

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

/** Where a frame lies on its page is not the artist's doing, so it does not count. */
function differs(frame, earlier) {
  const art = (f) => JSON.stringify([f.picture, f.size, f.box, f.duration, f.pivot, f.slices]);
  return !earlier || art(frame) !== art(earlier);
}
