// The preview. Everything on it follows from the board, the loaded atlas and the artist's place.

import { Atlas } from "./atlas.js";
import { board } from "./board.js";
import { showControls, wireControls } from "./controls.js";
import { byId } from "./dom.js";
import { follow } from "./feed.js";
import { showNotices } from "./notices.js";
import { place, spotIn } from "./place.js";
import { repaint } from "./player.js";
import { showReel } from "./reel.js";
import { sceneOf } from "./scene.js";
import { atlasNames, showShelf } from "./shelf.js";
import { showSidebar } from "./sidebar.js";
import { Stage } from "./stage.js";

const RETRY = 500; // ms

const stage = new Stage((frame) => select(frame && "frame", frame?.name, false));
let atlas = null;
let loading = false;
let boardIsDue = false;

/** A build of many atlases sends many events, so the board is shown once for each screen frame. */
function boardChanged() {
  if (!boardIsDue) requestAnimationFrame(showBoard);
  boardIsDue = true;
  return load();
}

function showBoard() {
  boardIsDue = false;
  showNotices(place.atlas);
  showShelf(place.atlas, choose);
  showVacancy();
}

function showAtlas() {
  const scene = atlas && sceneOf(atlas);
  showControls(scene);
  stage.show(scene);
  showReel(scene, select);
  showSidebar(scene, select);
  showVacancy();
  repaint();
}

function showVacancy() {
  const waiting = board.building ? "Baking…" : "No atlas has been baked yet.";
  const vacancy = atlas ? "This atlas has no art yet." : board.atlases.size ? "Loading…" : waiting;
  byId("empty").textContent = atlas?.pages.length || board.connection === "opening" ? "" : vacancy;
}

/** The bake to show. An atlas that is absent during a build or an error may yet come back. */
function wanted() {
  if (board.atlases.has(place.atlas)) return board.atlases.get(place.atlas);
  const isShown = atlas?.name === place.atlas;
  if (isShown && (board.building || board.errors.length)) return atlas.bake;
  if (!place.atlas || !board.building) place.atlas = atlasNames()[0] ?? place.atlas;
  return board.atlases.get(place.atlas);
}

/** Load one bake at a time, skipping those that are overtaken meanwhile. */
async function load() {
  if (loading) return;
  loading = true;
  for (let bake; board.connection === "open" && (bake = wanted()) !== atlas?.bake;) {
    try {
      atlas = bake ? await Atlas.load(bake, atlas, showAtlas) : null;
    } catch {
      if (bake === wanted()) await new Promise((resume) => setTimeout(resume, RETRY));
      continue;
    }
    showAtlas();
    showBoard();
  }
  loading = false;
}

function choose(name) {
  place.atlas = name;
  return boardChanged();
}

/** Turn to an atlas and, if one is named, to a frame of it. */
export async function visit(name, frame) {
  await choose(name);
  if (frame) select("frame", frame);
}

/** Select a "frame" or an "animation", or with no kind nothing. Turns to it unless told not to. */
function select(kind, name, reveal = true) {
  if (!atlas) return;
  const spot = spotIn(atlas.name);
  const subject = kind && atlas.find(kind, name);
  const frame = reveal && (subject?.frames?.[0] ?? subject);
  spot.selection = subject ? { kind, name } : null;
  if (frame) spot.page = frame.page;
  showAtlas();
  if (frame) stage.camera.reveal(frame.covered);
}

function selectFirstMatch() {
  const [first] = (atlas && sceneOf(atlas).matches) ?? [];
  if (first) select("frame", first.name);
}

wireControls(stage.camera, { show: showAtlas, select, selectFirstMatch });
showAtlas();
follow(boardChanged);
