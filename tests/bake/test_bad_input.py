"""Bad art gets one clear error each, all in one run, and the last good outputs stay."""

import os
import shutil

import pytest
from PIL import Image
from support import aseprite_files as ase
from support.game import noise

LFS_POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n"


def test_one_run_names_every_problem_and_keeps_the_outputs(game):
    whole = game.draw("good", noise(1)).read_bytes()
    game.bake(max_size=64)
    before = game.outputs()
    game.write("art/cut.png", whole[:-30])
    game.write("art/cut_too.png", whole[:-30])
    game.write("art/empty.png", b"")
    game.write("art/pointer.png", LFS_POINTER)
    game.draw("good.tga", noise(2))
    game.draw("huge", noise(3, 65, 65))
    (game.art / "dangling.png").symlink_to("nowhere.png")

    run = game.doit(fails=True)
    told = dict(line.removeprefix("error: ").split(": ", 1) for line in run.errors)
    assert len(told) == len(run.errors) == 7
    assert "cut off" in told["art/cut.png"]
    assert "cut off" in told["art/cut_too.png"]
    assert "empty" in told["art/empty.png"]
    assert "git lfs pull" in told["art/pointer.png"]
    assert "art/good.png both give a frame named `good`" in told["art/good.tga"]
    assert told["art/huge.png"] == (
        "a sprite of 65x65 does not fit a page of at most 64x64. "
        "Raise `max_size`, or make the art smaller."
    )
    assert "link" in told["art/dangling.png"]
    assert (run.status, run["a"]["outcome"]) == (1, "failed")
    assert game.outputs() == before
    assert game.doit(fails=True).errors == run.errors


@pytest.mark.parametrize("args", [[], ["--continue"], ["atlas:a/x", "atlas:a/z"]])
def test_one_run_names_the_problems_of_all_its_atlases_once(game, args):
    game.configure('[atlas.a]\neach = "art/*"\n')
    for folder in "xyz":
        game.write(f"art/{folder}/bad.png", "junk")
    folders = [line.split("/")[1] for line in game.doit(*args, fails=True).errors]
    assert folders == (["x", "z"] if len(args) == 2 else ["x", "y", "z"])


@pytest.mark.parametrize("folder", ["failing", "unreached"])
def test_a_failed_run_gives_its_warnings_too(game, folder):
    game.configure('[atlas.a]\neach = "art/*"\n')
    game.write("art/failing/broken.png", "junk")
    chunks = ase.palette([ase.CLEAR, ase.RED]), ase.layer("ghost", opacity=9), ase.cel(0, [[1]])
    game.write(f"art/{folder}/hero.ase", ase.sprite(ase.frame(*chunks), depth=ase.INDEXED))
    (warning,) = game.doit(fails=True).warnings
    assert "hero.ase: layer 'ghost' will not look" in warning


def test_mending_the_file_mends_the_build(game):
    game.write("art/s.png", "junk")
    game.doit(fails=True)
    game.draw("s", noise(1))
    assert game.doit()["a"]["outcome"] == "baked"


def test_a_size_error_counts_extrusion_and_border(game):
    game.draw("s", noise(1, 60, 60))
    game.set(max_size=64, extrude=1, border=2)
    (error,) = game.doit(fails=True).errors
    assert "60x60 (62x62 once extruded)" in error
    assert "leave 60x60" in error


def test_settings_that_leave_no_room_are_one_error(game):
    game.draw("s", noise(1))
    game.draw("t", noise(2))
    game.set(max_size=64, border=32)
    (error,) = game.doit(fails=True).errors
    assert error.startswith("error: packrat.toml: `atlas.a` leaves no room")


def test_an_indexed_frame_can_clash_with_a_still(game):
    frames = [Image.fromarray(noise(n)) for n in range(2)]
    game.draw("run.png", frames[0], save_all=True, append_images=frames[1:])
    game.draw("run_0001", noise(5))
    (error,) = game.doit(fails=True).errors
    assert "art/run.png" in error
    assert "art/run_0001.png" in error


