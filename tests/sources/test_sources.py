"""Which files are found, and what their frames are called."""

import os
from itertools import product

import numpy as np
import pytest
from PIL import Image
from support import aseprite_files
from support.game import ATLAS, flat, noise
from support.image_files import saved

from packrat_tasks.base import globs


def draw_all(game, *names):
    for n, name in enumerate(names):
        game.draw(name, noise(n, 4, 4))


def animation(game, name, count=3, **options):
    frames = [Image.fromarray(flat((60 * n, 255, 0, 255))) for n in range(count)]
    game.draw(name, frames[0], save_all=True, append_images=frames[1:], **options)


@pytest.mark.parametrize(
    ("sources", "names"),
    [
        ('"art"', ["a", "ui/b", "ui/deep/c", "ui[old]/d"]),
        ('"./art/ui/"', ["b", "deep/c"]),
        ("'art\\ui'", ["b", "deep/c"]),
        ('"art/ui/deep/c.png"', ["c"]),
        ('"art/*.png"', ["a"]),
        ('"art/**/*.png"', ["a", "ui/b", "ui/deep/c", "ui[old]/d"]),
        ('"art/u?/*.png"', ["ui/b"]),
        ('"art/*/deep"', ["ui/deep/c"]),
        ('"art/ui[old]"', ["d"]),
        ('"art/ui[old]/*.png"', ["d"]),
        ('["art/ui", "art/ui/*.png", "art/a.png"]', ["a", "b", "deep/c"]),
        ('"../game/art/ui"', ["b", "deep/c"]),
    ],
)
def test_names_count_from_what_was_listed(game, sources, names):
    draw_all(game, "a", "ui/b", "ui/deep/c", "ui[old]/d")
    game.configure(f"[atlas.a]\nsources = {sources}\n")
    game.doit()
    assert game.read().names == names


def test_art_outside_the_project_can_be_listed_by_absolute_path(game, tmp_path):
    draw_all(game, "a")
    game.art.rename(tmp_path / "library")
    game.configure(f"[atlas.a]\nsources = ['{tmp_path}/library/*.png']\n")
    game.doit()
    assert game.read().names == ["a"]


@pytest.mark.parametrize(
    ("exclude", "names"),
    [
        ("draft_*", ["Draft_c", "ui/ok", "ui/wip/x", "wip/y"]),
        ("**/draft_*", ["Draft_c", "ui/ok", "ui/wip/x", "wip/y"]),
        ("wip", ["Draft_c", "draft_a", "ui/draft_b", "ui/ok"]),
        ("wip/", ["Draft_c", "draft_a", "ui/draft_b", "ui/ok"]),
        ("art/wip", ["Draft_c", "draft_a", "ui/draft_b", "ui/ok", "ui/wip/x"]),
        ("art/*.png", ["ui/draft_b", "ui/ok", "ui/wip/x", "wip/y"]),
        ("ui/wip", ["Draft_c", "draft_a", "ui/draft_b", "ui/ok", "wip/y"]),
        ("*/*.png", ["ui/wip/x"]),
        ("/ui/wip", ["Draft_c", "draft_a", "ui/draft_b", "ui/ok", "ui/wip/x", "wip/y"]),
        ("art/ui/**", ["Draft_c", "draft_a", "wip/y"]),
    ],
)
def test_exclude(game, exclude, names):
    draw_all(game, "Draft_c", "draft_a", "ui/draft_b", "ui/ok", "ui/wip/x", "wip/y")
    assert game.bake(exclude=[exclude]).names == names


@pytest.mark.parametrize(
    ("pattern", "matched", "unmatched"),
    [
        ("*.png", "a.png", "a.PNG"),
        ("a*", "ab", "a/b"),
        ("a/**/z", "a/z", "az"),
        ("a**z", "a/b/z", "a/b"),
        ("[a-c]x", "bx", "dx"),
        ("[!a]x", "bx", "ax"),
        ("a[!b]c", "axc", "a/c"),
        ("[z-a]", "[z-a]", "m"),
        ("a[+-9]c", "a.c", "a/c"),
        ("a[", "a[", "a"),
        ("a[]b", "a[]b", "ab"),
        ("(a|b).+", "(a|b).+", "a.+"),
        ("e\u0301*", "\u00e9x", "ex"),
    ],
)
def test_globs(pattern, matched, unmatched):
    assert globs.matcher((pattern,)).match(matched)
    assert not globs.matcher((pattern,)).match(unmatched)


