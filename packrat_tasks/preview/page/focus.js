// Keeping the keyboard's place when what had the focus is closed or replaced.

import { byId } from "./dom.js";

let opener = null; // what had the focus before it went into the selection's panel

addEventListener("focusin", ({ target }) => {
  if (!target.closest?.("#selection")) opener = target.matches?.("button") ? target : null;
});

/** Run `draw`. If that takes the focus away, give it back, or to the opener, or to the page. */
export function keepingFocus(draw) {
  const focused = document.activeElement;
  draw();
  if (focused === document.body) return;
  if (document.activeElement !== document.body && isShown(document.activeElement)) return;
  const heir = [focused, opener].find(isShown) ?? byId("page-view").querySelector("canvas");
  heir.focus({ preventScroll: true });
}

const isShown = (element) => element?.getClientRects().length > 0;
