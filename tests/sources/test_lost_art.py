"""Art that a bake would lose or change is right, or an error, whatever the cache holds."""

import shutil
import struct
from xml.etree import ElementTree

import pytest
from support import image_files as img
from support.aseprite_files import (
    BLUE,
    CLEAR,
    INDEXED,
    RED,
    animation,
    cel,
    frame,
    group,
    layer,
    palette,
    sprite,
    tag,
    tags,
)
from support.game import ATLAS, noise

from packrat_tasks.sources.rules.spelling import resembles

DOT, NOTHING = [[RED]], [[CLEAR]]
HIDDEN = "its pixels are all on hidden"


def one(*chunks, **options):
    return sprite(frame(*chunks), **options)


def layered(*names):
    return one(*map(layer, names), *(cel(n, DOT) for n in range(len(names))))


def refusal(game):
    """The one error, which a second run gives again."""
    (error,) = game.doit(fails=True).errors
    assert game.doit(fails=True).errors == [error]
    return error


BLANKS = [
    (HIDDEN, one(layer(visible=False), cel(0, DOT)), {}),
    (HIDDEN, one(layer(visible=False), layer("new"), cel(0, DOT), cel(1, NOTHING)), {}),
    (HIDDEN, one(group(visible=False), layer(level=1), cel(1, DOT)), {"split_layers": True}),
    (HIDDEN, one(layer(reference=True), layer("new"), cel(0, DOT)), {}),
    ("an opacity of 0", one(layer(opacity=0), cel(0, DOT)), {}),
    ("its palette lacks", one(palette([CLEAR]), layer(), cel(0, [[7]]), depth=INDEXED), {}),
    ("`exclude_layers` leaves nothing", layered("sketch"), {"exclude_layers": "sk*"}),
    ("Write 'body', if", layered("body"), {"layers": "Body"}),
    ("'r', 's', 't' and 2 more", layered(*"abcdefghijklmnopqrstuv"), {"layers": "body"}),
    ("leaves it no frame", animation([DOT], tags(tag("wip", 0, 0))), {"exclude_tags": "wip"}),
    (
        "`exclude_tags` leaves nothing",
        animation([DOT, NOTHING], tags(tag("wip", 0, 0))),
        {"exclude_tags": "wip"},
    ),
    (
        "the group 'hats' is split off, but",
        one(layer(), group("hats"), layer(level=1, visible=False), cel(0, DOT), cel(2, DOT)),
        {"split_layers": ["hats"]},
    ),
]


@pytest.mark.parametrize(("told", "data", "settings"), BLANKS, ids=[b[0] for b in BLANKS])
def test_art_that_would_come_out_blank_is_an_error(game, told, data, settings):
    game.write("art/hero.ase", data)
    game.set(**settings)
    error = refusal(game)
    assert error.startswith("error: art/hero.ase: ")
    assert told in error


def test_what_is_simply_empty_stays_blank(game):
    game.write("art/bare.ase", one(layer()))
    game.write("art/erased.ase", one(layer(visible=False), cel(0, NOTHING)))
    game.write("art/hero.ase", one(layer("body"), layer("fx"), cel(0, DOT)))
    baked = game.bake(split_layers=["fx"])
    inked = {name: baked[name].any() for name in baked.names}
    assert inked == {"bare": False, "erased": False, "hero": True, "hero/fx": False}


@pytest.mark.parametrize(
    "pair",
    [
        *("skecth:sketch", "scetch:sketch", "sketc:sketch", "utline:outline", "guides:guide"),
        *("Sketch:sketch", "sketch: sketch", "bdy:body", "wlak_2:walk_2", "arm l:arm_l"),
        *("leftArm:left_arm", "skecth*:sketch 2", "wip_*:WIP_run", "body/amr:body/arm"),
    ],
)
def test_a_slip_resembles_the_name(pair):
    assert resembles(*pair.split(":"))


@pytest.mark.parametrize(
    "pair",
    [
        *("walk2:walk1", "walk:walk1", "arm_l:arm_r", "handL:handR", "attackA:attackB", "bg:fg"),
        *("sketch:stretch", "test:rest", "draft:craft", "ref:red", "wip:whip", "_idle:idle"),
        *("_*:idle", "hat:hair", "Layer*:player", "[s]ketch:Sketch"),
    ],
)
def test_another_name_does_not(pair):
    assert not resembles(*pair.split(":"))


@pytest.mark.parametrize("key", ["layers", "exclude_layers", "exclude_tags", "split_layers"])
def test_a_misspelt_name_is_an_error_that_suggests_the_right_one(game, key):
    game.write(
        "art/hero.ase",
        one(layer("body"), layer("shadow"), tags(tag("shadow", 0, 0)), cel(0, DOT), cel(1, DOT)),
    )
    game.set(**{key: ["shadw", "body" if key == "layers" else "unheard of"]})
    error = refusal(game)
    assert f"art/hero.ase: `{key}` has 'shadw'" in error
    assert "Write 'shadow'" in error


def test_a_name_that_another_file_has_is_spelt_right(game):
    game.write("art/knight.ase", layered("body", "guide"))
    game.write("art/bird.ase", layered("body", "glide"))
    assert game.bake(exclude_layers=["guide", "sketch"]).names == ["bird", "knight"]
    (game.art / "knight.ase").unlink()
    assert "is close to 'glide'" in refusal(game)
    assert "write '[g]uide'" in refusal(game)
    assert game.bake(exclude_layers="[g]uide").names == ["bird"]


