// Replaces the watcher: all the data comes from elements of the report's own HTML.

import { build } from "./build_state.js";
import { embeddedFile, embeddedJson } from "./embedded.js";

export const report = embeddedJson("report");

export function subscribe(changed) {
  build.atlases = new Map(report.atlases.map((atlas) => [atlas.name, atlas]));
  Object.assign(build, { errors: report.errors, connection: "open", live: false });
  changed();
}

export const descriptionOf = async (name) => embeddedJson(`atlas:${name}`);

export const fileOf = async ({ hash }) => embeddedFile(`page:${hash}`);
