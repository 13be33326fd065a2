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
      image: await readPage(pixi, data.meta.image, files, options),
    })),
  );
  return () => Boolean(sheet.textures) && swap(pixi, sheet, held, pages); // It may be unloaded.
}

/** A bitmap or, of a page for the GPU, its size and its levels. */
async function readPage(pixi, link, files, options) {
  const blob = await files.blob(link);
  const parse = { ktx: pixi.parseKTX, dds: pixi.parseDDS }[link.split(".").pop()];
  if (!parse) return createImageBitmap(blob, options);
  return parse(await blob.arrayBuffer(), await pixi.getSupportedTextureFormats());
}

function newSource(pixi, image, { alphaMode, style }) {
  const source = image.resource
    ? new pixi.CompressedSource(image)
    : new pixi.ImageSource({ resource: image, alphaMode });
  return Object.assign(source, { style });
}

function refill(source, image) {
  if (image.resource) {
    source.unload(); // The GPU may hold levels of another size.
    source.mipLevelCount = image.resource.length;
    source.resize(image.width / source.resolution, image.height / source.resolution);
  }
  source.resource = image.resource ?? image;
  source.update();
}

function swap(pixi, first, held, pages) {
  const before = [first, ...first.linkedSheets];
  for (const sheet of before) {
    for (const [name, texture] of Object.entries(sheet.textures)) held.set(name, texture);
  }
  const gone = new Map(held);

  const sheets = pages.map(({ data, image }, n) => {
    const source = before[n]?.textureSource ?? newSource(pixi, image, first.textureSource);
    refill(source, image);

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
