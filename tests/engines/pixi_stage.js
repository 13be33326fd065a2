// Helpers for the tests of PixiJS. Nothing ticks, so the tests own the clock.

PIXI.Ticker.shared.autoStart = false;
PIXI.TextureStyle.defaultOptions.scaleMode = 'nearest';

/** Starts a renderer, and gives a function that returns what one object looks like, as a PNG URL. */
async function camera(size) {
  const options = { width: size, height: size, backgroundAlpha: 0, preference: 'webgl' };
  const renderer = await PIXI.autoDetectRenderer(options);
  return (object) => {
    const stage = new PIXI.Container({ children: [object] });
    object.position.set(size / 2);
    renderer.render(stage);
    return renderer.canvas.toDataURL();
  };
}

/** What a playing sprite shows, and for how many milliseconds, until it stops or `most` frames. */
function film(sprite, shoot, most) {
  const shots = [];
  const tick = (ms) => sprite.update({ deltaTime: (ms * 60) / 1000 });
  tick(0.5); // keeps rounding errors away from the ends of frames
  while (sprite.playing && shots.length < most) {
    const frame = sprite.currentFrame;
    const shot = [shoot(sprite), 0];
    for (; sprite.playing && sprite.currentFrame === frame && shot[1] < 5000; shot[1]++) tick(1);
    shots.push(shot);
  }
  return shots;
}
