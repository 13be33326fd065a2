"""Real Phaser, in headless Chromium, plays what Packrat bakes."""

import shutil

import numpy as np
import pytest
from PIL import Image
from support.aseprite_files import animation, key, slice_, tag, tags
from support.browser import ENGINES
from support.doc_blocks import blocks
from support.game import REPO, Game
from support.scene import rebuilt
from support.web_art import HEIGHT, WIDTH, from_shot, panel, poses

from sample_assets.draw.rat import POSES, rat_layers

HERO, FOE, RUN = poses(0, 12), poses(20, 2), poses(40, 3)
HERO[1] = np.zeros_like(HERO[1])
TIMES = [30, 50, 20, 70, 40, 90, 25, 35, 45, 55, 65, 75]
HERO_TAGS = tags(
    tag("walk", 0, 2),
    tag("back", 3, 5, "reverse"),
    tag("sway", 6, 8, "pingpong"),
    tag("trap", 9, 11, "pingpong_reverse", repeat=3),
)
ORDERS = {
    "walk": [0, 1, 2],
    "back": [5, 4, 3],
    "sway": [6, 7, 8, 7, 6],
    "trap": [9, 10, 11],  # forward and once, as the docs warn
}
PLAYS = {
    **{("hero", name): [(HERO[n], TIMES[n]) for n in order] for name, order in ORDERS.items()},
    ("foes/bat", "walk"): [(FOE[0], 60), (FOE[1], 80)],
    ("spin", "spin"): [(image, 100) for image in RUN],
}


@pytest.fixture
def start(browser, phaser):
    """Opens a page with Phaser on a folder. The engine must have no complaint."""
    yield lambda folder: browser.open(browser.serve(folder), phaser, ENGINES / "phaser_stage.js")
    assert not browser.complaints


def assert_shows(shots, expected, what):
    assert [shot["duration"] for shot in shots] == [duration for _, duration in expected], what
    for number, (shot, (image, _)) in enumerate(zip(shots, expected, strict=True)):
        assert np.array_equal(from_shot(shot), image), (what, number)


def test_phaser_plays_every_kind_of_sheet(game, start):
    game.write("art/hero.aseprite", animation(HERO, HERO_TAGS, durations=TIMES))
    game.write("art/foes/bat.aseprite", animation(FOE, tags(tag("walk", 0, 1)), durations=[60, 80]))
    for number, image in zip((1, 2, 10), RUN, strict=True):
        game.draw(f"spin_{number}", image)
    formats = {
        kind: f'["{kind}", {{ format = "{kind}", layout = "hash", suffix = ".hash.json" }}]'
        for kind in ("aseprite", "exojs")
    }
    game.configure(
        "".join(f'[atlas.{k}]\nsources = "art"\nformats = {v}\n' for k, v in formats.items())
    )
    game.doit()

    cases = [
        {"page": f"{kind}.png", "sheet": f"{kind}/{source}.{suffix}.json", "tag": name}
        for kind in formats
        for suffix in (kind, "hash")
        for source, name in PLAYS
    ]
    films = start(game.out).evaluate(
        """async ([width, height, cases]) => {
            const scene = await stage(width, height, (load) => {
                for (const { page, sheet } of cases) load.aseprite(sheet, page, sheet);
            });
            return cases.map(({ sheet, tag }) => {
                const sprite = scene.add.sprite(width / 2, height / 2, sheet, '0');
                sprite.anims.createFromAseprite(sheet);
                const shots = film(sprite.play(tag));
                sprite.destroy();
                return shots;
            });
        }""",
        [WIDTH, HEIGHT, cases],
    )
    for case, shots, expected in zip(cases, films, [*PLAYS.values()] * 4, strict=True):
        assert_shows(shots, expected, case)


def test_slices_give_json_array_an_origin_and_a_nine_slice(game, start):
    feet = slice_("feet", key(0, (2, 3, 6, 6), pivot=(3, 4)), key(1, (4, 1, 6, 6), pivot=(3, 4)))
    game.write("art/hero.aseprite", animation(FOE, feet))
    borders = slice_("panel", key(0, (1, 1, 6, 7), center=(2, 1, 2, 3)))
    game.write("art/panel.aseprite", animation([panel(2, 3)], borders))
    game.doit()

    first, second, stretched = start(game.out).evaluate(
        """async () => {
            const scene = await stage(32, 32, (load) => load.atlas('a', 'a.png', 'a.json'));
            return [
                () => scene.add.image(10, 10, 'a', 'hero_0000'),
                () => scene.add.image(10, 10, 'a', 'hero_0001'),
                () => scene.add.nineslice(0, 0, 'a', 'panel', 32, 32).setOrigin(0),
            ].map((add) => {
                const shown = add();
                const shot = shoot(scene.game);
                shown.destroy();
                return shot;
            });
        }"""
    )
    assert np.array_equal(from_shot(first), rebuilt(FOE[0], 10 - 5, 10 - 7, 32, 32))
    assert np.array_equal(from_shot(second), rebuilt(FOE[1], 10 - 7, 10 - 5, 32, 32))
    assert np.array_equal(from_shot(stretched), panel(27, 27))


@pytest.fixture(scope="module")
def sample_site(tmp_path_factory):
    """A folder with the sample's characters in `atlases`."""
    game = Game(tmp_path_factory.mktemp("sample") / "game", (REPO / "packrat.toml").read_text())
    shutil.copytree(REPO / "sample_assets", game.root / "sample_assets")
    game.doit("atlas:characters")
    return game.out.parent


@pytest.mark.parametrize(("number", "sheets"), [(0, 1), (1, 3)], ids=["plain", "one-upload"])
@pytest.mark.runs_block("engines/phaser-aseprite.md", "load.aseprite(", "addAtlas(")
def test_the_manuals_snippets_play_the_sample(sample_site, start, number, sheets):
    snippets = [block for block in blocks("engines/phaser-aseprite.md") if "Phaser" in block]
    shots, textures, uploads = start(sample_site).evaluate(
        """async (script) => {
            const scene = await adopt(script);
            const keys = scene.cache.json.getKeys();
            const uploads = new Set(keys.map((key) => scene.textures.get(key).source[0].glTexture));
            return [film(scene.children.first, 7), keys.length, uploads.size];
        }""",
        snippets[number],
    )
    assert (textures, uploads) == (sheets, 1)
    run = [POSES[n] for n in (4, 5, 6, 7, 8, 9, 4)]
    assert_shows(shots, [(rat_on_black(pose), duration) for pose, duration in run], "run")


def rat_on_black(pose):
    screen = Image.new("RGBA", (320, 180), "black")
    for layer in rat_layers(pose).values():
        screen.alpha_composite(layer, (160 - 16, 90 - 16))
    return np.array(screen)