def test_every_image_type_is_read_under_any_extension_in_any_letter_case(game):
    grey = Image.new("RGB", (8, 8), (128, 128, 128))
    kinds = ("PNG", "GIF", "WEBP", "JPEG", "BMP", "TGA", "TIFF")
    files = {kind: saved(grey, kind, lossless=True) for kind in kinds}
    files["Aseprite"] = aseprite_files.animation([grey.convert("RGBA")])
    extensions = ["PNG", "apng", "Gif", "webp", "JPG", "jpeg", "jfif", "bmp", "tga", "tif", "TIFF"]
    extensions += ["ASE", "aseprite"]
    for (kind, data), extension in product(files.items(), extensions):
        game.write(f"art/{kind}-as-{extension}.{extension}", data)
    baked = game.bake()
    assert len(baked.names) == len(files) * len(extensions)
    assert all((baked[name] == (128, 128, 128, 255)).all() for name in baked.names)


def test_scratch_files_the_output_and_the_cache_are_not_art(game):
    draw_all(game, "ok", ".hidden/x", ".ok.png", "._ok.png", "~$ok.png")
    for name in ("ok.png~", "ok.png.tmp", "notes.txt", "png", "Thumbs.db", "__MACOSX/._a.png"):
        game.write(f"art/{name}", "junk")
    game.configure('output = "art/out"\ncache = "art/cache"\n' + ATLAS)
    game.out = game.art / "out"
    game.doit()
    game.draw("cache/rescued/old", noise(1))
    assert game.doit()["a"]["outcome"] == "up-to-date"
    assert game.read().names == ["ok"]


def test_art_that_cannot_be_read_is_an_error_unless_its_export_lies_beside_it(game):
    draw_all(game, "ok", "hero", "other/boss")
    game.draw("panel.9.png", nine_patch())
    for master in ("hero.XCF", "panel.xcf"):
        game.write(f"art/{master}", "a master")
    assert not game.doit().warnings
    before = game.outputs()
    (game.art / "hero.png").unlink()
    game.write("art/boss.clip", "a master")
    errors = game.doit(fails=True).errors
    assert [error.split(": ")[1] for error in errors] == ["art/boss.clip", "art/hero.XCF"]
    assert "Export it as hero.png beside it" in errors[1]
    assert game.outputs() == before
    assert game.bake(exclude=["hero.XCF", "*.clip"]).names == ["ok", "other/boss", "panel"]


def nine_patch():
    pixels = np.pad(noise(1, 4, 4), ((1, 1), (1, 1), (0, 0)))
    pixels[0, 2] = pixels[2, 0] = (0, 0, 0, 255)
    return pixels


def test_a_folder_of_nothing_but_unreadable_art_gets_one_error(game):
    game.write("art/hero.eps", "%!PS")
    (error,) = game.doit(fails=True).errors
    assert "art/hero.eps: Packrat cannot read EPS" in error


@pytest.mark.parametrize(
    "folder", ["@eaDir", "#recycle", "$RECYCLE.BIN", "@Recycle", "__MACOSX", "node_modules"]
)
def test_other_programs_folders_are_skipped(game, folder):
    draw_all(game, "ui/ok", "recycler/bin", f"{folder}/x/thumb", f"ui/{folder}/ok")
    game.configure(ATLAS + '[atlas.b]\neach = "art/*"\n[atlas.c]\nsources = "art/**/*.png"\n')
    assert sorted(game.doit().outcomes) == ["a", "b/recycler", "b/ui", "c"]
    assert game.read("a").names == game.read("c").names == ["recycler/bin", "ui/ok"]


