// Swaps new art into the textures of Phaser 3 and 4. Each Frame stays the object that the game holds.

const SPARE_KEY = "__packrat";

export function followPhaser(Phaser, onLoad) {
  const { prototype } = Phaser.Loader.FileTypes.JSONFile;
  const { onProcess } = prototype;
  prototype.onProcess = function () {
    const { game } = this.loader.systems;
    const { key, src } = this;
    if (["multiatlas", "atlasjson"].includes(this.multiFile?.type)) {
      onLoad(src, (files) => readTexture(game, key, files, files.image));
    } else if (this.multiFile?.type === "texture") {
      const { format } = this.multiFile.config;
      const readPage = async (files, link) => {
        const page = Phaser.Textures.Parsers.KTXParser(await (await files.blob(link)).arrayBuffer());
        return { ...page, format: game.renderer.getCompressedTextureName(format, page.internalFormat) };
      };
      onLoad(src, (files) => readTexture(game, key, files, (link) => readPage(files, link)));
    } else if (this.type === "animationJSON") {
      const loaded = { anims: JSON.parse(this.xhrLoader.responseText).anims };
      onLoad(src, async (files) => {
        const { anims } = await files.json();
        return () => swapAnimations(game, loaded, anims);
      });
    }
    onProcess.call(this);
  };
}

async function readTexture(game, key, files, readPage) {
  const data = await files.json();
  const pages = data.textures ?? [data.meta];
  const images = await Promise.all(pages.map((page) => readPage(page.image)));
  return () => game.textures.exists(key) && swapTexture(game, key, data, images);
}

/** Phaser parses the new art as a spare texture, which then trades its contents with the game's. */
function swapTexture(game, key, data, images) {
  const { textures } = game;
  const texture = textures.get(key);
  const spare = data.textures
    ? textures.addAtlasJSONArray(SPARE_KEY, images, data.textures)
    : textures.addAtlas(SPARE_KEY, images[0], data);
  spare.setFilter(texture.source[0].scaleMode);
  [texture.source, spare.source] = [spare.source, texture.source];
  for (const source of texture.source) source.texture = texture;

  const reshaped = new Set();
  for (const [name, frame] of Object.entries(texture.frames)) {
    // A frame that the art has lost shows nothing, until it is back.
    if (spare.has(name)) continue;
    Object.assign(frame, { source: texture.source[0], sourceIndex: 0 }).setSize(0, 0);
  }
  for (const [name, fresh] of Object.entries(spare.frames)) {
    if (!texture.has(name)) texture.frameTotal++;
    const frame = (texture.frames[name] ??= fresh);
    if (shapeOf(frame) !== shapeOf(fresh)) reshaped.add(frame);
    Object.assign(frame, fresh, { texture });
  }
  spare.frames = {};
  textures.remove(spare);

  for (const object of objectsOf(game)) {
    const frame = object.displayFrame ?? object.frame; // A TileSprite may draw through a canvas.
    if (frame?.texture !== texture) continue;
    object.setFrame?.(frame.name, reshaped.has(frame), reshaped.has(frame));
    object.updateUVs?.();
  }
  return true;
}

function shapeOf({ realWidth, realHeight, pivotX, pivotY }) {
  return `${[realWidth, realHeight, pivotX, pivotY]}`;
}

function swapAnimations(game, loaded, anims) {
  const known = new Set(loaded.anims.map((config) => JSON.stringify(config)));
  loaded.anims = anims;
  for (const config of anims.filter((config) => !known.has(JSON.stringify(config)))) {
    const players = objectsOf(game).filter(
      (object) => object.anims?.isPlaying && object.anims.currentAnim.key === config.key,
    );
    const steps = players.map((object) => object.anims.currentFrame.index - 1);
    game.anims.remove(config.key);
    const { frames } = game.anims.create(config);
    players.forEach((object, n) => {
      object.play({ key: config.key, startFrame: steps[n] % frames.length });
    });
  }
}

/** With the children of containers and layers. */
function objectsOf(game) {
  const within = (objects) => objects.flatMap((object) => [object, ...within(object.list ?? [])]);
  return game.scene.scenes.flatMap((scene) => within(scene.children?.list ?? []));
}
