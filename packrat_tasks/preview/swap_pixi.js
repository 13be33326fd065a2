// Swaps new art into the spritesheets of PixiJS 8. Each Texture stays the object that the game holds.

export function followPixi(pixi, onLoad) {
  pixi.extensions.add({
    extension: { type: pixi.ExtensionType.LoadParser, priority: pixi.LoaderParserPriority.Low },
    id: "packrat",
    name: "packrat",
    testParse: async (asset) => asset instanceof pixi.Spritesheet,
    async parse(sheet, { src, data }) {
      // Only a dynamic texture tells its sprites when it changes.
      for (const texture of Object.values(sheet.textures)) texture.dynamic = true;
      const held = new Map(); // every frame that it has had, by name
      if (!data?.ignoreMultiPack) onLoad(src, (files) => read(pixi, sheet, held, files));
      return sheet;
    },
  });
}

async function read(pixi, sheet, held, files) {
  const first = await files.json();
  const others = await Promise.all((first.meta.related_multi_packs ?? []).map(files.json));
  const isPremultiplied = sheet.textureSource?.alphaMode === "premultiplied-alpha";
  const options = { premultiplyAlpha: isPremultiplied ? "none" : "default" };
  const pages = await Promise.all(
    [first, ...others].map(async (data) => ({
      data,
      image: await createImageBitmap(await files.blob(data.meta.image), options),
    })),
  );
  return () => Boolean(sheet.textures) && swap(pixi, sheet, held, pages); // It may be unloaded.
}

function swap(pixi, first, held, pages) {
  const before = [first, ...first.linkedSheets];
  for (const sheet of before) {
    for (const [name, texture] of Object.entries(sheet.textures)) held.set(name, texture);
  }
  const gone = new Map(held);

  const sheets = pages.map(({ data, image }, n) => {
    const { alphaMode, style } = first.textureSource;
    const source = before[n]?.textureSource ?? new pixi.ImageSource({ resource: image, alphaMode });
    if (!before[n]) source.style = style;
    source.resource = image;
    source.update();

    const fresh = new pixi.Spritesheet(new pixi.Texture({ source }), data);
    // Before `parseSync` existed, `parse` was done on returning for up to 1,000 frames.
    (fresh.parseSync ?? fresh.parse).call(fresh);
    for (const [name, texture] of Object.entries(fresh.textures)) {
      texture.dynamic = true;
      if (gone.delete(name)) fresh.textures[name] = become(held.get(name), texture);
      else pixi.Cache.set((first.cachePrefix ?? "") + name, texture);
    }
    for (const [name, frames] of Object.entries(data.animations ?? {})) {
      fresh.animations[name] = frames.map((frame) => fresh.textures[frame]);
    }
    const { textures, animations, resolution } = fresh;
    return Object.assign(before[n] ?? fresh, { data, textures, animations, resolution });
  });

  for (const sheet of sheets) sheet.linkedSheets = sheets.filter((other) => other !== sheet);
  // A frame that the art has lost shows nothing, until it is back.
  for (const texture of gone.values()) {
    const nothing = { frame: new pixi.Rectangle(), trim: new pixi.Rectangle(), orig: texture.orig };
    become(texture, new pixi.Texture({ source: first.textureSource, ...nothing }));
  }
  return true;
}

function become(texture, fresh) {
  const { source, orig, trim, rotate, defaultAnchor, defaultBorders } = fresh;
  texture.frame.copyFrom(fresh.frame);
  Object.assign(texture, { orig, trim, rotate, defaultAnchor, defaultBorders, source });
  texture.update();
  fresh.destroy();
  return texture;
}
