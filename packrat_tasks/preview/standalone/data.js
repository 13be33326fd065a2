// Replaces the watcher: all the data comes from elements of the report's own HTML.

import { build } from "./build_state.js";
import { byId } from "./dom.js";

export const report = JSON.parse(byId("report").text);

export function subscribe(changed) {
  build.atlases = new Map(report.atlases.map((atlas) => [atlas.name, atlas]));
  Object.assign(build, { errors: report.errors, connection: "open", live: false });
  changed();
}

export const descriptionOf = async (name) => JSON.parse(byId(`atlas:${name}`).text);

export async function fileOf({ hash }) {
  const text = atob(byId(`page:${hash}`).text);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Blob([bytes]);
}
