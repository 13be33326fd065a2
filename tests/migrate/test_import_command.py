"""`packrat import`: the config that it writes, its comparison, and the old files."""

import json
import os
import subprocess
import sys
import tomllib

import pytest
from support.game import REPO, Baked, noise
from support.old_atlases import SPRITES, files, png, project, publish, without_packrat
from support.tps_files import data_file, tps


@pytest.fixture
def old(game):
    """A game that has `ui.tps` and its atlas, and has not met Packrat."""
    project(game)
    publish(game)
    return without_packrat(game)


def config(game):
    return tomllib.loads((game.root / "packrat.toml").read_text("utf-8-sig"))


def limit_pages(game):
    """To a size that holds either sprite, but not both."""
    sides = "<key>width</key><key>height</key><int>14</int>"
    size = f"<key>maxTextureSize</key><QSize>{sides}</QSize></struct>"
    game.write("ui.tps", (game.root / "ui.tps").read_text().replace("</struct>", size))


def is_current(game):
    game.packrat("check")
    return set(game.doit().outcomes.values()) == {"up-to-date"}


def test_an_import_leaves_the_old_files_until_it_is_told_to_replace_them(old):
    old.write(".gitignore", "")
    before = files(old.root / "web")
    output = old.packrat("import", "ui.tps").output
    assert "2 sprites compared, all the same" in output
    assert "pages 1 -> 1, area 512 -> " in output
    assert "packrat import --replace" in old.doit(fails=True).errors[0]
    assert files(old.root / "web") == before
    assert "web" not in (old.root / ".gitignore").read_text()

    old.packrat("import", "--replace")
    assert files(old.root / ".packrat/rescued/web") == before
    assert (Baked(old.root / "web", "ui")["hero"] == SPRITES["hero"]).all()
    assert is_current(old)

    after = files(old.root)
    assert "have replaced the old ones" in old.packrat("import", "--replace", "ui.tps").output
    assert files(old.root) == after
    assert files(old.root / ".packrat/rescued/web") == before


@pytest.mark.parametrize("comment", ["", '# imported from "ui.tps"'])
def test_an_edited_table_is_kept(old, comment):
    old.packrat("import", "ui.tps")
    text = (old.root / "packrat.toml").read_text().replace("{atlas}", "ui")
    text = text.replace('[atlas.ui]  # imported from "ui.tps"', f"[atlas.menu] {comment}")
    old.configure(text := text + "min_size = 64\n")
    old.packrat("import", "--replace", "ui.tps")
    assert (old.root / "packrat.toml").read_text() == text
    assert Baked(old.root / "web", "ui").sizes == [(64, 64)]


@pytest.mark.parametrize(
    ("published", "words"),
    [
        ({"sprites": SPRITES | {"gone": noise(3)}}, "packrat unpack web/ui.json"),
        ({"sprites": SPRITES | {"coin": noise(3, 7, 6)}}, "coin: 6x6, was 7x6"),
        ({"coin": {"scale9Borders": {"x": 1, "y": 1, "w": 2, "h": 2}}}, "was [1, 1, 3, 3]"),
        ({"coin": {"pivot": {"x": 0.25, "y": 1}}}, "was (0.25, 1)"),
        ({"top": {"animations": {"spin": ["coin", "hero"]}}}, "spin: is missing"),
    ],
)
def test_what_could_break_the_game_needs_force(old, published, words):
    old.packrat("import", "ui.tps")
    publish(old, **published)
    before = files(old.root)
    run = old.packrat("import", "--replace", fails=True)
    assert words in run.output
    assert "--force" in run.errors[0]
    assert files(old.root) == before
    old.packrat("import", "--replace", "--force")
    assert (old.root / ".packrat/rescued/web/ui.json").read_bytes() == before["web/ui.json"]


