"""`page_name`, `descriptor_name` and `page_link`."""

import json

import pytest
from support import aseprite_files as ase
from support.game import ATLAS, margin, noise, rgba

PATTERNS = {
    "page_name": "img/{atlas}-{n}{variant}",
    "descriptor_name": "data/{atlas}.{n1}{variant}",
}


def two_pages(game):
    game.draw("p", noise(1))
    game.draw("q", noise(2))


def image_of(game, path):
    return json.loads((game.out / path).read_bytes())["meta"]["image"]


def test_pages_and_descriptors_follow_their_patterns(game):
    two_pages(game)
    game.set(
        **PATTERNS, max_size=16, scales=[1, 0.25], formats=["json-array", "phaser", "typescript"]
    )
    game.doit()
    whole = [f"data/a{v}.{kind}.json" for v in ("", "@0.25x") for kind in ("phaser", "anims")]
    assert set(game.outputs()) == {
        *("img/a-0.png", "img/a-1.png", "img/a-0@0.25x.png", "a.manifest.json", "data/a.ts"),
        *("data/a.1.json", "data/a.2.json", "data/a.1@0.25x.json", *whole),
    }
    assert image_of(game, "data/a.2.json") == "../img/a-1.png"


@pytest.mark.parametrize(
    ("prefix", "expected"),
    [("", "a%20b.png"), ("https://x.example/a b/", "https://x.example/a b/a%20b.png")],
)
def test_page_link_replaces_the_relative_path(game, prefix, expected):
    game.draw("s", noise(1))
    game.set(page_name="img/a b", page_link=prefix, formats="pixi")
    game.doit()
    assert image_of(game, "a.pixi.json") == expected
    game.draw("s", noise(2))
    assert "changed s" in game.packrat("check", fails=True).output


def test_a_history_of_patterns_and_edits_ends_equal_to_a_clean_build(game):
    two_pages(game)
    history = [
        {}, PATTERNS, PATTERNS | {"max_size": 16, "hashed_names": True},
        {"page_name": "{variant}/x/{n}", "formats": "godot", "descriptor_name": "res/all"}, {},
    ]  # fmt: skip
    for seed, settings in enumerate(history, 3):
        game.set(**settings)
        game.doit()
        game.draw("p", noise(seed))
        game.doit()
        game.assert_equals_clean_build()
    assert not (game.out / "img").exists()


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ('page_name = "../{atlas}"', "below `output`"),
        ('page_name = "/tmp/{atlas}"', "below `output`"),
        ('descriptor_name = "{atlas}.json"', "Leave out `.json`"),
        ('page_name = "{name}"', "Use only {atlas}"),
        ('page_name = "{n}{n1}"', "number once"),
        ('descriptor_name = "{n}"', "cannot write .json"),
        ('descriptor_name = "{atlas}.manifest"', "which is a manifest's name"),
        ('page_name = "{atlas}"\nscales = [1, 2]', "Put {variant}"),
        ('variants = [{ name = "/../../x" }]', "cannot write a/../../x"),
        ('variants = [{}, { name = "_1" }]', "could both be a_1"),
        ('page_name = "B"\n[atlas.b]\nsources = "art"', "`a` and `b` could both write"),
        ('page_name = "x{n}"\n[atlas.x12]\nsources = "art"', "could both write x12.png"),
    ],
)
def test_a_bad_pattern_is_an_error_at_load(game, keys, words):
    game.draw("s", noise(1))
    game.configure(ATLAS + keys)
    (error,) = game.doit("list", fails=True).errors
    assert words in error


@pytest.mark.parametrize("key", ["page_name", "descriptor_name"])
@pytest.mark.parametrize("hashed", [False, True])
def test_a_pattern_without_a_number_allows_one_page(game, key, hashed):
    two_pages(game)
    game.set(**{key: "sheet"}, hashed_names=hashed)
    game.doit()
    before = game.outputs()
    game.set(**{key: "sheet"}, hashed_names=hashed, max_size=16)
    (error,) = game.doit(fails=True).errors
    assert f"It needs 2 pages, so add {{n}} to `{key}`" in error
    assert game.outputs() == before


