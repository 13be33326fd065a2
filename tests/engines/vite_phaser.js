// A Phaser game for the tests of the Vite plugin. Its objects are made once, and outlive each save.

import * as Phaser from 'phaser';

const scene = {
  preload() {
    this.load.multiatlas('sprites', 'atlases/sprites.phaser.json', 'atlases');
    this.load.animation('sprites-anims', 'atlases/sprites.anims.json');
  },
  create() {
    this.game.loop.stop();
    const sprites = {};
    const make = (name) =>
      this.anims.exists(`sprites/${name}`)
        ? this.add.sprite(40, 40, 'sprites').play(`sprites/${name}`)
        : this.add.sprite(40, 40, 'sprites', name);

    window.durations = (name) => sprites[[name, false]].anims.currentAnim.frames.map((f) => f.duration);
    window.draw = (name, flipped, step) => {
      const sprite = (sprites[[name, flipped]] ??= make(name));
      for (const other of Object.values(sprites)) other.visible = other === sprite;
      if (sprite.anims.isPlaying) sprite.anims.setCurrentFrame(sprite.anims.currentAnim.frames[step]);
      if (!sprite.frame.customPivot) sprite.setOrigin(0);
      sprite.scaleX = flipped ? -1 : 1;
      this.game.step(0, 0);
      return this.game.canvas.toDataURL();
    };
  },
};
const canvas = { type: Phaser.WEBGL, width: 80, height: 80, transparent: true, pixelArt: true };
new Phaser.Game({ ...canvas, banner: false, audio: { noAudio: true }, scene });
