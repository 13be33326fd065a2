"""Real PixiJS, in headless Chromium, draws `pixi` and `json-hash`."""

import json

import numpy as np
import pytest
from support.browser import ENGINES, PIXI
from support.game import ATLAS, flat, noise
from support.web_art import (
    NARROW,
    ODD_URL,
    PLAYS,
    SIZE,
    STILLS,
    STRETCHED,
    Pose,
    assert_play,
    assert_poses,
    bake_odd_names,
    count_of,
    draw_cast,
    follow_manual,
    from_png,
    installed,
    run_in_pixi,
)

SHOOT_FRAMES = """async ([size, files, names]) => {
    await PIXI.Assets.load(files);
    const shoot = await camera(size);
    return names.map((name) => shoot(PIXI.Sprite.from(name)));
}"""


@pytest.fixture
def start(browser):
    """Opens a page with Pixi on a folder. The engine must have no complaint."""
    scripts = (installed(PIXI) / "dist/pixi.js", ENGINES / "pixi_stage.js")
    yield lambda folder: browser.open(browser.serve(folder), *scripts)
    assert not browser.complaints


def bake_turned(game, format):
    """Give the names of the descriptors."""
    draw_cast(game)
    baked = game.bake(formats=["json-array", format], rotate=True, max_size=NARROW)
    assert baked.records["banner"]["rotated"]
    assert len(baked.pages) > 2
    return sorted(name for name in game.outputs() if name.endswith((".pixi.json", ".hash.json")))


def test_pixi_draws_stills_from_linked_pages(game, start):
    files = bake_turned(game, "pixi")[:1]
    page = start(game.out)
    assert_poses(map(from_png, page.evaluate(SHOOT_FRAMES, [SIZE, files, [*STILLS]])), STILLS)
    stretched = page.evaluate(
        """async (size) => (await camera(size))(
            new PIXI.NineSliceSprite({ texture: PIXI.Texture.from('panel'), width: 32, height: 22 })
        )""",
        SIZE,
    )
    assert np.array_equal(from_png(stretched), STRETCHED.on_screen)


def test_one_frames_pivot_does_not_stay_for_the_next(game, start):
    game.draw("strip", noise(1, 48, 16))
    rule = '[[atlas.a.sprite]]\nmatch = "strip"\n'
    game.configure(f'{ATLAS}formats = "pixi"\n{rule}grid = 16\n{rule}frames = 1\npivot = [1, 1]')
    game.doit()
    anchors = """async () => {
        const textures = (await PIXI.Assets.load('a.pixi.json')).animations.strip;
        const sprite = new PIXI.AnimatedSprite({ textures, updateAnchor: true });
        return [1, 2, 0].map((frame) => (sprite.gotoAndStop(frame), sprite.anchor.x));
    }"""
    assert start(game.out).evaluate(anchors) == [1, 0, 0]


def test_all_pages_can_be_loaded_in_one_call(game, browser, start):
    files = bake_turned(game, "pixi")
    shots = start(game.out).evaluate(SHOOT_FRAMES, [SIZE, files, [*STILLS]])
    assert_poses(map(from_png, shots), STILLS)
    browser.warnings = [text for text in browser.warnings if "already has key" not in text]


def test_pixi_draws_json_hash_without_its_pivots(game, start):
    files = bake_turned(game, "json-hash")
    shots = start(game.out).evaluate(SHOOT_FRAMES, [SIZE, files, [*STILLS]])
    assert_poses(map(from_png, shots), {name: Pose(pose.pixels) for name, pose in STILLS.items()})


@pytest.mark.parametrize("is_hashed", [False, True])
def test_pixi_follows_the_links_of_json_hash(game, browser, start, is_hashed):
    draw_cast(game)
    formats = '[{ format = "json-hash", link_pages = true }]'
    hashed = f"hashed_names = {json.dumps(is_hashed)}"
    game.configure(f"{ATLAS}formats = {formats}\nrotate = true\nmax_size = {[*NARROW]}\n{hashed}")
    game.doit()
    files = sorted(name for name in game.outputs() if name.endswith(".hash.json"))
    assert len(files) > 2
    poses = {name: Pose(pose.pixels) for name, pose in STILLS.items()}
    for loaded in (files[:1], files):
        shots = start(game.out).evaluate(SHOOT_FRAMES, [SIZE, loaded, [*STILLS]])
        assert_poses(map(from_png, shots), poses)
    browser.warnings = [text for text in browser.warnings if "already has key" not in text]


def test_odd_names_stay_text(game, start):
    frames = bake_odd_names(game, '"pixi"')
    shots = start(game.out).evaluate(SHOOT_FRAMES, [SIZE, [f"{ODD_URL}_1.pixi.json"], [*frames]])
    assert_poses(map(from_png, shots), frames)


@pytest.mark.runs_block("engines/pixi.md", "new Application")
def test_the_manual_shows_a_sprite(game, browser):
    script, *_ = follow_manual(game, "pixi")
    page = run_in_pixi(game, browser, script)
    assert count_of(from_png(page.screenshot()), STILLS["hero"].pixels) == 1
    assert not browser.complaints


@pytest.mark.parametrize("scattered", [False, True], ids=["together", "scattered"])
@pytest.mark.runs_block("engines/pixi.md", "function animated")
def test_the_manual_plays_animations(game, start, scattered):
    _, animated, *_ = follow_manual(game, "pixi")
    if scattered:
        for path in game.art.rglob("*.*"):
            if path.name != "rat.aseprite":
                path.unlink()
    options = f'{{ format = "pixi", span_pages = {str(scattered).lower()} }}'
    size = 9 if scattered else NARROW
    game.configure(f"{ATLAS}formats = [{options}]\nrotate = true\nmax_size = {json.dumps(size)}")
    assert not game.doit().warnings

    page = start(game.out)
    page.add_script_tag(
        content=animated.replace("import", "const").replace("from 'pixi.js'", "= PIXI")
    )
    films, whole = page.evaluate(
        """async ([size, names]) => {
            const sheet = await PIXI.Assets.load('a_1.pixi.json');
            const shoot = await camera(size);
            const pages = [sheet, ...sheet.linkedSheets];
            const lists = pages.flatMap((page) => Object.values(page.animations));
            return [
                names.map((name) => film(animated(sheet, name), shoot, 6)),
                lists.map((textures) => textures.every(Boolean)),
            ];
        }""",
        [SIZE, [*PLAYS]],
    )
    assert whole == [not scattered] * len(PLAYS)
    for name, film in zip(PLAYS, films, strict=True):
        assert_play([(from_png(shot), duration) for shot, duration in film], name)


@pytest.mark.runs_block("engines/pixi.md", "alphaMode")
def test_the_manual_loads_premultiplied_pages(game, start):
    *_, loading = follow_manual(game, "pixi")
    game.draw("mist", flat((255, 100, 0, 51)))
    game.configure((game.root / "packrat.toml").read_text() + 'alpha = "premultiply"\n')
    game.doit()
    shot = start(game.root).evaluate(
        f"""async () => {{
            const {{ Assets, Sprite }} = PIXI;
            {loading}
            return (await camera(2))(Sprite.from('mist'));
        }}"""
    )
    assert from_png(shot)[1, 1].tolist() == [255, 100, 0, 51]