def test_one_number_twice_cannot_be_indexed(game):
    game.draw("walk_1", noise(1))
    game.draw("walk_01", noise(2))
    game.set(numbered="index")
    (error,) = game.doit(fails=True).errors
    assert "art/walk_1.png: it and art/walk_01.png are both number 1" in error


@pytest.mark.parametrize("entry", ['sources = "art/x"', 'sources = "art/x/*"', 'each = "art/*"'])
def test_an_entry_without_art_removes_nothing_unless_allowed(game, entry):
    game.configure(f"[atlas.a]\n{entry}\n")
    game.draw("x/s", noise(1))
    game.doit()
    before = game.outputs()
    shutil.rmtree(game.art / "x")
    (error,) = game.doit("--continue", fails=True).errors
    assert entry.split(" = ")[1] in error
    assert "allow_empty" in error
    assert game.outputs() == before

    game.configure(f"[atlas.a]\n{entry}\nallow_empty = true\n")
    game.doit()
    assert set(game.outputs()) <= {"a.manifest.json"}


@pytest.mark.skipif(os.name != "posix", reason="needs named pipes and names that are not text")
def test_odd_files_are_refused_without_hanging(game):
    game.draw("ok", noise(1))
    os.mkfifo(game.art / "pipe.png")
    game.draw(os.fsdecode(b"caf\xe9"), noise(2))
    errors = game.shell(fails=True).errors
    assert len(errors) == 2
    assert "not valid UTF-8" in errors[0]
    assert "not a regular file" in errors[1]


def test_names_are_printed_as_text_on_any_console(game):
    game.write("art/\u732b\x1b[2J.png", "junk")
    (error,) = game.shell(fails=True, PYTHONIOENCODING="ascii").errors
    assert error.startswith("error: art/\\u732b\\x1b[2J.png: ")


@pytest.mark.parametrize("entry", ['sources = "art"', 'each = "art/*"'])
def test_an_unmounted_linked_folder_removes_nothing(game, entry):
    game.draw("here/s", noise(1))
    mount = game.draw("../mount/s", noise(2)).parent
    (game.art / "v1.2").symlink_to("../mount")
    game.configure(f"[atlas.a]\n{entry}\n")
    game.doit()
    before = game.outputs()
    shutil.rmtree(mount)
    (error,) = game.doit(fails=True).errors
    assert "art/v1.2: this link leads nowhere" in error
    assert game.outputs() == before


@pytest.mark.trial
@pytest.mark.parametrize(
    ("listed", "barred", "told"),
    [
        ("art", "art/in/s.png", "art/in/s.png: cannot be read"),
        ("art", "art/in", "art/in: this folder cannot be listed"),
        ("art", "art/in, but for its names", "art/in/s.png: cannot be read"),
        ("art", "library", "art/linked: this folder cannot be listed"),
        ("art/in/s.png", "art/in", "art/in/s.png: cannot be reached"),
    ],
)
def test_art_that_may_not_be_read_is_not_taken_for_gone(game, program, listed, barred, told):
    game.draw("in/s", noise(1))
    (game.art / "linked").symlink_to(game.draw("../library/ui/t", noise(2)).parent)
    game.configure(f'[atlas.a]\nsources = "{listed}"\nallow_empty = true\n')
    # Root must give up its right to read everything.
    rights = "--bounding-set=-dac_override,-dac_read_search"
    under = [program("setpriv"), rights] if os.geteuid() == 0 else []
    barred, _, listable = barred.partition(",")
    (game.root / barred).chmod(0o444 if listable else 0)
    run = game.shell(under=under, fails=True)
    (game.root / barred).chmod(0o700)
    assert run.status == 1
    assert f"error: {told} (Permission denied)" in run.output


def test_a_mistyped_each_is_named_beside_bad_art(game):
    game.write("art/bad.png", "junk")
    game.configure('[atlas.a]\nsources = "art"\n[atlas.b]\neach = "nope/*"\n')
    assert len(game.doit(fails=True).errors) == 2
