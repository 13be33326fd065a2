// The toolbar, the player's buttons and the keys. Each changes the UI state, and redraws.

import { byId, setOptions, size } from "./dom.js";
import { atlasUi, ui } from "./ui_state.js";

const BACKDROPS = ["dark", "light", "black"];

export function bindControls(camera, { show, select, togglePause, step }) {
  const change = (id, event, action) =>
    byId(id).addEventListener(event, ({ target }) => {
      action(target.value);
      show();
    });
  change("pages", "change", (number) => (atlasUi(ui.atlas).page = Number(number)));
  change("maps", "change", (name) => (ui.map = name));
  change("outlines", "click", () => (ui.outlines = !ui.outlines));
  change("slices", "click", () => (ui.slices = !ui.slices));
  change("meshes", "click", () => (ui.meshes = !ui.meshes));
  change("onion", "click", () => (ui.onion = !ui.onion));
  change("speed", "change", (factor) => (ui.speed = Number(factor)));
  change("backdrop", "click", () => {
    ui.backdrop = BACKDROPS[(BACKDROPS.indexOf(ui.backdrop) + 1) % BACKDROPS.length];
  });

  const keys = {
    "+": (byId("zoom-in").onclick = () => camera.step(1)),
    "-": (byId("zoom-out").onclick = () => camera.step(-1)),
    1: (byId("zoom").onclick = () => camera.zoomOnSelection(1)),
    0: (byId("fit").onclick = () => camera.fit()),
    ",": (byId("previous").onclick = () => step(-1)),
    ".": (byId("next").onclick = () => step(1)),
    " ": (byId("pause").onclick = byId("play").onclick = togglePause),
    Escape: (byId("close").onclick = () => select(null)),
    "=": () => camera.step(1),
    "/": () => byId("search").select(),
    o: () => byId("onion").click(),
    O: () => byId("onion").click(),
    ArrowLeft: () => step(-1),
    ArrowRight: () => step(1),
  };
  addEventListener("keydown", (event) => {
    if (isForBrowser(event) || !Object.hasOwn(keys, event.key)) return;
    event.preventDefault();
    keys[event.key]();
  });
}

/** Whether a key has a meaning of its own where it was pressed. */
function isForBrowser({ key, target, ctrlKey, metaKey, altKey, defaultPrevented }) {
  if (ctrlKey || metaKey || altKey || defaultPrevented || target.matches("input")) return true;
  if (target.matches("select")) return !["Escape", ",", ".", "/"].includes(key);
  if (key === " ") return target.matches("summary, button:not([aria-current=true])");
  return key.startsWith("Arrow") && !target.closest("#selection, #animation-list");
}

export function showControls(model) {
  document.documentElement.dataset.backdrop = ui.backdrop;
  byId("outlines").ariaPressed = ui.outlines;
  byId("slices").ariaPressed = ui.slices;
  byId("meshes").ariaPressed = ui.meshes;
  byId("meshes").hidden = !model?.atlas.frames.some(({ mesh }) => mesh);
  byId("pause").ariaPressed = ui.paused;
  byId("play").ariaLabel = ui.paused ? "Play" : "Pause";
  byId("play").classList.toggle("paused", ui.paused);
  byId("onion").ariaPressed = ui.onion;
  byId("speed").value = ui.speed;
  byId("step").ariaLive = ui.paused ? "polite" : "off";

  const pages = model?.atlas.pages ?? [];
  const options = pages.map(({ path, width, height }, number) => [
    `${number}`,
    `${path} · ${size([width, height])}${model.atlas.bake.scaleLabel ?? ""}`,
  ]);
  setOptions(byId("pages"), options, model?.state.page);
  byId("pages").disabled = pages.length < 2;

  const maps = (pages[0]?.maps ?? []).map(({ name }) => name);
  const choices = [["", "Colours"], ...maps.map((name) => [name, `Map: ${name}`])];
  setOptions(byId("maps"), choices, maps.includes(ui.map) ? ui.map : "");
  byId("maps").hidden = !maps.length;
}
