// A report has no last save, so its sidebar shows what the atlas costs.

import { breakable, element } from "./dom.js";
import { facts, heading, row } from "./widgets.js";

export function summary({ atlas }, select) {
  const { costs, costliest, costliestScaleLabel } = atlas.bake;
  return [
    costs.rows.map((edition) => costsOf(edition, costs.columns)),
    costliest.rows.length && heading(costliest.title),
    costliest.rows.map(({ cells: [memory], frame }) =>
      row(
        atlas.find("frame", frame),
        select,
        element("span", {}, breakable(frame)),
        element("small", { className: "cost" }, memory + costliestScaleLabel),
      ),
    ),
  ];
}

function costsOf({ cells, alarming }, columns) {
  const [, [, scale], [, image], ...figures] = columns.map((column, i) => [column, cells[i]]);
  const list = facts(figures);
  list.lastChild.classList.toggle("alarming", alarming);
  return element("div", {}, heading("Cost", `${scale} ${image}`), list);
}
