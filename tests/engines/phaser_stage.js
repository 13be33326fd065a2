// Helpers for the tests of Phaser. The game's own loop is stopped, so the tests own the clock.

/** The RGBA bytes of one fresh rendering, in base64. */
function shoot(game) {
  game.step(0, 0);
  const { width, height } = game.canvas;
  const copy = new OffscreenCanvas(width, height).getContext('2d');
  copy.drawImage(game.canvas, 0, 0);
  const bytes = copy.getImageData(0, 0, width, height).data;
  return { width, height, rgba: btoa(Array.from(bytes, (b) => String.fromCharCode(b)).join('')) };
}

/** What a playing sprite shows, and for how many milliseconds, until it stops or `most` frames. */
function film(sprite, most = 20) {
  const { anims } = sprite;
  const shots = [];
  while (anims.isPlaying && shots.length < most) {
    const shot = { ...shoot(sprite.scene.game), duration: 0 };
    const frame = anims.currentFrame;
    while (anims.isPlaying && anims.currentFrame === frame && shot.duration < 5000) {
      anims.update(0, 1);
      shot.duration++;
    }
    shots.push(shot);
  }
  return shots;
}

/** A scene on a clear canvas, once `preload` has had its files loaded. */
function stage(width, height, preload) {
  return new Promise((resolve) => {
    const scene = {
      preload() {
        preload(this.load);
      },
      create() {
        this.game.loop.stop();
        resolve(this);
      },
    };
    const canvas = { type: Phaser.WEBGL, width, height, transparent: true, pixelArt: true };
    new Phaser.Game({ ...canvas, banner: false, audio: { noAudio: true }, scene });
  });
}

/** The first scene of a script that starts its own game, before any time has passed in it. */
function adopt(script) {
  return new Promise((resolve) => {
    Phaser.Game = class extends Phaser.Game {
      constructor(config) {
        super(config);
        this.events.once('ready', () => {
          const [scene] = this.scene.scenes;
          scene.events.once('create', () => {
            this.loop.stop();
            resolve(scene);
          });
        });
      }
    };
    new Function(script)();
  });
}