def test_one_repainted_pixel_is_told_from_a_page_of_fewer_colours(old):
    hero = SPRITES["hero"].copy()
    hero[3, 4, :3] ^= 128
    publish(old, sprites={"hero": hero, "coin": SPRITES["coin"] | 7})
    lines = old.packrat("import", "--replace", "ui.tps").output.splitlines()
    assert lines[lines.index("  other pixels (1):") + 1].startswith("    hero: off by 0.8 ")
    assert any(line.startswith("  nearly the same pixels (1): at worst coin") for line in lines)


@pytest.mark.parametrize("file", ["ui.json", "ui.png"])
@pytest.mark.parametrize("is_damaged", [False, True])
def test_an_old_file_that_cannot_be_read_is_no_proof(old, file, is_damaged):
    old.write(f"web/{file}", "{") if is_damaged else os.remove(old.root / "web" / file)
    output = old.packrat("import", "ui.tps").output
    assert "not compared" in output
    assert "all the same" not in output


def test_lost_sprites_point_to_unpack(old):
    for sprite in (old.root / "ui-art").iterdir():
        sprite.unlink()
    before = files(old.root)
    assert "packrat unpack web/ui.json" in old.packrat("import", "ui.tps", fails=True).errors[0]
    assert files(old.root) == before


def test_surplus_pages_go_and_files_that_only_look_like_them_stay(game):
    project(without_packrat(game), data="web/ui-{n}")
    for number, name in enumerate(SPRITES):
        publish(game, f"web/ui-{number}", {name: SPRITES[name]})
    before = files(game.root / "web")
    game.write("web/ui-2.png", png(noise(5)))
    game.write("web/ui-2.json", "[]")
    output = game.packrat("import", "--replace", "ui.tps").output
    assert "stop loading them" in output
    assert "not compared: web/ui-2.json" in output
    assert files(game.root / ".packrat/rescued/web") == before
    kept = {"ui-0.json", "ui-0.png", "ui-2.json", "ui-2.png", "ui.manifest.json"}
    assert files(game.root / "web").keys() == kept


def test_a_page_more_than_the_game_loads_needs_force(game):
    project(without_packrat(game), data="web/ui-{n}")
    publish(game, "web/ui-0")
    game.packrat("import", "ui.tps")
    game.configure((game.root / "packrat.toml").read_text() + "max_size = 14\n")
    assert "web/ui-1.json" in game.packrat("import", "--replace", fails=True).output


def test_pages_that_the_first_led_to_stay_linked(game):
    project(without_packrat(game), data="web/ui-{n}", format="json")
    limit_pages(game)
    for number, name in enumerate(SPRITES):
        meta = {"image": f"ui-{number}.png", "related_multi_packs": [f"ui-{1 - number}.json"]}
        publish(game, f"web/ui-{number}", {name: SPRITES[name]}, top={"meta": meta})
    game.packrat("import", "ui.tps")
    text = (game.root / "packrat.toml").read_text()
    game.configure(text.replace("link_pages = true", "link_pages = false"))
    assert "ui-1.json: was linked to" in game.packrat("import", "--replace", fails=True).output
    game.configure(text)
    game.packrat("import", "--replace")
    meta = json.loads((game.root / "web/ui-0.json").read_bytes())["meta"]
    assert meta["related_multi_packs"] == ["ui-1.json"]

    game.configure(text + "hashed_names = true\n")
    game.doit()
    (first,) = (game.root / "web").glob("ui-0.*.json")
    assert "Unpacked 2 sprites" in game.packrat("unpack", first, "back").output


def test_a_table_that_fails_its_trial_is_laid_to_its_project(old):
    limit_pages(old)
    (error,) = old.packrat("import", "ui.tps", fails=True).errors
    assert "ui.tps: " in error
    assert "in the other tool" in error


@pytest.mark.parametrize("names", [("coin", "hero"), ("hero", "coin")])
def test_another_order_of_the_frames_is_told(old, names):
    publish(old, sprites={name: SPRITES[name] for name in names})
    output = old.packrat("import", "--replace", "ui.tps").output
    assert ("in another order" in output) == (names[0] == "hero")


