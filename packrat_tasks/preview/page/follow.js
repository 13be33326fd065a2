// Keeping the selection selected and in view when a bake moves or renames it.

/** The frame that stands for a selection: itself, or the one that its animation was stepped to. */
export const leadOf = (subject, { step }) =>
  subject.frames?.[Math.min(step ?? 0, subject.frames.length - 1)] ?? subject;

/** Note in the selection what `follow` will need to find it again. */
export function remember(selection, subject) {
  selection.art = artOf(subject);
  selection.place = placeOf(leadOf(subject, selection));
}

/** Bring an atlas's UI state up to date with a new bake. `earlier` is the last that was loaded. */
export function follow(state, atlas, earlier) {
  const { selection } = state;
  if (!selection?.place) return;
  const subject = atlas.find(selection.kind, selection.name) ?? renamed(selection, atlas, earlier);
  if (!subject) return;
  selection.name = subject.name;

  const [from, to] = [selection.place, placeOf(leadOf(subject, selection))];
  if (state.page === from.page) {
    const view = state.views[from.page];
    state.page = to.page;
    state.views[to.page] = view && { ...view, x: view.x + to.x - from.x, y: view.y + to.y - from.y };
  }
  remember(selection, subject);
}

/** What has the selection's art under a new name. A twin that was there before is not it. */
function renamed({ kind, name, art }, atlas, earlier) {
  const isNew = (item) =>
    earlier?.name === atlas.name ? !earlier.find(kind, item.name) : leadOf(item, {}).edited;
  const candidates = itemsOf(atlas, kind).filter((item) => isNew(item) && artOf(item) === art);
  candidates.sort((a, b) => likeness(b.name, name) - likeness(a.name, name));
  return candidates[0] ?? (earlier?.name === atlas.name && repainted(kind, name, atlas, earlier));
}

/** With a new name and new art, it is known only as the one of its size that both went and came. */
function repainted(kind, name, atlas, earlier) {
  const old = earlier.find(kind, name);
  if (!old) return null;
  const sizeOf = (item) => `${leadOf(item, {}).size}`;
  const onlyIn = (one, other) =>
    itemsOf(one, kind).filter(
      (item) => !other.find(kind, item.name) && sizeOf(item) === sizeOf(old),
    );
  const [gone, come] = [onlyIn(earlier, atlas), onlyIn(atlas, earlier)];
  const withoutTwins = (items, others) => {
    const arts = new Set(others.map(artOf));
    return items.filter((item) => !arts.has(artOf(item)));
  };
  const [lost, found] = [withoutTwins(gone, come), withoutTwins(come, gone)];
  return lost.length === 1 && found.length === 1 ? found[0] : null;
}

const itemsOf = (atlas, kind) => (kind === "frame" ? atlas.frames : atlas.animations);

/** How many characters two names share at their starts and at their ends. */
function likeness(a, b) {
  const most = Math.min(a.length, b.length);
  let [start, end] = [0, 0];
  while (start < most && a[start] === b[start]) start++;
  while (end < most && a.at(-1 - end) === b.at(-1 - end)) end++;
  return start + end;
}

const artOf = (subject) =>
  (subject.frames ?? [subject]).map(({ picture, size }) => [picture, size]).join();

const placeOf = ({ page, covered: [left, top, width, height] }) => ({
  page,
  x: left + width / 2,
  y: top + height / 2,
});
