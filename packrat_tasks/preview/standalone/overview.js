// The report's tables. They cover the preview until one of their rows, or an atlas, is chosen.

import { report } from "./data.js";
import { byId, element } from "./dom.js";
import { visit } from "./main.js";
import { heading, quiet } from "./widgets.js";

const panel = element("section", { id: "overview" }, report.tables.map(section));
const toggle = element("button", { id: "figures", onclick: () => show(panel.hidden) }, "Figures");

function show(shown) {
  panel.hidden = !shown;
  toggle.ariaPressed = shown;
  document.querySelector("main").inert = shown;
}

function section({ title, columns, numeric, rows, note }) {
  const cells = (tag, contents) =>
    contents.map((content, i) => element(tag, { className: numeric[i] ? "number" : "" }, content));

  function line({ cells: texts, atlas, frame, alarming }) {
    const named = columns.indexOf(frame ? "Frame" : "Atlas");
    const contents = atlas ? texts.with(named, link(texts[named], atlas, frame)) : texts;
    return element("tr", { className: alarming ? "alarming" : "" }, cells("td", contents));
  }

  const head = element("tr", {}, cells("th", columns));
  return [
    heading(title),
    rows.length && element("table", {}, head, rows.map(line)),
    note && quiet(note),
  ];
}

function link(text, atlas, frame) {
  function onclick() {
    show(false);
    visit(atlas, frame);
  }
  return element("button", { onclick }, text);
}

byId("status").before(toggle);
document.querySelector("main").after(panel);
byId("atlases").addEventListener("click", () => show(false));
byId("atlas-menu").addEventListener("change", () => show(false));
byId("search").addEventListener("input", () => show(false));
show(true);