def test_another_scale_for_pixi_needs_force(old):
    project(old, format="pixijs4")
    publish(old, top={"meta": {"image": "ui.png", "scale": "2"}})
    assert "hero: 1, was 2" in old.packrat("import", "--replace", "ui.tps", fails=True).output


def test_a_lost_pivot_in_the_centre_is_a_change_for_starling(old):
    os.remove(old.root / "ui-art/coin.png")
    old.write(
        "ui.tps",
        tps(
            dataFormat="sparrow",
            dataFileNames=data_file("web/ui.xml"),
            fileLists={"default": {"files": ["ui-art"]}},
        ),
    )
    hero = '<SubTexture name="hero" x="0" y="0" width="12" height="10" pivotX="6" pivotY="5"/>'
    old.write("web/ui.xml", f'<TextureAtlas imagePath="ui.png">{hero}</TextureAtlas>')
    assert "hero: (0, 0), was (0.5, 0.5)" in old.packrat("import", "ui.tps").output


def test_an_earlier_rescue_is_kept(old):
    old.packrat("import", "--replace", "ui.tps")
    first = files(old.root / ".packrat/rescued/web")
    publish(old, sprites=dict(reversed(SPRITES.items())))
    second = files(old.root / "web")
    old.packrat("import", "--replace")
    rescued = files(old.root / ".packrat/rescued/web")
    assert (rescued["ui.png"], rescued["ui.2.png"]) == (first["ui.png"], second["ui.png"])


def test_nothing_is_replaced_unless_it_has_been_rescued(old):
    old.write(".packrat/rescued", "in the way")
    before = files(old.root)
    assert "cannot be copied" in old.packrat("import", "--replace", "ui.tps", fails=True).errors[0]
    assert files(old.root) == before


def test_an_output_that_cannot_be_written_leaves_no_config(old):
    old.write("web/.packrat-staging", "in the way")
    before = files(old.root)
    assert "cannot be written" in old.packrat("import", "--replace", "ui.tps", fails=True).errors[0]
    assert files(old.root) == before


@pytest.mark.trial
@pytest.mark.parametrize("renames", range(1, 9))
def test_a_killed_replacement_loses_nothing_and_can_be_repeated(old, renames):
    before = files(old.root / "web")
    script = (
        "import itertools, os; from packrat_tasks.cli import main\n"
        "replace, calls = os.replace, itertools.count(1)\n"
        f"os.replace = lambda *a: os._exit(9) if next(calls) == {renames} else replace(*a)\n"
        "main(['import', '--replace', 'ui.tps'])"
    )
    done = subprocess.run([sys.executable, "-c", script], cwd=old.root, capture_output=True)
    assert done.returncode == 9
    old.packrat("import", "--replace", "ui.tps")
    assert files(old.root / ".packrat/rescued/web").items() >= before.items()
    assert is_current(old)


def test_a_link_out_of_the_project_is_not_followed(old, tmp_path):
    (old.root / "web").rename(tmp_path / "elsewhere")
    os.symlink(tmp_path / "elsewhere", old.root / "web")
    before = files(tmp_path / "elsewhere")
    assert "outside" in old.packrat("import", "--replace", "ui.tps", fails=True).errors[0]
    assert files(tmp_path / "elsewhere") == before


def test_what_most_projects_share_is_written_once(game):
    without_packrat(game)
    for name, format in (("a", "json-array"), ("b", "json"), ("c", "json")):
        project(game, name, f"web/{name}", format=format)
    game.packrat("import", "--replace", "a.tps", "b.tps", "c.tps")
    written = config(game)
    assert written["output"] == "web"
    assert written["atlas"]["b"] == {"sources": ["b-art"]}
    frames = (json.loads((game.root / f"web/{name}.json").read_text())["frames"] for name in "ab")
    assert list(map(type, frames)) == [list, dict]


def test_two_projects_cannot_write_one_file(game):
    for name in "ab":
        project(game, name)
    (error,) = game.packrat("import", "a.tps", "b.tps", fails=True).errors
    assert "b.tps: it and a.tps both write web/ui.png" in error