@pytest.mark.parametrize(
    "copy",
    [
        "hero (Studio's conflicted copy 2024-03-01).png",
        "hero (conflicted copy 2024-03-01 101500).png",
        "hero (Case Conflict).png",
        "hero (In Konflikt stehende Kopie von PC 2024-03-01).png",
        "hero (PC \u306e\u7af6\u5408\u30b3\u30d4\u30fc 2024-03-01).png",
        "hero (SFConflict art 2024-03-01-10-15-00).png",
        "hero.sync-conflict-20240301-101500-ABCDEFG.png",
        "hero_conflict-20240301-101500.png",
        "hero_PC_Mar-01-101500-2024_Conflict.png",
        "hero (conflicterende kopie van PC 2024-03-01).png",
        "hero (# Edit conflict 2024-03-01 abc123C #).png",
        "hero.png.conflict1.png",
        "hero-Studios-iMac.png",
        "hero [conflicted].png",
        "hero-DESKTOP-4F7K2QA.png",
        "hero-Studio's MacBook Pro.png",
        "hero_REMOTE_4127.png",
        "foes (Selective Sync Conflict)/bat.png",
    ],
)
@pytest.mark.parametrize("key", ['sources = "art"', 'each = "art/*"'])
def test_a_conflict_copy_is_an_error(game, copy, key):
    draw_all(game, "hero", copy)
    game.configure(f"[atlas.a]\n{key}\n")
    (error,) = game.doit(fails=True).errors
    assert f"art/{copy}: this is a sync tool's copy" in error


def test_names_that_only_resemble_a_conflict_copy_are_art(game):
    names = [
        "TURRET_BASE_101",
        "conflict",
        "face_conflicted",
        "icon-MacBook-Pro",
        "orc (1)",
        "tower_BASE_2",
        "war (conflict)",
    ]
    draw_all(game, *names)
    assert game.bake().names == names


def test_links_are_followed_without_looping(game):
    draw_all(game, "real/a", "../library/b")
    (game.art / "linked").symlink_to("../library")
    (game.art / "c.png").symlink_to("../library/b.png")
    (game.art / "real/up").symlink_to("..")
    (game.root / "library/back").symlink_to("../art")
    (game.art / "self").symlink_to("self")
    assert game.bake().names == ["c", "linked/b", "real/a"]
    game.draw("../library/b", noise(9))
    assert np.array_equal(game.bake()["c"], noise(9))


def test_frames_come_in_natural_order_with_composed_names(game):
    draw_all(game, "s10", "s2", "s02", "e\u0301", "a.b.png", "dir/s1")
    assert game.bake().names == ["a.b", "dir/s1", "s02", "s2", "s10", "\u00e9"]


