// A table of the report, which its headings sort.

import { breakable, element } from "./dom.js";

const NATURAL = new Intl.Collator("en", { numeric: true });

/** Each row starts with its name, which calls `open` with the row's atlas and frame. */
export function table({ columns, numeric, rows }, open) {
  const named = columns.indexOf(columns.includes("Frame") ? "Frame" : "Atlas");
  const order = [named, ...[...columns.keys()].filter((column) => column !== named)];
  const classOf = (column) => (numeric[column] ? "number" : "");

  function line({ cells, atlas, frame, alarming }) {
    const name = element("button", { onclick: () => open(atlas, frame) }, breakable(cells[named]));
    return element(
      "tr",
      { className: alarming ? "alarming" : "" },
      element("th", { scope: "row" }, name),
      order.slice(1).map((column) => element("td", { className: classOf(column) }, cells[column])),
    );
  }

  // A row and those that continue it share a body, and move as one.
  const groups = [];
  for (const row of rows) {
    if (!row.continues) groups.push({ first: row, body: element("tbody") });
    groups.at(-1).body.append(line(row));
  }

  function sort(column, heading) {
    const hasValues = rows[0].values[column] !== null;
    const descending = heading.ariaSort ? heading.ariaSort === "ascending" : hasValues;
    const compare = (a, b) =>
      hasValues
        ? a.values[column] - b.values[column]
        : NATURAL.compare(a.cells[column], b.cells[column]);
    for (const other of headings) other.ariaSort = null;
    heading.ariaSort = descending ? "descending" : "ascending";
    const sorted = groups.toSorted((a, b) => compare(a.first, b.first) * (descending ? -1 : 1));
    for (const { body } of sorted) made.append(body);
  }

  const headings = order.map((column) => {
    const button = element("button", { onclick: () => sort(column, heading) }, columns[column]);
    const heading = element("th", { scope: "col", className: classOf(column) }, button);
    return heading;
  });
  const made = element("table", {}, element("thead", {}, element("tr", {}, headings)));
  for (const { body } of groups) made.append(body);
  return made;
}
