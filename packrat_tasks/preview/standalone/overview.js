// The report's tables. They cover the preview until one of their rows, or an atlas, is chosen.
//
// The address names the atlas that is shown, or none for the tables. Going between the two adds to
// the browser's history, and going between atlases does not, so Back leads to the tables.

import { report } from "./data.js";
import { byId, element } from "./dom.js";
import { visit } from "./main.js";
import { table } from "./table.js";
import { ui } from "./ui_state.js";
import { heading, quiet } from "./widgets.js";

const panel = element("div", { id: "overview" }, report.tables.map(section));
const toggle = element("button", { id: "figures", onclick: () => show(panel.hidden) }, "Figures");
let lastLink = null;

function section(contents) {
  const { title, rows, note } = contents;
  const parts = [heading(title), note && quiet(note), rows.length && table(contents, open)];
  return element("section", {}, parts);
}

function open(atlas, frame) {
  lastLink = document.activeElement;
  show(false);
  toggle.focus();
  visit(atlas, frame);
}

function show(shown) {
  panel.hidden = !shown;
  toggle.ariaPressed = shown;
  document.querySelector("main").inert = shown;
}

const atlasInAddress = () => new URLSearchParams(location.hash.slice(1)).get("atlas");

function updateAddress() {
  const [atlas, earlier] = [panel.hidden ? ui.atlas : null, atlasInAddress()];
  if (atlas === earlier) return;
  const hash = atlas ? `#${new URLSearchParams({ atlas })}` : "#";
  if (atlas && earlier) history.replaceState(null, "", hash);
  else history.pushState(null, "", hash);
}

function followAddress() {
  const atlas = report.atlases.find(({ name }) => name === atlasInAddress());
  show(!atlas);
  if (atlas) visit(atlas.name);
  else lastLink?.focus({ preventScroll: true });
}

byId("status").before(toggle);
document.querySelector("main").after(panel);
byId("atlases").addEventListener("click", () => show(false));
byId("atlas-menu").addEventListener("change", () => show(false));
byId("search").addEventListener("input", () => show(false));
for (const kind of ["click", "change", "input", "keydown"]) addEventListener(kind, updateAddress);
addEventListener("popstate", followAddress);
followAddress();
