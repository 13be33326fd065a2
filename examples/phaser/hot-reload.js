// Swaps a Phaser game's textures, frames and animations as `packrat watch --serve` bakes them.

const PORT = Number(new URLSearchParams(location.search).get("packrat")) || 7225;

/**
 * Keep these textures current, each `{key, image, descriptor}` with paths from the output folder.
 * Does nothing if no watcher runs, or if the game is not served from this machine.
 */
export async function hotReload(game, textures) {
  if (!["localhost", "127.0.0.1"].includes(location.hostname)) return;
  const client = await import(`http://127.0.0.1:${PORT}/client.js`).catch(() => null);
  if (!client) return console.info("No watcher answers, so art will not reload.");

  client.watch({
    async onAtlas(atlas) {
      const isStale = ({ image, descriptor }) =>
        atlas.changed.includes(image) || atlas.changed.includes(descriptor);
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
  const poses = users.map(poseOf);

  for (const animation of game.anims.getAnimsFromTexture(key)) game.anims.remove(animation);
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

function resume(object, key, { frame, playing }) {
  object.setTexture(key, frame);
  const animation = playing && object.scene.anims.get(playing.key);
  if (animation)
    object.play({ ...playing, startFrame: playing.startFrame % animation.frames.length });
}