def test_two_phaser_atlases_may_number_their_sprites_alike(game):
    without_packrat(game)
    for name in "ab":
        project(game, name, f"web/{name}", {"run_1": noise(1), "run_2": noise(2)}, "phaser")
    game.packrat("import", "--replace", "a.tps", "b.tps")
    assert is_current(game)


def test_a_config_keeps_its_text_and_its_atlases_and_lends_no_defaults(game):
    text = (
        '\ufeff# Mine\r\noutput = "web"  # served\r\n\r\n[defaults]\r\nscales = [1, 2]\r\n'
        'page_link = "/cdn/"  # far\r\nexclude = "co*"\r\n\r\n'
        '[[defaults.sprite]]\r\nmatch = "*"\r\npivot = [0, 1]\r\n\r\n'
        '[atlas.ui]  # taken\r\nsources = ["art"]\r\n# The end'
    )
    game.configure(text)
    game.draw("one", noise(1))
    game.draw("copy", noise(2))
    game.doit()
    before = files(game.root / "web")
    project(game, data="web/old/ui")
    publish(game, "web/old/ui")
    assert "all the same" in game.packrat("import", "--replace", "ui.tps").output
    after = (game.root / "packrat.toml").read_bytes().decode()
    assert set(text.split("\r\n")) <= set(after.split("\r\n"))
    assert after.count("\n") == after.count("\r\n")
    assert is_current(game)
    assert files(game.root / "web").items() > before.items()
    assert files(game.root / "web/old").keys() == {"ui.json", "ui.png"}


def test_a_top_level_key_stays_out_of_the_tables(game):
    game.configure("# Mine\ndefaults.padding = 4\n\n[profile.release]\neffort = 'best'\n")
    project(game)
    game.packrat("import", "ui.tps")
    assert config(game)["output"] == "web"
    assert config(game)["profile"] == {"release": {"effort": "best"}}


def test_a_later_import_into_another_folder_leaves_the_earlier_files_in_place(old):
    old.packrat("import", "--replace", "ui.tps")
    before = files(old.root / "web")
    del before["ui.manifest.json"]
    project(old, "fx", "data/fx")
    publish(old, "data/fx")
    old.packrat("import", "fx.tps")
    old.packrat("import", "--replace")
    assert files(old.root / "web") == before
    assert (old.root / "data/fx.json").exists()
    assert is_current(old)


@pytest.mark.parametrize("replaces_at_once", [False, True])
def test_a_hand_written_output_is_widened_and_every_atlas_keeps_its_place(game, replaces_at_once):
    game.configure(
        '[defaults]\nformats = ["pixi", "godot", "css"]\n[atlas.a]\nsources = ["art"]\n'
        '[atlas.b]\nsources = ["art"]\nformats = ["phaser"]\nmax_size = 20\nscales = [1, 0.5]\n'
    )
    game.draw("one", noise(1))
    game.draw("two", noise(2))
    game.doit()
    before = {k: v for k, v in files(game.root / "build").items() if "manifest" not in k}
    project(game)
    publish(game)
    if not replaces_at_once:
        assert '`output` is now "."' in game.packrat("import", "ui.tps").output
        game.doit("--continue", fails=True)
    game.packrat("import", "--replace", "ui.tps")
    assert files(game.root / "build") == before
    assert files(game.root / "web").keys() == {"ui.json", "ui.png"}
    assert is_current(game)


@pytest.mark.parametrize(
    "line", ['bundles = "pixi"', "defaults.hashed_names = true", 'profile.release.output = "dist"']
)
def test_an_output_that_the_game_depends_on_is_not_widened(game, line):
    game.configure(f'{line}\n[atlas.a]\nsources = ["art"]\nformats = ["pixi"]\n')
    game.draw("one", noise(1))
    project(game)
    before = files(game.root)
    assert "does not hold web" in game.packrat("import", "ui.tps", fails=True).errors[0]
    assert files(game.root) == before


