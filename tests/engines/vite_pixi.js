// A PixiJS game for the tests of the Vite plugin. Its objects are made once, and outlive each save.

import * as PIXI from 'pixi.js';

PIXI.Ticker.shared.autoStart = false;
PIXI.TextureStyle.defaultOptions.scaleMode = 'nearest';

async function start() {
  const options = { width: 80, height: 80, backgroundAlpha: 0, preference: 'webgl' };
  const renderer = await PIXI.autoDetectRenderer(options);
  await PIXI.Assets.init({ basePath: 'atlases', manifest: 'bundles.json' });
  const sheet = await PIXI.Assets.load('sprites');
  const pages = [sheet, ...sheet.linkedSheets];
  const stages = {};

  function make(name) {
    const page = pages.find((page) => page.data.animations[name]);
    if (!page) return PIXI.Sprite.from(name);
    const textures = page.data.animations[name].map((frame) => PIXI.Texture.from(frame));
    return new PIXI.AnimatedSprite({ textures, updateAnchor: true, autoUpdate: false });
  }

  window.draw = (name, flipped, step) => {
    const stage = (stages[[name, flipped]] ??= new PIXI.Container({ children: [make(name)] }));
    const [sprite] = stage.children;
    sprite.position.set(40);
    sprite.scale.x = flipped ? -1 : 1;
    sprite.gotoAndStop?.(step);
    renderer.render(stage);
    return renderer.canvas.toDataURL();
  };
}

start();