def test_atlases_may_swap_or_hand_over_their_names(game):
    game.draw("s", noise(1))
    game.draw("../other/t", noise(1))
    table = '[atlas.{}]\nsources = "{}"\npage_name = "{}"\ndescriptor_name = "{}"\n'
    for first, names in [("a", "xy"), ("a", "yx"), ("renamed", "yx"), ("renamed", "xz")]:
        one, other = (
            table.format(first, "art", *names[0] * 2),
            table.format("b", "other", *names[1] * 2),
        )
        game.configure(one + other)
        game.doit()
        game.assert_equals_clean_build()


def test_a_users_file_under_a_patterned_name_is_kept(game):
    game.draw("s", noise(1))
    theirs = game.write("build/atlases/img/sheet.png", b"theirs")
    game.set(page_name="img/sheet")
    assert "Packrat did not write this file" in game.doit(fails=True).errors[0]
    assert theirs.read_bytes() == b"theirs"


def test_pages_beside_their_sources_are_never_art(game):
    game.write("art/dice.aseprite", ase.animation([noise(1), noise(2)]))
    names = 'page_name = "art/{match}"\ndescriptor_name = "art/{match}"\n'
    game.configure(f'output = "."\n[atlas.sheets]\neach = "art/*"\n{names}')
    game.doit()
    assert {path.name for path in game.art.iterdir()} == {"dice.aseprite", "dice.png", "dice.json"}
    assert game.doit().outcomes == {"sheets/dice": "up-to-date"}
    game.doit("clean")
    assert [path.name for path in game.art.iterdir()] == ["dice.aseprite"]


@pytest.mark.parametrize("art", ['each = "art/*"', 'sources = "art"'])
@pytest.mark.parametrize("output", [".", "art"])
def test_pages_among_the_art_survive_another_output_and_go_with_their_pattern(game, art, output):
    game.draw("s.gif", noise(1))
    table, place = f"[atlas.a]\n{art}\n", "art/" * (output == ".")
    pattern = f'page_name = "{place}pages/{{match}}"\n[profile.r]\noutput = "dist"'
    game.configure(f'output = "{output}"\n{table}{pattern}')
    game.doit()
    for run in game.doit("profile=r"), game.doit(PACKRAT_OUTPUT="other"):
        assert [line["sources"] for line in run.lines] == [1]
    game.configure(table)
    game.doit()
    assert [path.name for path in game.art.iterdir()] == ["s.gif"]


def test_a_pattern_may_not_take_the_name_of_the_bundles(game):
    game.configure(f'bundles = "pixi"\n{ATLAS}descriptor_name = "bundles"')
    assert "would both write bundles.json" in game.doit("list", fails=True).errors[0]


def test_a_combined_sheet_is_black_where_it_is_transparent(game):
    game.write("art/dice.aseprite", ase.animation([margin(noise(1), left=2)]))
    game.configure(ATLAS + 'formats = [{ format = "aseprite", combined = true }]')
    game.doit()
    page = rgba(game.out / "a.png")
    assert page.shape == (16, 18, 4)
    assert not page[:, :2].any()


def test_art_is_not_hidden_by_a_page_of_its_name_in_another_folder(game):
    game.draw("hero", noise(1))
    game.draw("foe", noise(2))
    game.configure(f'output = "art"\n{ATLAS}page_name = "pages/hero"\n')
    game.doit()
    again = game.doit()["a"]
    assert (again["outcome"], again["sources"]) == ("up-to-date", 2)


def test_patterned_files_pass_through_the_shared_cache(game, tmp_path):
    two_pages(game)
    game.set(**PATTERNS, hashed_names=True, max_size=16, formats=["json-array", "godot"])
    remote = {"PACKRAT_REMOTE": str(tmp_path / "remote")}
    game.doit(**remote, PACKRAT_REMOTE_MODE="write")
    other = game.checkout(tmp_path / "other")
    assert other.doit(**remote).outcomes == {"a": "restored"}
    assert other.outputs() == game.outputs()


def test_a_merge_that_kept_one_manifest_leaves_no_hashed_strays(game):
    game.draw("s", noise(1))
    game.set(**PATTERNS, hashed_names=True)
    game.doit()
    theirs = game.outputs()
    game.draw("s", noise(2))
    game.doit()
    for path, data in theirs.items():
        game.write(f"build/atlases/{path}", data)
    (game.root / ".packrat/cache-1.sqlite").unlink()
    game.draw("s", noise(3))
    game.doit()
    game.assert_equals_clean_build()