@pytest.mark.parametrize("slip", ["Sketch", "sketch ", "skecth"])
def test_a_slip_in_one_file_does_not_ship_its_sketch(game, slip):
    game.write("art/knight.ase", layered("body", "sketch"))
    game.write("art/bird.ase", layered("body", slip))
    game.set(exclude_layers="sketch")
    assert "art/bird.ase: " in refusal(game)
    game.bake(exclude_layers=["sketch", slip])


@pytest.mark.parametrize(
    ("table", "rule", "told"),
    [
        ("atlas.a", 'match = "hero/leg"', "matches no source"),
        ("defaults", 'match = "hero/amr"', "Write `hero/arm`"),
        ("defaults", 'match = "hero/arm"\nexclude_tags = "wip"', "only to whole files"),
    ],
)
def test_a_rule_for_a_layer_that_does_nothing_is_an_error(game, table, rule, told):
    game.write("art/hero.ase", layered("body", "arm"))
    game.configure(f"{ATLAS}split_layers = true\n[[{table}.sprite]]\n{rule}\n")
    assert told in refusal(game)


PLTE, ROW = img.chunk(b"PLTE", bytes(BLUE[:3])), img.chunk(b"IDAT", img.raster([0, 9]))
TRNS = img.chunk(b"tRNS", b"\xff" * 10)


@pytest.mark.parametrize(
    ("data", "first"),
    [
        (img.png((2, 1), 8, 3, PLTE, TRNS, ROW), BLUE),
        (img.apng(2, img.apng_frame([0, 9], 2), colour_type=3, before=PLTE + TRNS), BLUE),
        (img.gif(2, img.gif_frame([0, 9], clear=1)), RED),
    ],
    ids=["png", "apng", "gif"],
)
def test_an_index_past_a_palette_with_transparency_is_clear(data, first):
    assert img.still(data) == [first, CLEAR]


def bmp_of_one_colour():
    data = img.bmp((2, 1), 8, bytes([0, 9, 0, 0]), table=bytes(1024))
    return data[:46] + struct.pack("<I", 1) + data[50:]


LACKING = {
    "png": img.png((2, 1), 8, 3, PLTE, ROW),
    "gif": img.gif(2, img.gif_frame([0, 9])),
    "bmp": img.bmp((2, 1), 8, bytes([0, 9, 0, 0]), table=bytes(4)),
    "padded bmp": bmp_of_one_colour(),
    "tga": img.tga((2, 1), 8, [1, 2, 3, 0, 9], kind=1, colour_map=(0, 1, 24)),
    "tga from 10": img.tga((2, 1), 8, [1, 2, 3, 10, 9], kind=1, colour_map=(10, 1, 24)),
    "tiff": img.tiff([(0,), (9,)], depth=8, photometric=3, tags={320: [0] * 6}),
}


@pytest.mark.parametrize("kind", LACKING)
def test_an_index_past_any_other_palette_is_an_error(kind):
    assert "its palette has no colour 9" in img.refusal(LACKING[kind]).cause


def test_an_animation_that_pixi_would_play_with_gaps_is_an_error(game):
    game.write("art/rat.ase", animation([noise(1), noise(2)]))
    game.set(formats="pixi", max_size=16)
    assert "art/rat.ase: the animation `rat` lies on 2 pages" in refusal(game)


def test_starling_has_no_reason_to_lend_a_pivot(game):
    for name in ("rat_1", "rat_tail", "rock"):
        game.draw(name, noise(1))
    game.configure(f'{ATLAS}formats = "starling"\nsprite = [{{ match = "rat_1", pivot = [1, 1] }}]')
    game.doit()
    pivots = [element.get("pivotX") for element in ElementTree.parse(game.out / "a.xml").getroot()]
    assert pivots == ["16", "0.0001", None]


@pytest.mark.parametrize("shared", [False, True])
def test_a_restored_atlas_warns_with_todays_paths(game, tmp_path, shared):
    (tmp_path / "remote").mkdir()
    remote = {"PACKRAT_REMOTE": str(tmp_path / "remote"), "PACKRAT_REMOTE_MODE": "write"}
    ghost = one(palette([CLEAR, RED]), layer(opacity=9), cel(0, [[1]]), depth=INDEXED)
    game.draw("first", noise(1))
    game.write("art/ghost.ase", ghost)
    (before,) = game.doit(**remote if shared else {}).warnings
    game.art.rename(game.root / "moved")
    game.configure(ATLAS.replace("art", "moved"))
    for folder in ["build", ".packrat"] if shared else ["build"]:
        shutil.rmtree(game.root / folder)
    run = game.doit(**remote if shared else {})
    assert run["a"]["outcome"] == "restored"
    assert run.warnings == [before.replace(" art/ghost.ase", " moved/ghost.ase")] != [before]


def test_a_remembered_overrun_names_todays_config(game):
    game.draw("rock", noise(1))
    game.configure(ATLAS + "budget = { bytes = 9 }")
    assert refusal(game).startswith("error: packrat.toml: `a` is over its budget")
    (game.root / "packrat.toml").rename(game.root / "art.toml")
    game.write("dodo.py", (game.root / "dodo.py").read_text().replace("()", '("art.toml")'))
    assert refusal(game).startswith("error: art.toml: `a` is over its budget")
