"""What git leaves in a work tree: incomplete checkouts, other branches' files, and merges."""

import shutil

import pytest
from support.game import ATLAS, noise
from support.repository import clone, commit, git

LISTINGS = [
    'sources = "art"',
    'sources = "art/**/*.png"',
    'sources = ["art/ui", "art/foes/small"]\nallow_empty = true',
    'sources = ["art/ui", "art/foes/*/*.png"]\nallow_empty = true',
    'each = "art/*"',
    'each = "art/*/"',
    'each = "art/*/*"',
]


@pytest.fixture(autouse=True)
def needs_git(program):
    program("git")


def assert_refused_and_untouched(checkout, words):
    errors = checkout.doit("--continue", fails=True).errors
    assert {error.split(": ")[1].split("/")[1] for error in errors} == {"foes"}
    assert words in errors[0]
    assert git(checkout.root, "status", "--short") == ""


@pytest.mark.parametrize("listing", LISTINGS)
def test_an_unfetched_submodule_is_an_error(game, tmp_path, listing):
    game.draw("ui/ok", noise(1))
    game.draw("../../foes/small/bat", noise(2))
    commit(tmp_path / "foes")
    commit(game.root)
    git(game.root, "submodule", "add", tmp_path / "foes", "art/foes")
    game.configure(f"[atlas.a]\n{listing}\n")
    game.doit()
    commit(game.root)
    checkout = clone(game, tmp_path / "clone")
    assert_refused_and_untouched(checkout, "git submodule update")
    git(checkout.root, "submodule", "update", "--init")
    checkout.doit()
    assert checkout.outputs() == game.outputs()


@pytest.mark.parametrize("listing", LISTINGS)
def test_a_link_checked_out_as_text_is_an_error(game, tmp_path, listing):
    game.draw("ui/ok", noise(1))
    game.draw("../common/small/bat", noise(2))
    (game.art / "foes").symlink_to("../common")
    game.configure(f"[atlas.a]\n{listing}\n")
    game.doit()
    commit(game.root)
    checkout = clone(game, tmp_path / "clone", "-c", "core.symlinks=false")
    assert_refused_and_untouched(checkout, "checked out as a text file")


@pytest.mark.parametrize("listing", LISTINGS)
def test_art_outside_a_sparse_checkout_is_an_error(game, tmp_path, listing):
    for n, name in enumerate(("ui/ok", "foes/small/bat", "../docs/shot")):
        game.draw(name, noise(n))
    game.configure(f"[atlas.a]\n{listing}\n")
    game.doit()
    commit(game.root)
    git(game.root, "sparse-checkout", "set", "build", "art/ui")
    assert_refused_and_untouched(game, "git sparse-checkout add")
    git(game.root, "sparse-checkout", "add", "art/foes")
    assert set(game.doit().outcomes.values()) <= {"up-to-date"}


def test_empty_folders_and_short_notes_are_no_stand_ins(game):
    game.draw("ok", noise(1))
    (game.art / "later").mkdir()
    game.write(".gitmodules", '[submodule "engine"]\n\tpath = engine\n')
    game.write("LICENSE", "CC0")
    game.write("art/LICENSE", "../LICENSE")
    game.write("art/TODO", "later\n")
    assert game.bake().names == ["ok"]


@pytest.mark.parametrize("tracked", [True, False], ids=["committed outputs", "ignored outputs"])
@pytest.mark.parametrize("on_main", ["", '[atlas.ui]\nsources = "art"\nformats = "lua"\n'])
def test_a_hand_written_file_of_another_branch_stays(game, tracked, on_main):
    game.draw("s", noise(1))
    game.configure(ATLAS + on_main)
    game.doit() if tracked else None
    by_hand = game.write("build/atlases/ui.json", "by hand")
    commit(game.root)
    game.write(".git/info/exclude", "" if tracked else "build\n")
    git(game.root, "checkout", "-qb", "migrate")
    git(game.root, "rm", by_hand)
    game.configure(ATLAS + '[atlas.ui]\nsources = "art"\n')
    game.doit() if tracked else None
    commit(game.root)
    game.doit()
    git(game.root, "checkout", "-q", "main")
    game.doit()
    assert game.outputs() == game.clean_outputs() | {"ui.json": b"by hand"}


def test_a_record_does_not_let_a_hand_written_file_be_replaced(game):
    game.draw("s", noise(1))
    game.doit()
    shutil.rmtree(game.out)
    game.write("build/atlases/a.json", "by hand")
    (error,) = game.doit(fails=True).errors
    assert "a.json: Packrat did not write this file" in error
    game.doit("clean")
    assert game.outputs() == {"a.json": b"by hand"}


