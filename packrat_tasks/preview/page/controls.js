// The search box, the toolbar and the keys. Each changes the place, and then all is shown again.

import { byId, offer, size } from "./dom.js";
import { place, spotIn } from "./place.js";

const BACKDROPS = ["dark", "light", "black"];

export function wireControls(camera, { show, select, selectFirstMatch }) {
  const change = (id, event, action) =>
    byId(id).addEventListener(event, ({ target }) => {
      action(target.value);
      show();
    });
  change("search", "input", (text) => (place.search = text));
  change("pages", "change", (number) => (spotIn(place.atlas).page = Number(number)));
  change("outlines", "click", () => (place.outlines = !place.outlines));
  change("slices", "click", () => (place.slices = !place.slices));
  change("pause", "click", () => (place.paused = !place.paused));
  change("backdrop", "click", () => {
    place.backdrop = BACKDROPS[(BACKDROPS.indexOf(place.backdrop) + 1) % BACKDROPS.length];
  });

  byId("search").value = place.search;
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
    const isTheirs =
      event.ctrlKey || event.metaKey || event.altKey || event.target.matches("input, select");
    if (isTheirs || !(event.key in keys)) return;
    event.preventDefault();
    keys[event.key]();
  });
}

export function showControls(scene) {
  document.documentElement.dataset.backdrop = place.backdrop;
  byId("outlines").ariaPressed = place.outlines;
  byId("slices").ariaPressed = place.slices;
  byId("pause").ariaPressed = place.paused;

  const pages = scene?.atlas.pages ?? [];
  const options = pages.map(({ path, width, height }, number) => [
    `${number}`,
    `${path} · ${size([width, height])}`,
  ]);
  offer(byId("pages"), options, scene?.spot.page);
  byId("pages").disabled = pages.length < 2;
}
