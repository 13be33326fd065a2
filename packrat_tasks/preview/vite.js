// What the Vite plugin adds to a game's page. It runs before the game, to see what that loads.

import { phaser, pixi } from "../../@packrat-engines";
import { ErrorOverlay } from "../../@vite/client";
import { watch } from "../client.js";
import { followPhaser } from "./swap_phaser.js";
import { followPixi } from "./swap_pixi.js";

const atlases = new Map(); // the newest of each, by name
const rebaked = new Set(); // the names of those that have changed since the page was opened
const loaded = new Set(); // each descriptor that the game has loaded
let overlay = null;

if (pixi) followPixi(pixi, onLoad);
const Phaser = phaser?.default ?? phaser ?? window.Phaser;
if (Phaser) followPhaser(Phaser, onLoad);

watch({
  async onAtlas(atlas) {
    if (atlases.has(atlas.name)) rebaked.add(atlas.name);
    else if (overlay) return location.reload(); // The game started without this atlas.
    atlases.set(atlas.name, atlas);
    for (const descriptor of loaded) await refresh(descriptor, atlas);
  },
  onErrors(errors) {
    overlay?.close();
    overlay = null;
    if (!errors.length) return;
    const message = errors.map(({ file, cause, mend }) => `${file}: ${cause}. ${mend}.`).join("\n");
    overlay = new ErrorOverlay({ plugin: "packrat", message, stack: "" }, false);
    document.body.append(overlay);
  },
});

/**
 * `read(files)` fetches a new version of the descriptor at `url`, with all that it needs. It gives a
 * function that swaps them in at once, so the game never draws new frames from an old page.
 */
function onLoad(url, read) {
  const path = decodeURIComponent(new URL(url, document.baseURI).pathname);
  const descriptor = { path: path.replace(/\.[0-9a-f]{12}(?=\.[^/]+$)/, ""), read };
  loaded.add(descriptor);
  // A save may have come while it loaded. Should this fail, a newer bake is on its way.
  setTimeout(() => atlases.forEach((atlas) => refresh(descriptor, atlas).catch(() => {})));
}

async function refresh(descriptor, atlas) {
  const path = rebaked.has(atlas.name) && outputAt(descriptor.path);
  if (!path || !Object.hasOwn(atlas.names, path)) return;
  const swap = await descriptor.read({
    json: (link) => atlas.json(link ? linked(atlas, path, link) : path),
    blob: (link) => atlas.blob(linked(atlas, path, link)),
    image: (link) => atlas.image(linked(atlas, path, link)),
  });
  if (atlases.get(atlas.name) === atlas && swap() === false) loaded.delete(descriptor);
}

/** The output that an address ends in. `levels/ui.json` wins over `ui.json`. */
function outputAt(address) {
  const paths = [...atlases.values()].flatMap((atlas) => Object.keys(atlas.names));
  return paths.filter((path) => address.endsWith(`/${path}`)).sort((a, b) => b.length - a.length)[0];
}

/** The file that a descriptor refers to. With `page_link`, only the link's last part is its own. */
function linked({ files }, from, link) {
  const base = `file:///${from.split("/").map(encodeURIComponent).join("/")}`;
  const path = decodeURIComponent(new URL(link, base).pathname.slice(1));
  const name = (file) => file.split("/").pop();
  return Object.hasOwn(files, path) ? path : Object.keys(files).find((f) => name(f) === name(path));
}
