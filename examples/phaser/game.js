// A rat on a meadow, moved with the arrow keys. Only the call of `hotReload` knows of the watcher.

import { hotReload } from "./hot-reload.js";

const OUTPUT = "build/atlases/";
const TEXTURES = [
  { key: "world", image: "world.png", descriptor: "world.json" },
  { key: "rat", image: "characters.png", descriptor: "characters/rat.aseprite.json" },
  { key: "bat", image: "characters.png", descriptor: "characters/bat/fly.aseprite.json" },
  { key: "slime", image: "characters.png", descriptor: "characters/slime/hop.aseprite.json" },
];

const [WIDTH, HEIGHT, TILE] = [256, 144, 16];
const GROUND = HEIGHT - 2 * TILE;
const SPEED = 0.08; // pixels in a millisecond

// With `hashed_names`, each atlas's manifest says what its files are called now.
const names = {};
for (const atlas of ["world", "characters"]) {
  const manifest = await fetch(`${OUTPUT}${atlas}.manifest.json`, { cache: "no-cache" });
  Object.assign(names, (await manifest.json()).names);
}
const url = (path) => OUTPUT + (names[path] ?? path);

class Meadow extends Phaser.Scene {
  preload() {
    for (const { key, image, descriptor } of TEXTURES) {
      this.load.aseprite(key, url(image), url(descriptor)); // It reads json-array too.
    }
  }

  create() {
    for (const key of ["rat", "bat", "slime"]) this.anims.createFromAseprite(key);

    for (let x = 0; x < WIDTH; x += TILE) {
      this.add.image(x, GROUND, "world", "grass").setOrigin(0);
      this.add.image(x, GROUND + TILE, "world", "dirt").setOrigin(0);
    }
    const stand = (x, key, frame) => this.add.sprite(x, GROUND, key, frame).setOrigin(0.5, 1);
    stand(24, "world", "bush");
    stand(56, "world", "sign");
    stand(168, "world", "cheese");
    stand(232, "world", "chest_closed");
    stand(200, "slime", "0").play({ key: "slime/hop", repeat: -1 });
    this.add.sprite(176, 40, "bat", "0").play({ key: "bat/fly", repeat: -1 });
    this.rat = stand(104, "rat", "0");
    this.keys = this.input.keyboard.createCursorKeys();

    hotReload(this.game, TEXTURES);
  }

  update(time, delta) {
    const heading = this.keys.right.isDown - this.keys.left.isDown;
    if (heading) this.rat.flipX = heading < 0;
    this.rat.x = Phaser.Math.Clamp(this.rat.x + heading * SPEED * delta, 0, WIDTH);
    this.rat.play({ key: heading ? "run" : "idle", repeat: -1 }, true);
  }
}

export const game = new Phaser.Game({
  width: WIDTH,
  height: HEIGHT,
  zoom: 3,
  pixelArt: true,
  backgroundColor: "#7ec8e3",
  audio: { noAudio: true },
  scene: Meadow,
});
