// The preview. It is drawn from the build state, the loaded atlas and the UI state.

import { showAnimationList } from "./animation_list.js";
import { Atlas } from "./atlas.js";
import { atlasNames, showAtlasList } from "./atlas_list.js";
import { build } from "./build_state.js";
import { bindControls, showControls } from "./controls.js";
import { subscribe } from "./data.js";
import { byId } from "./dom.js";
import { showNotices } from "./notices.js";
import { PageView } from "./page_view.js";
import { repaint } from "./player.js";
import { showSidebar } from "./sidebar.js";
import { atlasUi, ui } from "./ui_state.js";
import { viewModelOf } from "./view_model.js";

const RETRY = 500; // ms

const pageView = new PageView((frame) => select(frame && "frame", frame?.name, false));
let atlas = null;
let loading = false;
let redrawPending = false;

/** A build of many atlases sends many events, so they are drawn once for each screen frame. */
function onBuildChange() {
  if (!redrawPending) requestAnimationFrame(showBuild);
  redrawPending = true;
  return load();
}

function showBuild() {
  redrawPending = false;
  showNotices(ui.atlas);
  showAtlasList(ui.atlas, choose);
  showPlaceholder();
}

function showAtlas() {
  const model = atlas && viewModelOf(atlas);
  showControls(model);
  pageView.show(model);
  showAnimationList(model, select);
  showSidebar(model, select);
  showPlaceholder();
  repaint();
}

function showPlaceholder() {
  const waiting = build.building ? "Baking…" : "No atlas has been baked yet.";
  const text = atlas ? "This atlas has no art yet." : build.atlases.size ? "Loading…" : waiting;
  byId("empty").textContent = atlas?.pages.length || build.connection === "opening" ? "" : text;
}

/** The bake to show. An atlas that is absent during a build or an error may come back. */
function wanted() {
  if (build.atlases.has(ui.atlas)) return build.atlases.get(ui.atlas);
  const isShown = atlas?.name === ui.atlas;
  if (isShown && (build.building || build.errors.length)) return atlas.bake;
  if (!ui.atlas || !build.building) ui.atlas = atlasNames()[0] ?? ui.atlas;
  return build.atlases.get(ui.atlas);
}

/** Load one bake at a time, skipping any that a newer one replaces meanwhile. */
async function load() {
  if (loading) return;
  loading = true;
  for (let bake; build.connection === "open" && (bake = wanted()) !== atlas?.bake;) {
    try {
      atlas = bake ? await Atlas.load(bake, atlas, showAtlas) : null;
    } catch {
      if (bake === wanted()) await new Promise((resume) => setTimeout(resume, RETRY));
      continue;
    }
    showAtlas();
    showBuild();
  }
  loading = false;
}

function choose(name) {
  ui.atlas = name;
  return onBuildChange();
}

/** Go to an atlas and, if one is named, to a frame of it. */
export async function visit(name, frame) {
  await choose(name);
  if (frame) select("frame", frame);
}

/** Select a "frame" or an "animation", or nothing if `kind` is empty. `reveal` pans to it. */
function select(kind, name, reveal = true) {
  if (!atlas) return;
  const state = atlasUi(atlas.name);
  const subject = kind && atlas.find(kind, name);
  const frame = reveal && (subject?.frames?.[0] ?? subject);
  state.selection = subject ? { kind, name } : null;
  if (frame) state.page = frame.page;
  showAtlas();
  if (frame) pageView.camera.reveal(frame.covered);
}

function selectFirstMatch() {
  const [first] = (atlas && viewModelOf(atlas).matches) ?? [];
  if (first) select("frame", first.name);
}

bindControls(pageView.camera, { show: showAtlas, select, selectFirstMatch });
showAtlas();
subscribe(onBuildChange);