@pytest.mark.parametrize("is_damaged", [False, True])
def test_what_was_not_compared_is_replaced_only_by_force(old, is_damaged):
    old.write("web/ui.json", "{") if is_damaged else os.remove(old.root / "web/ui.json")
    assert "add --force" in old.packrat("import", "ui.tps").output
    before = files(old.root)
    assert "not be compared" in old.packrat("import", "--replace", fails=True).errors[0]
    assert files(old.root) == before
    old.packrat("import", "--replace", "--force")
    assert (old.root / ".packrat/rescued/web/ui.png").read_bytes() == before["web/ui.png"]


def test_a_sprite_that_has_the_name_of_the_page_is_not_replaced(game):
    project(without_packrat(game), data="ui-art/hero")
    before = files(game.root)
    game.packrat("import", "--replace", "ui.tps", fails=True)
    assert files(game.root) == before


def test_normal_maps_are_compared(old):
    maps = {name: noise(9, *pixels.shape[1::-1]) for name, pixels in SPRITES.items()}
    publish(old, "web/ui_n", maps)
    os.remove(old.root / "web/ui_n.json")
    for name, pixels in maps.items():
        old.write(f"ui-art/{name}_n.png", png(pixels))
    text = (old.root / "ui.tps").read_text()
    old.write("ui.tps", text.replace("</struct>", "<key>packNormalMaps</key><true/></struct>"))
    assert "2 sprites compared, all the same" in old.packrat("import", "ui.tps").output

    holed, hidden = SPRITES["coin"].copy(), maps["coin"].copy()
    holed[2, 2] = hidden[2, 2] = 0  # Packrat's page is flat there, but nothing is drawn.
    old.write("ui-art/coin.png", png(holed))
    publish(old, sprites=SPRITES | {"coin": holed})
    publish(old, "web/ui_n", maps | {"coin": hidden})
    os.remove(old.root / "web/ui_n.json")
    assert "2 sprites compared, all the same" in old.packrat("import", "ui.tps").output

    old.write("ui-art/coin_n.png", png(noise(8, 6, 6)))
    assert "coin: its normal map is off" in old.packrat("import", "ui.tps").output

    text = (old.root / "packrat.toml").read_text()
    old.configure(text.replace('maps = { normal = "{name}_n" }', 'exclude = "*_n.png"'))
    assert "lost normal maps" in old.packrat("import", "--replace", fails=True).errors[0]


def test_settings_of_no_effect_are_listed_apart(old):
    used, _, rest = old.packrat("import", "ui.tps").output.partition("of no effect here:")
    assert "trimSpriteNames" in used
    assert "fileFormatVersion" in rest


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("ui-art/hero.png", "no picture"),
        ("dodo.py", "def ("),
        ("packrat.toml", "[atlas"),
        ("packrat.toml", 'output = "../far"'),
        ("packrat.toml", 'atlas = { a = { sources = ["art"] } }'),
    ],
)
def test_an_error_leaves_the_project_as_it_was(game, file, content):
    project(game, data="build/atlases/ui")
    game.write(file, content)
    before = files(game.root)
    assert file in game.packrat("import", "--replace", "ui.tps", fails=True).errors[0]
    assert files(game.root) == before


def test_it_needs_something_to_import(game):
    assert game.packrat("import", fails=True).status == 2
    assert "has been imported" in game.packrat("import", "--replace", fails=True).errors[0]


@pytest.mark.trial
def test_the_benchmark_gives_a_ratio(game):
    for seed in range(4):
        game.draw(f"s{seed}", noise(seed))
    command = ["-m", "benchmarks.importing", "--runs", "1", "--projects", "2", game.art]
    done = subprocess.run([sys.executable, *command], cwd=REPO, capture_output=True, text=True)
    (row,) = (line.strip("|").split("|") for line in done.stdout.splitlines() if "art" in line)
    assert int(row[1]) == 2
    assert float(row[4]) > 0
