// Swaps a Phaser game's textures, frames and animations as `packrat watch --serve` bakes them.

const PORT = Number(new URLSearchParams(location.search).get("packrat")) || 7225;

// Objects whose frame or animation the art lacks for now, each with the pose to go back to.
const stranded = new WeakMap();

/**
 * Keep these textures current, each `{key, image, descriptor}` with paths from the output folder,
 * less any hash. Does nothing if no watcher runs, or if the game is not served from this machine.
 */
export async function hotReload(game, textures) {
  if (!["localhost", "127.0.0.1"].includes(location.hostname)) return;
  const client = await import(`http://127.0.0.1:${PORT}/client.js`).catch(() => null);
  if (!client) return console.info("No watcher answers, so art will not reload.");

  client.watch({
    async onAtlas(atlas) {
      // A texture whose files have left the atlas keeps its last art.
      const isStale = ({ image, descriptor }) =>
        [image, descriptor].every((path) => path in atlas.names) &&
        [image, descriptor].some((path) => atlas.changed.includes(atlas.names[path]));
      const read = async ({ key, image, descriptor }) => {
        return { key, image: await atlas.image(image), data: await atlas.json(descriptor) };
      };
      // Read all, then swap all, so that the game never draws new frames from an old page.
      for (const fresh of await Promise.all(textures.filter(isStale).map(read))) swap(game, fresh);
    },
    onErrors(errors) {
      for (const { file, cause, mend } of errors) console.warn(`${file}: ${cause}. ${mend}.`);
    },
  });
}

/** Any frame may have moved or changed its size, so the texture is replaced, not repainted. */
function swap(game, { key, image, data }) {
  const users = game.scene.scenes
    .flatMap((scene) => descendants(scene.children?.list ?? []))
    .filter((object) => object.texture?.key === key && object.setTexture);
  const poses = users.map(dueOf);

  for (const animation of game.anims.getAnimsFromTexture(key)) game.anims.remove(animation);
  // Asked for an animation that is missing, Phaser would play the old one's destroyed frames.
  for (const { anims } of users) if (anims) anims.currentAnim = null;
  game.textures.remove(key);
  game.textures.addAtlas(key, image, data);
  game.cache.json.add(key, data);
  if (data.meta.frameTags) game.anims.createFromAseprite(key);

  users.forEach((user, i) => resume(user, key, poses[i]));
}

/** With the children of containers and layers. */
function descendants(objects) {
  return objects.flatMap((object) => [object, ...descendants(object.list ?? [])]);
}

function poseOf({ frame, anims }) {
  const playing = anims?.isPlaying && {
    key: anims.currentAnim.key,
    repeat: anims.repeat,
    startFrame: anims.currentFrame.index - 1,
  };
  return { frame: frame.name, playing };
}

/** The pose that an object lost to an earlier swap, unless the game has given it another since. */
function dueOf(object) {
  const [pose, lost] = [poseOf(object), stranded.get(object)];
  return lost?.standIn === pose.frame && !pose.playing ? lost.pose : pose;
}

function resume(object, key, pose) {
  const { frame, playing } = pose;
  object.setTexture(key, frame);
  const animation = playing && object.scene.anims.get(playing.key);
  if (animation)
    object.play({ ...playing, startFrame: playing.startFrame % animation.frames.length });
  if (playing ? animation : object.texture.has(frame)) stranded.delete(object);
  else stranded.set(object, { pose, standIn: object.frame.name });
}
