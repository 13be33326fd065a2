"""Real readers of the starling and cocos2d formats, in Chromium.

They are the nearest that npm has from the engines' makers: cocos2d-html5 2.2, from which
cocos2d-JS descends, and Phaser's loader of Starling's XML.
"""

import re

import numpy as np
import pytest
from support import scene
from support.browser import ENGINES
from support.scene import CYCLES, DURATIONS, FRAMES, REPEATS
from support.web_art import from_png, from_shot, installed

COCOS = ENGINES / "node_modules/cocos2d-html5"
SIZE = 40


def assert_shows(screen, name):
    assert np.array_equal(screen, scene.rebuilt(FRAMES[name], 0, 0, SIZE, SIZE)), name


def stems(game):
    return sorted(path.stem for path in game.out.glob("*.png"))


def test_cocos2d_draws_every_frame_and_times_every_animation(game, browser):
    scene.bake_scene(game, '"cocos2d"')
    modules = re.findall(r'"\./(lib/.*)"', (installed(COCOS) / "baseCfg.js").read_text())
    page = browser.open(browser.serve(game.out))
    page.evaluate("document.ccConfig = { renderMode: 1 }")  # on a 2D canvas
    for script in (*(COCOS / module for module in modules), ENGINES / "cocos2d_stage.js"):
        page.add_script_tag(path=script)
    stills, animations = page.evaluate(
        """async ([size, stems, frames, animations]) => {
            const shoot = await camera(size, stems, 'sprites.anims.plist');
            const frame = (name) => cc.SpriteFrameCache.getInstance().getSpriteFrame(name);
            const played = (name) => {
                const animation = cc.AnimationCache.getInstance().getAnimation(name);
                const ms = (step) => step.getDelayUnits() * animation.getDelayPerUnit() * 1000;
                const steps = animation.getFrames().map((s) => [shoot(s.getSpriteFrame()), ms(s)]);
                return [animation.getLoops(), steps];
            };
            return [frames.map(frame).map(shoot), animations.map(played)];
        }""",
        [SIZE, stems(game), [*FRAMES], [*CYCLES]],
    )
    for name, shot in zip(FRAMES, stills, strict=True):
        assert_shows(from_png(shot), name)
    for name, (loops, steps) in zip(CYCLES, animations, strict=True):
        assert loops == (REPEATS[name] or 1)
        for frame, (shot, duration) in zip(CYCLES[name], steps, strict=True):
            assert_shows(from_png(shot), frame)
            assert duration == pytest.approx(DURATIONS[frame])
    assert not browser.errors


def test_phaser_draws_every_upright_frame_of_starlings_xml(game, browser, phaser):
    scene.bake_scene(game, '"starling"', rotate=False)
    shots = browser.open(browser.serve(game.out), phaser, ENGINES / "phaser_stage.js").evaluate(
        """async ([size, stems]) => {
            const scene = await stage(size, size, (load) => {
                for (const stem of stems) load.atlasXML(stem, `${stem}.png`, `${stem}.xml`);
            });
            const shots = {};
            for (const stem of stems) {
                for (const name of scene.textures.get(stem).getFrameNames()) {
                    const image = scene.add.image(0, 0, stem, name).setOrigin(0);
                    shots[name] = shoot(scene.game);
                    image.destroy();
                }
            }
            return shots;
        }""",
        [SIZE, stems(game)],
    )
    assert shots.keys() == FRAMES.keys()
    for name, shot in shots.items():
        assert_shows(from_shot(shot), name)
    assert not browser.complaints
