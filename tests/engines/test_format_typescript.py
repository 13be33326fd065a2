"""The real `tsc` compiles `typescript`."""

import json
import re
import subprocess

import pytest
from support.browser import ENGINES
from support.game import noise
from support.web_art import ODD_ATLAS, bake_odd_names, draw_cast, follow_manual


@pytest.mark.engine
@pytest.mark.runs_block("engines/typescript.md", "satisfies")
def test_the_manual_compiles_until_its_sprite_is_deleted(game, tsc):
    (script,) = follow_manual(game, "typescript")
    (game.root / "node_modules").symlink_to(ENGINES / "node_modules")
    assert tsc(script, "--noEmit") == ""
    (game.art / "hero.png").unlink()
    game.doit()
    (error,) = tsc(script, "--noEmit").splitlines()
    assert re.match(r'main.ts.*"hero"', error)


@pytest.mark.engine
def test_animations_are_a_type_of_their_own(game, tsc):
    draw_cast(game)
    game.set(formats="typescript")
    game.doit()
    main = """import type { AnimationName, FrameName } from './build/atlases/a';
        export const good: [AnimationName, FrameName] = ['rat/bite', 'rat_0004'];
        // @ts-expect-error
        export const bad: AnimationName = 'hero';"""
    assert tsc(main, "--noEmit") == ""


@pytest.mark.engine
def test_odd_names_stay_text(game, tsc, program):
    game.draw(f"{ODD_ATLAS}/__proto__", noise(1))
    names = [*bake_odd_names(game, '"typescript"'), "__proto__"]
    game.write("names.ts", (game.out / f"{ODD_ATLAS}.ts").read_bytes())
    main = "import * as names from './names'; console.log(JSON.stringify(names));"
    assert tsc(main, "--module", "commonjs") == ""
    exports = json.loads(subprocess.check_output([program("node"), game.root / "main.js"]))
    assert sorted(exports.pop("frameNames")) == sorted(names)
    assert exports == {"atlasName": ODD_ATLAS, "animationNames": []}


def test_a_repaint_that_adds_a_page_leaves_it_alone(game):
    for name in ("run_1", "run_2"):
        game.draw(name, noise(1, 8, 8))
    game.set(formats="typescript", max_size=16)
    game.doit()
    game.draw("run_2", noise(2, 16, 16))
    assert game.doit()["a"]["written"] == ["a_1.png", "a_2.png", "a.manifest.json"]
    game.assert_equals_clean_build()


def test_one_module_serves_every_variant_and_image_type(game, tmp_path):
    game.draw("s", noise(1))
    game.set(formats="typescript", scales=[2, 3], image=["webp", "png"])
    remote = str(tmp_path / "remote")
    game.doit(PACKRAT_REMOTE=remote, PACKRAT_REMOTE_MODE="write")
    assert [path for path in game.outputs() if path.endswith(".ts")] == ["a.ts"]
    other = game.checkout(tmp_path / "other")
    assert other.doit(PACKRAT_REMOTE=remote).outcomes == {"a": "restored"}
    assert other.outputs() == game.outputs()
