// The headings, rows and lists that the sidebar is made of.

import { element } from "./dom.js";

export const heading = (title, note) => element("h2", {}, title, element("small", {}, note));
export const quiet = (text) => element("p", { className: "quiet" }, text);

/** A line that selects a frame, if there is one. */
export function row(frame, select, ...content) {
  const properties = {
    className: "item row",
    disabled: !frame,
    onclick: () => select("frame", frame.name),
  };
  return element("button", properties, content);
}

/** The contents of a `dl`, from `[term, value]` pairs. Those that are false are left out. */
export const terms = (pairs) =>
  pairs.filter(Boolean).map(([term, value]) => [element("dt", {}, term), element("dd", {}, value)]);

export const facts = (pairs) => element("dl", {}, terms(pairs));
