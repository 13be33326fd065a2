// The change in pages, bytes and memory.

import { breakable, element } from "./dom.js";

const MOST_UNFOLDED = 4;
const COSTS = [
  ["pages", "Pages", (pages) => pages.toLocaleString("en")],
  ["bytes", "Bytes", bytesText],
  ["memory", "Memory", bytesText],
];

export function totals(atlases) {
  const head = ["Atlas", ...COSTS.map(([, title]) => title)].map((title) =>
    element("th", { scope: "col" }, title),
  );
  const table = (...rows) => element("table", {}, element("tr", {}, head.map(copy)), rows.flat());
  const rows = atlases.map((atlas) => row(nameOf(atlas), [atlas]));
  const sum = atlases.length > 1 && row([`${atlases.length} changed atlases`], atlases);
  if (atlases.length <= MOST_UNFOLDED) return table(rows, sum);
  return [table(sum), element("details", {}, element("summary", {}, "Each atlas"), table(rows))];
}

const copy = (node) => node.cloneNode(true);

function nameOf({ name, before, after }) {
  const verb = !before ? "added" : !after && "removed";
  return [breakable(name), verb && [" ", element("span", { className: `tag ${verb}` }, verb)]];
}

function row(name, atlases) {
  const cells = COSTS.map(([key, , text]) => {
    const [before, after] = ["before", "after"].map((side) =>
      atlases.reduce((sum, atlas) => sum + (atlas[side]?.[key] ?? 0), 0),
    );
    if (before === after) return element("td", {}, element("small", {}, `${text(after)}, same`));
    const [sign, className] = after > before ? ["+", "more"] : ["−", "less"];
    const change = element("b", { className }, sign + text(Math.abs(after - before)));
    return element("td", {}, change, " ", element("small", {}, `${text(before)} → ${text(after)}`));
  });
  return element("tr", {}, element("th", { scope: "row" }, ...name), cells);
}

function bytesText(bytes) {
  const power = [3, 2, 1].find((power) => bytes >= 1024 ** power) ?? 0;
  const unit = ["bytes", "KiB", "MiB", "GiB"][power];
  return `${(bytes / 1024 ** power).toFixed(power && 1)}\u00a0${unit}`;
}
