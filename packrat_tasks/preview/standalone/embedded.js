// Reading the parts that `bundle.py` puts in the page's own HTML.

import { byId } from "./dom.js";

export const embeddedJson = (key) => JSON.parse(byId(key).text);

export function embeddedFile(key) {
  const text = atob(byId(key).text);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Blob([bytes]);
}
