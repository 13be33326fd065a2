// The preview. It is drawn from the build state, the loaded atlas and the UI state.

import { showAnimationList } from "./animation_list.js";
import { Atlas } from "./atlas.js";
import { atlasNames, showAtlasList } from "./atlas_list.js";
import { build } from "./build_state.js";
import { bindControls, showControls } from "./controls.js";
import { subscribe } from "./data.js";
import { byId } from "./dom.js";
import { keepingFocus } from "./focus.js";
import { follow, leadOf, remember } from "./follow.js";
import { bindSearch, showMatches } from "./match_list.js";
import { showNotices } from "./notices.js";
import { PageView } from "./page_view.js";
import { repaint } from "./player.js";
import { currentStep, showSidebar, showSummary } from "./sidebar.js";
import { atlasUi, ui } from "./ui_state.js";
import { viewModelOf } from "./view_model.js";

const RETRY = 500; // ms

const pageView = new PageView((frame) => select(frame && "frame", frame?.name, false));
let loaded = null; // the last atlas to load, which may not be the chosen one
let loading = null;
let redrawPending = false;
let editor = null;

/** The chosen atlas, if it has loaded. Another's art is never shown under its name. */
const current = () => (loaded?.name === ui.atlas ? loaded : null);
const shownModel = () => current() && viewModelOf(current());

function onBuildChange() {
  showBuildSoon();
  return load();
}

/** A build of many atlases sends many events, so they are drawn once for each screen frame. */
function showBuildSoon() {
  if (!redrawPending) requestAnimationFrame(showBuild);
  redrawPending = true;
}

function showBuild() {
  redrawPending = false;
  const model = shownModel();
  keepingFocus(() => {
    showNotices(ui.atlas);
    showAtlasList(ui.atlas, choose);
    showSummary(model, select);
    showMatches();
    showPlaceholder();
  });
  if (!build.building) editor?.built();
}

function showAtlas() {
  const model = shownModel();
  if (model?.subject) remember(model.state.selection, model.subject);
  keepingFocus(() => {
    showControls(model);
    pageView.show(model);
    showAnimationList(model, select);
    showSidebar(model, select);
    showMatches();
    showPlaceholder();
  });
  repaint();
  editor?.show(model);
}

/** Call the editor's `show` with each view model from now on, and its `built` after each build. */
export function attachEditor(hooks) {
  editor = hooks;
  showAtlas();
}

function showPlaceholder() {
  byId("empty").textContent = placeholder(current());
}

function placeholder(atlas) {
  if (build.connection === "opening") return "";
  if (atlas && !atlas.pages.length) return "This atlas has no art yet.";
  if (atlas?.image(atlasUi(atlas.name).page)) return "";
  if (build.connection === "lost") return "This cannot be shown until the watcher runs again.";
  if (atlas) return "";
  if (build.atlases.has(ui.atlas)) return "Loading…";
  if (build.building) return "Baking…";
  const isListed = atlasNames().includes(ui.atlas);
  return isListed ? "This atlas has no good bake to show." : "No atlas has been baked yet.";
}

/** The bake to show. An atlas that is absent during a build or an error may come back. */
function wanted() {
  if (build.atlases.has(ui.atlas)) return build.atlases.get(ui.atlas);
  if (current() && (build.building || build.errors.length)) return loaded.bake;
  const names = atlasNames();
  if (!ui.atlas || !(build.building || names.includes(ui.atlas))) {
    ui.atlas = ui.searchedFrom = names.find((name) => build.atlases.has(name)) ?? names[0] ?? null;
  }
  return build.atlases.get(ui.atlas);
}

/** Resolves once the wanted bake is shown, or cannot be. */
async function load() {
  while (build.connection === "open" && wanted() !== loaded?.bake) {
    await (loading ??= loadOne(wanted()).finally(() => (loading = null)));
  }
}

/** Bakes load one at a time, so any that a newer one replaces meanwhile is skipped. */
async function loadOne(bake) {
  const earlier = loaded;
  try {
    loaded = bake ? await Atlas.load(bake, earlier, showAtlas) : null;
  } catch {
    if (bake === wanted()) await new Promise((resume) => setTimeout(resume, RETRY));
    return;
  }
  if (loaded) follow(atlasUi(loaded.name), loaded, earlier);
  showAtlas();
  showBuild();
}

function open(name) {
  if (name !== ui.atlas) {
    ui.atlas = name;
    showAtlas();
  }
  return onBuildChange();
}

function choose(name) {
  ui.searchedFrom = name;
  return open(name);
}

/** Go to an atlas and, if one is named, to a frame or an animation of it. */
export async function visit(atlas, name, kind = "frame") {
  await open(atlas);
  if (name && ui.atlas === atlas) select(kind, name);
}

/** Select a "frame" or an "animation", or nothing if `kind` is empty. `reveal` pans to it. */
function select(kind, name, reveal = true, step = 0) {
  if (!current()) return;
  const state = atlasUi(ui.atlas);
  const subject = kind && current().find(kind, name);
  const isNew = state.selection?.name !== name;
  state.selection = subject ? { kind, name, step } : null;
  const frame = reveal && subject && leadOf(subject, state.selection);
  if (frame && frame.page !== state.page) {
    if (state.views[state.page]) state.views[frame.page] = { ...state.views[state.page] };
    state.page = frame.page;
  }
  showAtlas();
  if (frame) pageView.camera.reveal(frame.covered);
  if (frame && isNew) byId("selection").querySelector("h2").scrollIntoView({ block: "nearest" });
}

function togglePause() {
  const { subject } = shownModel() ?? {};
  ui.paused = !ui.paused;
  if (ui.paused && subject?.frames) select("animation", subject.name, true, currentStep());
  else showAtlas();
}

/** Pause on the next (1) or previous (-1) frame. A selected frame leads into its animation. */
function step(direction) {
  const { atlas, subject } = shownModel() ?? {};
  const animation = subject?.frames ? subject : subject && atlas.animationWith(subject);
  if (!animation) return;
  const { name, frames } = animation;
  const from = animation === subject ? currentStep() : frames.indexOf(subject);
  ui.paused = true;
  select("animation", name, true, (from + direction + frames.length) % frames.length);
}

bindControls(pageView.camera, { show: showAtlas, select, togglePause, step });
bindSearch({ show: showAtlas, showSoon: showBuildSoon, visit });
showAtlas();
subscribe(onBuildChange);
