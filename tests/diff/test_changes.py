"""`packrat diff` tells each kind of change to a sprite, from the art and the config alone."""

import re

import pytest
from support.aseprite_files import animation, cel, frame, key, layer, slice_, sprite, tag, tags
from support.diffing import changes, commit_all, dabbed, document
from support.game import ATLAS, flat, margin, noise
from support.repository import git


@pytest.fixture
def game(game):
    for seed, name in enumerate(["one", "two", "walk_1", "walk_2"]):
        game.draw(name, margin(noise(seed), 1, 2))
    commit_all(game.root)
    return game


def test_it_lists_what_changed_and_not_what_only_moved(game):
    assert game.packrat("diff", "--exit-code").output.startswith("No sprite changed")
    game.draw("one", margin(noise(0), 1, 2), compress_level=0)
    game.draw("big", noise(9, 90, 90))
    game.draw("two", noise(1, 8, 8))
    game.draw("walk_1", margin(dabbed(noise(2)), 1, 2))
    (game.art / "walk_2.png").rename(game.art / "stand.png")
    assert game.packrat("diff", "--exit-code", fails=True).output.splitlines() == [
        "a:",
        "  added   big",
        "  renamed stand (was walk_2)",
        "  changed two (pixels, size 17x18 to 8x8)",
        "  changed walk_1 (pixels)",
        "Sprites between HEAD and the work tree: 1 added, 1 renamed, 2 changed.",
    ]
    commit_all(game.root)
    assert changes(game, "HEAD", "HEAD~1")["big"] == "removed"


def test_settings_count_only_if_they_change_a_sprite(game):
    rules = '[[atlas.a.sprite]]\nmatch = "one"\npivot = [0, 1]\nnine_slice = [1, 1, 1, 1]\n'
    rules += '[[atlas.a.sprite]]\nmatch = "walk_2"\nduration = 50\n'
    game.configure(f'{ATLAS}trim = false\nimage = "webp"\nscales = [0.5, 1]\nmesh = true\n{rules}')
    assert changes(game) == {"one": "pivot slices", "walk_2": "timing"}


def test_a_rename_is_told_through_a_repaint(game):
    (game.art / "one.png").unlink()
    game.draw("uno", margin(dabbed(noise(0)), 1, 2))
    git(game.root, "mv", "art/two.png", "art/dos.png")
    game.draw("dos", noise(7))
    (game.art / "walk_1.png").unlink()
    game.draw("other", margin(noise(8), 1, 2))
    assert changes(game) == {
        "uno": "renamed pixels one",
        "dos": "renamed pixels size two",
        "walk_1": "removed",
        "other": "added",
    }


@pytest.mark.trial
def test_a_rename_is_followed_through_commits(game):
    git(game.root, "mv", "art/two.png", "art/dos.png")
    commit_all(game.root)
    game.draw("dos", margin(noise(7), 1, 2))
    commit_all(game.root)
    assert changes(game, "HEAD~2..") == {"dos": "renamed pixels two"}


@pytest.mark.trial
def test_an_animation_that_plays_differently_retimes_its_frames(game):
    game.configure(ATLAS + '[atlas.a.animations]\nblink = ["one", "two"]\n')
    commit_all(game.root)
    game.configure(ATLAS + '[atlas.a.animations]\nblink = ["two", "one"]\n')
    game.draw("walk_3", noise(5))
    assert changes(game) == {"one": "timing", "two": "timing", "walk_3": "added"}


@pytest.mark.trial
def test_layers_maps_and_linked_pictures(game):
    def draw(seed):
        cels = cel(0, noise(20)), cel(1, noise(seed))
        game.write(
            "art/hero.aseprite", sprite(frame(layer("body"), layer("hat"), *cels), size=(16, 16))
        )
        game.draw("one_n", margin(noise(seed + 1), 1, 2))
        game.draw("../photos/p", noise(seed + 2))

    image = '<image href="../photos/p.png" width="16" height="16"/>'
    game.write(
        "art/card.svg",
        f'<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16">{image}</svg>',
    )
    game.configure(ATLAS + 'split_layers = true\nmaps = { normal = "{name}_n" }\n')
    draw(30)
    commit_all(game.root)
    draw(40)
    expected = {"card": "pixels", "hero/hat": "pixels", "one": "pixels"}
    assert changes(game) == expected
    commit_all(game.root)
    draw(50)
    assert changes(game, "HEAD~1", "HEAD") == expected


@pytest.mark.trial
def test_atlases_come_and_go_and_a_profile_may_be_new(game):
    game.draw("../levels/cave/rock", noise(5))
    game.configure(config := ATLAS + '[atlas.levels]\neach = "levels/*"\n')
    commit_all(game.root)
    (game.root / "levels/cave").rename(game.root / "levels/mine")
    game.configure(config + '[profile.hd.atlas.a]\nexclude = "two.png"\n')
    moved = {"levels/cave:rock": "removed", "levels/mine:rock": "added"}
    assert changes(game) == moved
    assert changes(game, "--profile", "hd") == moved | {"two": "removed"}
    assert changes(game, "HEAD", "profile=hd") == moved | {"two": "removed"}


@pytest.mark.trial
def test_markdown_has_the_totals_of_a_real_bake(game):
    def baked():
        game.doit()
        return sum(len(data) for path, data in game.outputs().items() if "manifest" not in path)

    game.set(max_size=40, stable=True)
    before, pages = baked(), len(game.read().pages)
    commit_all(game.root)
    game.draw("big", noise(9, 36, 36))
    row = re.search(r"\| `a` \| (.*)", game.packrat("diff", "--markdown").output)[1]
    after = baked()
    assert row.startswith(
        f"{pages + 1} (+1) | {after / 1024:.1f} KiB (+{(after - before) / 1024:.1f} KiB)"
    )
    assert row.endswith(f"(+{36 * 36 * 4 / 1024:.1f} KiB) |")


@pytest.mark.trial
def test_names_stay_text_and_markdown_fits_a_comment(game):
    game.draw("`a|b` <i> @me #1\n\x1b", flat(255))
    assert "added   `a|b` <i> @me #1\\x0a\\x1b\n" in game.packrat("diff").output
    assert document(game)["changes"][0]["sprite"] == "`a|b` <i> @me #1\n\x1b"
    game.draw("x" * 200, noise(1, 40, 40))
    game.configure(ATLAS + '[[atlas.a.sprite]]\nmatch = "xx*"\ngrid = 2\n')
    text = game.packrat("diff", "--markdown").output
    assert "| `a` | `` `a\\|b` <i> @me #1\\n\\x1b `` | added |\n" in text
    assert len(text.encode()) < 65_536
    assert text.count("| added |") + int(re.search(r"And (\d+) more sprites", text)[1]) == 401


@pytest.mark.trial
def test_an_aseprite_files_slices_tags_and_durations(game):
    def draw(*, pivot=(1, 1), width=4, direction="forward", last=100, name="run"):
        chunks = (
            slice_("feet", key(0, (0, 0, width, 4), pivot=pivot)),
            tags(tag(name, 0, 1, direction)),
        )
        images = [noise(seed) for seed in (10, 11, 12)]
        game.write("art/hero.aseprite", animation(images, *chunks, durations=[100, 100, last]))

    def found(**edits):
        draw(**edits)
        return [changes(game).get(f"hero_000{number}") for number in range(3)]

    draw()
    commit_all(game.root)
    assert found(pivot=(2, 2)) == ["pivot"] * 3
    assert found(width=5) == ["slices"] * 3
    assert found(last=40) == [None, None, "timing"]
    assert found(direction="reverse") == found(name="dash") == ["timing", "timing", None]
