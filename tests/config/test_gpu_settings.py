"""The settings around pages for the GPU: what follows a format, and what it refuses."""

import json
import tomllib

import jsonschema
import pytest
from support.game import ATLAS, REPO, noise

from packrat_tasks.base.errors import PackratError
from packrat_tasks.config.validation import validate

PHASER = 'formats = [{ format = "phaser", version = "%d" }]\n'
RAYLIB = 'formats = [{ format = "c", engine = "raylib" }]\n'
SCHEMA = json.loads((REPO / "packrat_tasks/packrat.schema.json").read_text())


def settings_of(keys):
    config = tomllib.loads(ATLAS + keys)
    _, (recipe,) = validate("packrat.toml", "/game", config)
    jsonschema.validate(config, SCHEMA)
    return recipe.variants[-1].settings


@pytest.mark.parametrize(
    ("keys", "due"),
    [
        ('image = ["astc", "bc7"]', {"image": ("astc.ktx", "bc7.dds"), "multiple_of": 4}),
        ('image = { type = "bc3", container = "ktx2" }', {"image": ("bc3.ktx2",), "padding": 2}),
        ('image = "etc2"\nmultiple_of = 6\nalign = 8', {"multiple_of": 12, "padding": 4}),
        ('image = "bc7"\nformats = "pixi"', {"alpha": "auto"}),
        ('image = "bc7"\nformats = ["lua", "libgdx"]', {"image": ("bc7.ktx",)}),
        (PHASER % 3 + 'image = "bc7"', {"alpha": "premultiply", "bottom_up": False}),
        (PHASER % 4 + 'variants = [{ name = "-a" }, { image = "bc7" }]', {"bottom_up": True}),
        (PHASER % 4 + 'image = "astc"\nmipmaps = true', {"power_of_two": True, "border": 4}),
        (RAYLIB + 'image = "bc3"\nmipmaps = true', {"power_of_two": True, "square": True}),
        ('formats = "cocos2d"\nimage = "bc3"', {"power_of_two": False, "square": False}),
        (
            'formats = "cocos2d"\nimage = "bc3"\nmipmaps = true',
            {"power_of_two": True, "square": True},
        ),
        ("mipmaps = true", {"align": 4, "padding": 8, "alpha": "bleed"}),
        ('mipmaps = true\nformats = "css"\npadding = 1', {"padding": 1, "alpha": "clear"}),
        ('image = "bc3"\nformats = [{ format = "libgdx", filter = "mipmap" }]', {"align": 4}),
    ],
)
def test_unset_keys_follow(keys, due):
    assert due.items() <= settings_of(keys)._asdict().items()


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ('image = { type = "astc", container = "dds" }', 'Put astc in "ktx" or "ktx2"'),
        ('image = { type = "png", container = "ktx" }', "Leave out `container`"),
        ('image = { container = "ktx" }', "Write it as { type"),
        ('image = ["bc7", { type = "bc7", container = "dds" }]', "twice"),
        ('image = "astc"\nformats = "phaser"', 'version = "4"'),
        (PHASER % 3 + 'image = { type = "bc7", container = "dds" }', 'or use "ktx"'),
        (PHASER % 3 + 'image = "bc7"\nbottom_up = true', "Use false"),
        (PHASER % 4 + 'image = "bc7"\nalpha = "bleed"', 'Use "premultiply"'),
        (PHASER % 4 + 'image = ["bc7", "png"]\nalpha = "premultiply"', "Leave `alpha` out"),
        (PHASER % 4 + 'image = "bc7"\nmipmaps = true\npower_of_two = false', "Use true"),
        (PHASER % 4 + 'image = "bc7"\nmaps = { normal = "{name}_n" }', "no normal map"),
        ('formats = ["pixi", { format = "phaser", version = "3" }]\nimage = "bc7"', "Drop that"),
        ('formats = "pixi"\nimage = "astc"\nalpha = "premultiply"', "pixi cannot draw"),
        ('formats = "lua"\nimage = { type = "astc", container = "ktx2" }', "lua cannot load"),
        (RAYLIB + 'image = "bc7"', 'Use "bc3" or "png"'),
        ('formats = [{ format = "godot", version = "3" }]\nimage = "etc2"', 'Use "bc3" or'),
        ('formats = "cocos2d"\nimage = "bc7"', 'Use "bc3" or'),
        *(
            (f'formats = "{name}"\nimage = "bc3"', 'Use "png", or drop')
            for name in ("css", "exojs", "python", "starling", "tiled")
        ),
        ('image = "bc7"\nmin_size = 30\nmax_size = 30', "needs a page of 32x32"),
    ],
)
def test_what_an_engine_cannot_load_is_one_error(keys, words):
    with pytest.raises(PackratError) as caught:
        settings_of(keys)
    (problem,) = caught.value.problems
    assert words in ". ".join(problem[1:3])


def test_pages_stay_within_a_max_size_that_is_no_multiple_of_four(game):
    for n in range(3):
        game.draw(f"s{'abc'[n]}", noise(n, 13, 9))
    game.set(image="bc3", max_size=[31, 15], min_size=[17, 5], formats="packrat")
    game.doit()
    pages = json.loads((game.out / "a.packrat.json").read_text())["pages"]
    assert sorted((page["width"], page["height"]) for page in pages) == [(20, 12), (28, 12)]


def test_phaser_gets_a_row_of_blocks_that_stops_it_repeating_a_page(game):
    for n in range(2):
        game.draw(f"s{'ab'[n]}", noise(n, 16, 7))
    game.configure(ATLAS + PHASER % 3 + 'image = "bc3"')
    game.doit()
    (page,) = json.loads(game.outputs()["a.phaser.json"])["textures"]
    assert page["size"] == {"w": 16, "h": 20}


def test_the_budget_counts_the_blocks_of_every_level(game):
    game.draw("one", noise(0, 16, 8))
    levels = 16 * (8 + 2 + 1 + 1 + 1)
    config = ATLAS + 'image = "bc3"\nmipmaps = true\nbudget = { memory = %d }'
    game.configure(config % levels)
    game.doit()
    game.configure(config % (levels - 1))
    assert f"{levels} bytes in memory" in game.doit(fails=True).output


def test_each_type_of_a_list_says_which_alpha_it_has(game):
    game.draw("one", noise(0))
    formats = 'formats = ["packrat", { format = "phaser", version = "3" }]\n'
    game.configure(ATLAS + formats + 'image = ["bc3", "png"]')
    game.doit()
    game.draw("one", noise(1) // 2)
    game.doit()
    game.assert_equals_clean_build()
    sheets = (json.loads(game.outputs()[f"a.{end}.packrat.json"]) for end in ("bc3.ktx", "png"))
    assert [sheet["premultiplied"] for sheet in sheets] == [True, False]