def test_odd_names_stay_as_they_are_in_any_locale(game):
    names = [" a b ", "%s", "[x]", "{x}", "\u732b/\u306d", "\U0001f600"]
    draw_all(game, *names)
    game.shell(LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0")
    assert game.read().names == names
    assert game.doit()["a"]["outcome"] == "up-to-date"


@pytest.mark.parametrize(("stored", "typed"), [("e\u0301", "\u00e9"), ("\u00e9", "e\u0301")])
@pytest.mark.parametrize("ending", ["", "/*.png", "/s.png"])
def test_a_listed_path_is_found_however_its_accents_are_stored(game, stored, typed, ending):
    draw_all(game, f"{stored}/s")
    game.configure(f'[atlas.a]\nsources = "art/{typed}{ending}"\n')
    game.doit()
    assert game.read().names == ["s"]


def test_extensions_can_be_kept(game):
    draw_all(game, "a.png", "a.tga", "walk_1", "walk_2")
    assert game.bake(keep_extension=True).names == ["a.png", "a.tga", "walk_1.png", "walk_2.png"]


@pytest.mark.parametrize("name", ["spin.gif", "spin.png", "spin.webp"])
def test_an_animated_file_gives_indexed_frames(game, name):
    animation(game, name, lossless=True)
    baked = game.bake()
    assert baked.names == ["spin_0000", "spin_0001", "spin_0002"]
    assert [baked[name][0, 0, 0] for name in baked.names] == [0, 60, 120]


@pytest.mark.parametrize(
    ("numbered", "names"),
    [
        ("animate", ["image__000", "image__001", "tile_16", "walk2", "walk10"]),
        ("off", ["image__000", "image__001", "tile_16", "walk2", "walk10"]),
        ("index", ["image__0000", "image__0001", "tile_16", "walk_0000", "walk_0001"]),
    ],
)
def test_numbered_runs(game, numbered, names):
    draw_all(game, "image__000", "image__001", "tile_16", "walk2", "walk10")
    baked = game.bake(numbered=numbered)
    assert baked.names == names
    assert np.array_equal(baked[names[-1]], noise(4, 4, 4))


def test_a_run_of_bare_numbers_is_named_by_its_folder_or_its_atlas(game):
    draw_all(game, "1", "2", "run/1", "run/2")
    assert game.bake(numbered="index").names == ["a_0000", "a_0001", "run_0000", "run_0001"]


def test_names_that_differ_only_in_case_are_an_error(game):
    draw_all(game, "Hero", "hero")
    if len(os.listdir(game.art)) == 1:
        pytest.skip("needs a disk that tells letter cases apart")
    (error,) = game.doit(fails=True).errors
    assert "art/Hero.png" in error
    assert "art/hero.png" in error


@pytest.mark.parametrize("listed", ["../library", "{library}"])
def test_exclude_works_outside_the_project(game, tmp_path, listed):
    draw_all(game, "a", "draft/b", "wip_c")
    library = listed.format(library=game.art.rename(tmp_path / "library").as_posix())
    exclude = [f"{library}/draft", "wip_*", ".*", tmp_path.name]
    game.configure(f"[atlas.a]\nsources = '{library}'\nexclude = {exclude}\n")
    game.doit()
    assert game.read().names == ["a"]


def test_each_refuses_unreadable_art_and_can_be_held_to_folders(game):
    draw_all(game, "cave/a", "cover")
    game.write("art/forest/a.xcf", "gimp xcf")
    game.configure('[atlas.a]\neach = "art/*/"\n')
    run = game.doit(fails=True)
    assert list(run.outcomes) == ["a/cave"]
    assert [error.split(": ")[1] for error in run.errors] == ["art/forest/a.xcf"]


def test_exclusions_add_up(game):
    draw_all(game, "ok", "draft", "unreleased/boss")
    game.configure(f'[defaults]\nexclude = "unreleased"\n{ATLAS}exclude = "draft.png"\n')
    game.doit()
    assert game.read().names == ["ok"]


@pytest.mark.parametrize("pattern", ["drafts/wip", "cave/drafts", "art/cave/drafts"])
def test_exclude_counts_from_each_match_and_from_the_fixed_part(game, pattern):
    draw_all(game, "cave/ok", "cave/drafts/wip/boss")
    game.configure(f'[atlas.a]\neach = "art/*"\nexclude = "{pattern}"\nallow_empty = true\n')
    game.doit()
    assert game.read("a/cave").names == ["ok"]
    (game.art / "cave/ok.png").unlink()
    assert not game.doit().outcomes


def test_pillows_own_size_limit_does_not_apply(game, monkeypatch):
    pixels = np.pad(noise(1, 40, 40), ((1, 0), (0, 0), (0, 0)))
    game.draw("s", pixels)
    game.set(extrude=2, alpha="bleed", trim="shared")
    with monkeypatch.context() as patch:
        patch.setattr(Image, "MAX_IMAGE_PIXELS", 10)
        game.doit()
    assert np.array_equal(game.read()["s"], pixels)


def test_a_listed_file_that_is_only_in_icloud_is_an_error_despite_allow_empty(game):
    game.write("art/.t.png.icloud", "bplist00")
    game.configure('[atlas.a]\nsources = "art/t.png"\nallow_empty = true\n')
    (error,) = game.doit(fails=True).errors
    assert error.startswith("error: art/t.png: it is in iCloud")