def test_worktrees_that_share_a_cache_keep_their_own_files(game, tmp_path):
    game.draw("s", noise(1))
    commit(game.root)
    other = clone(game, tmp_path / "other")
    shared = {"PACKRAT_CACHE": str(tmp_path / "cache")}
    other.configure('output = "public"\n[atlas.ui]\nsources = "art"\n')
    other.doit(**shared)
    for name in ("public/ui.json", "build/atlases/ui.json"):
        game.write(name, (other.root / "public/ui.json").read_bytes())
    game.doit(**shared)
    other.doit(**shared)
    assert (game.root / "public/ui.json").exists()
    assert set(game.outputs()) == {"a.png", "a.json", "a.manifest.json", "ui.json"}


@pytest.mark.parametrize(
    "settings",
    [
        {"formats": "godot"},
        {"formats": "godot", "stable": True},
        {"formats": ["json-array", "libgdx"], "max_size": 40, "number_pages": True},
        {"formats": ["pixi"], "max_size": 40, "number_pages": True, "image": ["webp", "png8"]},
        {"formats": ["json-array"], "max_size": 40, "number_pages": True, "image": "jpeg"},
    ],
    ids=str,
)
@pytest.mark.parametrize("side", ["ours", "theirs"])
def test_a_fresh_clone_bakes_after_a_merge_that_took_one_side(game, tmp_path, settings, side):
    def add(*names):
        for name in names:
            game.draw(name, noise(ord(name), 30, ord(name) - 70))
        game.doit()
        commit(game.root)

    game.set(**settings)
    add("e")
    git(game.root, "checkout", "-qb", "other")
    add("b")
    git(game.root, "checkout", "-q", "main")
    add("c", "d")
    git(game.root, "merge", f"-X{side}", "other")
    checkout = clone(game, tmp_path / "clone", "--depth", "1")
    checkout.doit()
    checkout.assert_equals_clean_build()


@pytest.mark.parametrize("hashed", [True, False])
def test_what_only_the_other_side_of_a_merge_listed_is_removed(game, tmp_path, hashed):
    game.draw("s", noise(1, 30, 30))
    game.set(max_size=30, hashed_names=hashed, formats=["json-array", "godot"])
    game.doit()
    branch = game.checkout(tmp_path / "branch")
    game.draw("s", noise(3, 30, 30))
    game.draw("t", noise(2, 30, 30))
    game.doit()
    game.draw("s", noise(1, 30, 30))
    (game.art / "t.png").unlink()
    shutil.rmtree(game.root / ".packrat")
    shutil.rmtree(game.out / "a")
    branch.doit()
    shutil.copytree(branch.out, game.out, dirs_exist_ok=True)
    page = next(data for name, data in branch.outputs().items() if name.endswith(".png"))
    mine = {"a_7.png": page, "a.backup.png": page + b"\0", "a_1.notes.json": b'["a_1.png"]'}
    for name, data in mine.items():
        (game.out / name).write_bytes(data)
    game.doit()
    left = game.outputs().items() - branch.outputs().items() - mine.items()
    assert (left, mine.items() <= game.outputs().items()) == (set(), True)


@pytest.mark.parametrize(
    "format",
    [
        "css",
        "typescript",
        "json-hash",
        "phaser",
        "starling",
        "cocos2d",
        "libgdx",
        "lua",
        "c",
        "godot",
    ],
)
def test_a_clone_bakes_after_a_merge_has_lost_a_new_formats_lines(game, tmp_path, format):
    for n in range(3):
        game.draw(f"s{n}x", noise(n))
    game.bake(formats=["json-array", format])
    branch = game.checkout(tmp_path / "branch")
    for folder in (game, branch):
        folder.draw("new", noise(9, 20, 30))
    branch.bake()
    shutil.copytree(branch.out, game.out, dirs_exist_ok=True)
    shutil.rmtree(game.root / ".packrat")
    game.doit()
    game.assert_equals_clean_build()


@pytest.mark.parametrize(
    "listing", ['sources = "art"', 'sources = "art/*/*.png"', 'each = "art/*"']
)
@pytest.mark.parametrize("left", [None, "desktop.ini"])
def test_a_submodule_without_its_folder_or_with_only_litter_is_unfetched(game, listing, left):
    game.draw("ui/ok", noise(1))
    game.write(".gitmodules", '[submodule "foes"]\n\tpath = art/foes\n')
    game.write(f"art/foes/{left}", "") if left else None
    game.configure(f"[atlas.a]\n{listing}\n")
    (error,) = game.doit(fails=True).errors
    assert "art/foes: this git submodule has not been fetched" in error


@pytest.mark.parametrize("target", ["../common", "/mnt/studio/ui"])
def test_a_link_as_text_may_have_any_name_and_target(game, target):
    game.draw("ok", noise(1))
    game.write("art/ui.common", target)
    assert "art/ui.common: this is a link to a folder" in game.doit(fails=True).errors[0]
