// Hot reload for web games. `packrat watch --serve` serves this module; see docs/hot-reload.md.

const VERSION = 1;
const FIRST_PAUSE = 100; // ms before a failed fetch is tried again; doubles each time
const LONGEST_PAUSE = 5000;

/** A file is no longer, or not yet again, as it was announced. */
class Outdated extends Error {}

/**
 * Follow the watcher that served this module, and return a function that stops following.
 *
 * `onAtlas(atlas)` is called for each atlas on connecting, and whenever its files change. It should
 * read all that it needs first and swap afterwards: if a newer bake overtakes it, a read throws and
 * it is called again. Calls for one atlas never overlap.
 */
export function watch({ onAtlas, onRemoved, onErrors, onConnection } = {}) {
  const announced = new Map(); // each atlas's newest notice, by name
  const delivered = new Map(); // the notice that the game last took
  const busy = new Set();
  let unconfirmed = new Set(); // atlases from before a reconnection, not announced since
  let errors = "[]";

  async function deliver(name) {
    if (busy.has(name)) return;
    busy.add(name);
    let pause = FIRST_PAUSE;
    while (announced.has(name) && announced.get(name).revision !== delivered.get(name)?.revision) {
      const notice = announced.get(name);
      try {
        await onAtlas?.(readable(notice, delivered.get(name)));
      } catch (error) {
        if (error instanceof Outdated) {
          if (announced.get(name) === notice) await new Promise((go) => setTimeout(go, pause));
          pause = Math.min(pause * 2, LONGEST_PAUSE);
          continue;
        }
        reportError(error); // The game's own fault: its changes stay due until the next notice.
        if (announced.get(name) === notice) break;
        continue;
      }
      delivered.set(name, notice);
    }
    if (!announced.has(name) && !unconfirmed.has(name)) delivered.delete(name);
    busy.delete(name);
  }

  function hearAtlas(notice) {
    announced.set(notice.name, notice);
    unconfirmed.delete(notice.name);
    deliver(notice.name);
  }

  function hearRemoved({ name }) {
    for (const known of [announced, delivered, unconfirmed]) known.delete(name);
    onRemoved?.(name);
  }

  function hearStatus(status) {
    // A watcher that has just started lists its atlases only as it gets to them.
    if (!status.building && !status.errors.length) unconfirmed.forEach((name) => hearRemoved({ name }));
    if (errors !== (errors = JSON.stringify(status.errors))) onErrors?.(status.errors);
  }

  function hearState(state) {
    if (state.version !== VERSION) {
      stop();
      throw new Error("Packrat was upgraded: reload the page");
    }
    onConnection?.(true);
    state.atlases.forEach(hearAtlas);
    hearStatus(state);
  }

  function stop() {
    events.close();
    announced.clear();
  }

  const events = new EventSource(new URL("events", import.meta.url));
  const hearers = { state: hearState, atlas: hearAtlas, removed: hearRemoved, status: hearStatus };
  for (const [kind, hear] of Object.entries(hearers)) {
    events.addEventListener(kind, (event) => hear(JSON.parse(event.data)));
  }
  events.onopen = () => {
    events.addEventListener("error", hearLoss, { once: true });
  };

  function hearLoss() {
    unconfirmed = new Set([...unconfirmed, ...announced.keys()]);
    announced.clear();
    onConnection?.(false);
  }

  return stop;
}

/** What `onAtlas` gets. Files are asked for by hash, so that two bakes are never mixed. */
function readable({ name, revision, files }, earlier) {
  async function blob(path) {
    if (!Object.hasOwn(files, path)) throw new Error(`${path} is not a file of the atlas ${name}`);
    const encoded = path.split("/").map(encodeURIComponent).join("/");
    try {
      const response = await fetch(new URL(`files/${encoded}?hash=${files[path]}`, import.meta.url));
      if (response.ok) return await response.blob();
    } catch {
      // The watcher has stopped, and will announce the atlas again when it is back.
    }
    throw new Outdated(path);
  }

  async function image(path) {
    const element = new Image();
    element.src = URL.createObjectURL(await blob(path));
    await element.decode().finally(() => URL.revokeObjectURL(element.src));
    return element;
  }

  const json = async (path) => JSON.parse(await (await blob(path)).text());
  const changed = Object.keys(files).filter((path) => files[path] !== earlier?.files[path]);
  return { name, revision, files, changed, blob, image, json };
}
