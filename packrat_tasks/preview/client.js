// Hot reload for web games. `packrat watch --serve` serves this module; see docs/hot-reload.md.

const VERSION = 1;
const FIRST_PAUSE = 100; // ms before a failed read is tried again; it doubles each time
const LONGEST_PAUSE = 5000;

/** A file cannot be had as it was announced. */
class Outdated extends Error {}

/**
 * Follow the watcher that served this module. Returns a function that stops following.
 *
 * `onAtlas(atlas)` is called for each atlas on connecting, and whenever its files change. It should
 * read all that it needs first and swap afterwards: if a newer bake overtakes it, a read throws and
 * it is called again. Calls for one atlas never overlap.
 */
export function watch({ onAtlas, onRemoved, onErrors, onConnection } = {}) {
  const couriers = new Map();
  let connected = false;
  let errors = "[]";

  const hear = {
    state(state) {
      if (state.version !== VERSION) {
        stop();
        throw new Error("Packrat was upgraded: reload the page");
      }
      connect(true);
      state.atlases.forEach(hear.atlas);
      hear.status(state);
    },
    atlas(notice) {
      if (!couriers.has(notice.name)) couriers.set(notice.name, new Courier(onAtlas));
      couriers.get(notice.name).announce(notice);
    },
    removed({ name }) {
      couriers.get(name)?.hold();
      couriers.delete(name);
      onRemoved?.(name);
    },
    status(status) {
      // A restarted watcher lists atlases as it gets to them. Only a whole, good build has all.
      const hasBegun = [...couriers.values()].some((courier) => !courier.held);
      if (hasBegun && !status.building && !status.errors.length) {
        for (const [name, courier] of couriers) if (courier.held) hear.removed({ name });
      }
      if (errors === JSON.stringify(status.errors)) return;
      errors = JSON.stringify(status.errors);
      onErrors?.(status.errors);
    },
  };

  function connect(now) {
    if (!now) couriers.forEach((courier) => courier.hold());
    if (now !== connected) onConnection?.(now);
    connected = now;
  }

  function stop() {
    events.close();
    couriers.forEach((courier) => courier.hold());
  }

  const events = new EventSource(new URL("events", import.meta.url));
  events.onerror = () => connect(false);
  for (const kind of Object.keys(hear)) {
    events.addEventListener(kind, (event) => hear[kind](JSON.parse(event.data)));
  }
  return stop;
}

/** Hands the newest revision of one atlas to the game, until the game has taken it. */
class Courier {
  #onAtlas;
  #newest = null;
  #taken = null;
  #busy = false;

  constructor(onAtlas) {
    this.#onAtlas = onAtlas;
  }

  get held() {
    return !this.#newest;
  }

  /** Deliver nothing more until the atlas is announced again. */
  hold() {
    this.#newest = null;
  }

  async announce(notice) {
    this.#newest = notice;
    if (this.#busy) return;
    this.#busy = true;
    let pause = FIRST_PAUSE;
    while (this.#newest && this.#newest.revision !== this.#taken?.revision) {
      const offered = this.#newest;
      try {
        await this.#onAtlas?.(readable(offered, this.#taken));
        this.#taken = offered;
      } catch (error) {
        const ours = error instanceof Outdated;
        if (!ours) reportError(error);
        if (offered !== this.#newest) continue;
        if (!ours) break; // These changes stay due, and come again with the next.
        await new Promise((resume) => setTimeout(resume, pause));
        pause = Math.min(2 * pause, LONGEST_PAUSE);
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
