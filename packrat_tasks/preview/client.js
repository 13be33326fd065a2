// Hot reload for web games. `packrat watch --serve` serves this module; see docs/hot-reload.md.

const VERSION = 1;
const FIRST_DELAY = 100; // ms before a failed read is tried again; it doubles each time
const MAX_DELAY = 5000;

/** A file is no longer the version that was announced. */
class Outdated extends Error {}

/**
 * Follow the watcher that served this module. Returns a function that stops following.
 *
 * `onAtlas(atlas)` is called for each atlas on connecting, and whenever its files change. It should
 * read all that it needs first and swap afterwards: if a newer bake replaces the files, a read
 * throws and it is called again. Calls for one atlas never overlap.
 */
export function watch({ onAtlas, onRemoved, onErrors, onConnection } = {}) {
  const updaters = new Map();
  let connected = false;
  let errors = "[]";

  const handlers = {
    state(state) {
      if (state.version !== VERSION) {
        stop();
        throw new Error("Packrat was upgraded: reload the page");
      }
      connect(true);
      state.atlases.forEach(handlers.atlas);
      handlers.status(state);
    },
    atlas(notice) {
      if (!updaters.has(notice.name)) updaters.set(notice.name, new AtlasUpdater(onAtlas));
      updaters.get(notice.name).announce(notice);
    },
    removed({ name }) {
      updaters.get(name)?.pause();
      updaters.delete(name);
      onRemoved?.(name);
    },
    status(status) {
      // A restarted watcher lists atlases as it gets to them. Only a good build lists them all.
      const hasBegun = [...updaters.values()].some((updater) => !updater.paused);
      if (hasBegun && !status.building && !status.errors.length) {
        for (const [name, updater] of updaters) if (updater.paused) handlers.removed({ name });
      }
      if (errors === JSON.stringify(status.errors)) return;
      errors = JSON.stringify(status.errors);
      onErrors?.(status.errors);
    },
  };

  function connect(now) {
    if (!now) updaters.forEach((updater) => updater.pause());
    if (now !== connected) onConnection?.(now);
    connected = now;
  }

  function stop() {
    events.close();
    updaters.forEach((updater) => updater.pause());
  }

  const events = new EventSource(new URL("events", import.meta.url));
  events.onerror = () => connect(false);
  for (const kind of Object.keys(handlers)) {
    events.addEventListener(kind, (event) => handlers[kind](JSON.parse(event.data)));
  }
  return stop;
}

/** Passes the newest revision of one atlas to the game, and retries until that succeeds. */
class AtlasUpdater {
  #onAtlas;
  #newest = null;
  #delivered = null;
  #busy = false;

  constructor(onAtlas) {
    this.#onAtlas = onAtlas;
  }

  get paused() {
    return !this.#newest;
  }

  /** Deliver nothing more until the atlas is announced again. */
  pause() {
    this.#newest = null;
  }

  async announce(notice) {
    this.#newest = notice;
    if (this.#busy) return;
    this.#busy = true;
    let delay = FIRST_DELAY;
    while (this.#newest && this.#newest.revision !== this.#delivered?.revision) {
      const current = this.#newest;
      try {
        await this.#onAtlas?.(readable(current, this.#delivered));
        this.#delivered = current;
      } catch (error) {
        const isOutdated = error instanceof Outdated;
        if (!isOutdated) reportError(error);
        if (current !== this.#newest) continue;
        if (!isOutdated) break; // These changes are delivered again with the next revision.
        await new Promise((resume) => setTimeout(resume, delay));
        delay = Math.min(2 * delay, MAX_DELAY);
      }
    }
    this.#busy = false;
  }
}

/** What `onAtlas` gets. Files are asked for by hash, so that two bakes are never mixed. */
function readable({ name, revision, files, names }, earlier) {
  async function blob(asked) {
    const path = Object.hasOwn(names, asked) ? names[asked] : asked;
    if (!Object.hasOwn(files, path)) throw new Error(`${path} is not a file of the atlas ${name}`);
    const encoded = path.split("/").map(encodeURIComponent).join("/");
    const found = await fetch(new URL(`files/${encoded}?hash=${files[path]}`, import.meta.url))
      .then((response) => (response.ok ? response.blob() : null))
      .catch(() => null);
    if (!found) throw new Outdated(path);
    return found;
  }

  async function image(path) {
    const element = new Image();
    element.src = URL.createObjectURL(await blob(path));
    await element.decode().finally(() => URL.revokeObjectURL(element.src));
    return element;
  }

  const json = async (path) => JSON.parse(await (await blob(path)).text());
  const changed = Object.keys(files).filter((path) => files[path] !== earlier?.files[path]);
  return { name, revision, files, names, changed, blob, image, json };
}
