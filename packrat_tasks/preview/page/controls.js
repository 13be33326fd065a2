// The search box, the toolbar and the keys. Each changes the UI state, and the page is redrawn.

import { byId, setOptions, size } from "./dom.js";
import { atlasUi, ui } from "./ui_state.js";

const BACKDROPS = ["dark", "light", "black"];

export function bindControls(camera, { show, select, selectFirstMatch }) {
  const change = (id, event, action) =>
    byId(id).addEventListener(event, ({ target }) => {
      action(target.value);
      show();
    });
  change("search", "input", (text) => (ui.search = text));
  change("pages", "change", (number) => (atlasUi(ui.atlas).page = Number(number)));
  change("maps", "change", (name) => (ui.map = name));
  change("outlines", "click", () => (ui.outlines = !ui.outlines));
  change("slices", "click", () => (ui.slices = !ui.slices));
  change("meshes", "click", () => (ui.meshes = !ui.meshes));
  change("pause", "click", () => (ui.paused = !ui.paused));
  change("backdrop", "click", () => {
    ui.backdrop = BACKDROPS[(BACKDROPS.indexOf(ui.backdrop) + 1) % BACKDROPS.length];
  });

  byId("search").value = ui.search;
  byId("search").addEventListener("keydown", ({ key }) => key === "Enter" && selectFirstMatch());

  const keys = {
    "+": (byId("zoom-in").onclick = () => camera.step(1)),
    "-": (byId("zoom-out").onclick = () => camera.step(-1)),
    1: (byId("zoom").onclick = () => camera.zoomTo(1)),
    0: (byId("fit").onclick = () => camera.fit()),
    "=": () => camera.step(1),
    "/": () => byId("search").select(),
    Escape: () => select(null),
  };
  addEventListener("keydown", (event) => {
    const isForBrowser =
      event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select");
    if (isForBrowser || !(event.key in keys)) return;
    event.preventDefault();
    keys[event.key]();
  });
}

export function showControls(model) {
  document.documentElement.dataset.backdrop = ui.backdrop;
  byId("outlines").ariaPressed = ui.outlines;
  byId("slices").ariaPressed = ui.slices;
  byId("meshes").ariaPressed = ui.meshes;
  byId("meshes").hidden = !model?.atlas.frames.some(({ mesh }) => mesh);
  byId("pause").ariaPressed = ui.paused;

  const pages = model?.atlas.pages ?? [];
  const options = pages.map(({ path, width, height }, number) => [
    `${number}`,
    `${path} · ${size([width, height])}`,
  ]);
  setOptions(byId("pages"), options, model?.state.page);
  byId("pages").disabled = pages.length < 2;

  const maps = (pages[0]?.maps ?? []).map(({ name }) => name);
  const choices = [["", "Colours"], ...maps.map((name) => [name, `Map: ${name}`])];
  setOptions(byId("maps"), choices, maps.includes(ui.map) ? ui.map : "");
  byId("maps").hidden = !maps.length;
}
