"""`packrat watch`, on real file events. Each story ends equal to a clean build."""

import itertools
import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from support import aseprite_files as ase
from support.game import DODO, noise
from support.watching import BOTH_MODES, LONG_ENOUGH_TO_REACT, NEEDS_POSIX, define

pytestmark = NEEDS_POSIX

EACH = '[atlas.a]\neach = "art/*"\n'
# Makes watchdog's calls fail as they do at the system's limit, once a file says so.
WATCH_LIMIT = """
import errno, os
from watchdog.observers.inotify_c import InotifyFD

add_callback = InotifyFD.add_callback

def within_limit(*args):
    if os.path.exists("limit-reached"):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")
    return add_callback(*args)

InotifyFD.add_callback = within_limit
"""
IMPATIENT = "from packrat_tasks.watch import debounce\ndebounce.LONGEST_WAIT = 0.3\n"


@pytest.fixture
def game(game):
    game.draw("x/s", noise(1))
    game.draw("y/s", noise(2))
    return game


def png(game, seed, size=16):
    return game.draw("../spare/picture", noise(seed, size, size)).read_bytes()


def cpu_seconds(process):
    fields = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


@pytest.mark.parametrize("mode", [[], ["--poll"]], ids=["events", "polling"])
def test_saves_however_they_are_made(game, watch, mode):
    watcher, sprite = watch(game, *mode), game.art / "x/s.png"
    game.draw("x/s", noise(10))
    watcher.until_baked("x/s", noise(10))

    for temporary in ("art/x/s.png.tmp", "art/x/.s.png", "outside.png"):
        game.write(temporary, png(game, len(temporary))).replace(sprite)
        watcher.until_baked("x/s", noise(len(temporary)))

    data = png(game, 20)
    sprite.unlink()
    sprite.touch()
    sprite.write_bytes(data)
    watcher.until_baked("x/s", noise(20))
    watcher.until_equal_to_clean_build()
    assert not watcher.errors


def test_an_edit_looks_at_its_own_atlas_alone(game, watch):
    game.configure(EACH)
    watcher = watch(game)
    before = len(watcher.lines)
    game.draw("x/s", noise(3))
    watcher.until(lambda: len(watcher.lines) > before)
    time.sleep(LONG_ENOUGH_TO_REACT)
    (line,) = watcher.lines[before:]
    assert (line["atlas"], line["reasons"], line["hashed"]) == ("a/x", ["changed art/x/s.png"], 1)


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
@pytest.mark.trial
def test_idle_takes_no_cpu_whatever_is_read_or_scribbled(game, watch):
    define(game, always={"actions": ["echo ran >> ran.txt; touch art/x/s.png"]})
    watcher = watch(game)
    watcher.until_at_rest()
    lines, cpu = watcher.lines, cpu_seconds(watcher.process)
    for n in range(10):
        game.write("art/x/.s.png.swp", str(n))
        game.write("art/x/s.png~", (game.art / "x/s.png").read_bytes())
        game.write("notes.txt", str(n))
    time.sleep(1.2)  # The loop wakes once a second.
    assert (watcher.lines, (game.root / "ran.txt").read_text()) == (lines, "ran\n")
    assert cpu_seconds(watcher.process) - cpu < 0.1


def test_a_slow_save_is_waited_for(game, watch):
    watcher, data = watch(game), png(game, 5)
    with (game.art / "x/s.png").open("wb", buffering=0) as file:
        for start in range(0, len(data), 250):
            file.write(data[start : start + 250])
            time.sleep(0.15)
    watcher.until_baked("x/s", noise(5))
    assert not watcher.errors


@BOTH_MODES
def test_a_broken_file_is_one_line_until_it_is_mended(game, watch, mode):
    game.configure(EACH)
    watcher, before = watch(game, *mode), game.outputs()
    game.write("art/x/s.png", png(game, 5)[:60])
    watcher.until(lambda: watcher.errors)
    assert game.outputs() == before
    game.draw("y/s", noise(6))
    watcher.until_baked("s", noise(6), "a/y")
    game.draw("x/s", noise(7))
    watcher.until(lambda: "All is well again" in watcher.output)
    watcher.until_equal_to_clean_build()
    (error,) = watcher.errors
    assert error.startswith("error: art/x/s.png: the PNG data is cut off")


@pytest.mark.trial
def test_art_comes_and_goes_while_it_is_only_in_icloud(game, watch):
    watcher = watch(game)
    stub = game.write("art/.t.png.icloud", "bplist00")
    watcher.until(lambda: "art/t.png: it is in iCloud" in watcher.output)
    stub.unlink()
    watcher.until_well()


def test_it_starts_on_missing_art_and_warns_once(game, watch):
    game.configure('[atlas.a]\nsources = "not/yet/here"\n')
    watcher = watch(game)
    assert "does not exist" in watcher.errors[0]
    chunks = ase.palette([ase.CLEAR, ase.RED]), ase.layer(opacity=9), ase.cel(0, [[1]])
    ghost = ase.sprite(ase.frame(*chunks), depth=ase.INDEXED)
    game.write("not/yet/here/ghost.ase", ghost)
    for seed in (3, 4):
        game.draw("../not/yet/here/s", noise(seed))
        watcher.until_baked("s", noise(seed))
    assert watcher.output.count("warning: not/yet/here/ghost.ase") == 1


def test_a_save_during_a_build(game, watch):
    slow = "test -f hold && touch held; while test -f hold; do sleep 0.02; done"
    define(game, slow={"actions": [slow], "task_dep": ["atlas"]})
    watcher, hold = watch(game), game.write("hold", "")
    game.draw("x/s", noise(3))
    watcher.until((game.root / "held").exists)
    game.draw("x/s", noise(4))
    hold.unlink()
    watcher.until_baked("x/s", noise(4))
    watcher.until_equal_to_clean_build()


@BOTH_MODES
def test_folders_come_move_and_go(game, watch, mode):
    game.configure(EACH)
    watcher = watch(game, *mode)
    steps = [
        lambda: game.draw("new/deep/er/s", noise(3)),
        lambda: game.draw("../outside/s", noise(4)).parent.rename(game.art / "moved-in"),
        lambda: game.draw("moved-in/s", noise(5)),
        lambda: (game.art / "x").rename(game.art / "renamed"),
        lambda: game.draw("renamed/s", noise(6)),
        lambda: (game.art / "y").rename(game.root / "moved-out"),
        lambda: shutil.rmtree(game.art / "new"),
        lambda: (game.art / "renamed/s.png").unlink(),
    ]
    for step in steps:
        step()
        watcher.until_equal_to_clean_build()


@pytest.mark.parametrize(
    "how",
    [
        "deleted",
        pytest.param("renamed", marks=pytest.mark.trial),
        pytest.param("renamed from above", marks=pytest.mark.trial),
    ],
)
def test_a_replaced_root(game, watch, how):
    game.configure('[atlas.a]\nsources = "art/x"\n')
    watcher = watch(game)
    if how == "deleted":
        shutil.rmtree(game.art / "x")
    else:
        (game.art / "x" if how == "renamed" else game.art).rename(game.root / "old")
    for seed in (3, 4):
        game.draw("x/s", noise(seed))
        watcher.until_baked("s", noise(seed))
    watcher.until_equal_to_clean_build()


@pytest.mark.trial
def test_linked_art(game, watch):
    game.art.rename(game.root / "real")
    game.art.symlink_to("real")
    game.draw("../files/hat", noise(3))
    (game.art / "hat.png").symlink_to("../files/hat.png")
    watcher = watch(game)

    (game.root / "library").mkdir()
    (game.art / "later").symlink_to("../library")
    time.sleep(LONG_ENOUGH_TO_REACT)
    for name, path in (("top", "real/top"), ("hat", "files/hat"), ("later/s", "library/s")):
        game.draw(f"../{path}", noise(9))
        watcher.until_baked(name, noise(9))

    game.draw("../other/s", noise(10))
    (game.root / "link").symlink_to("other")
    (game.root / "link").replace(game.art)
    for seed in (10, 11):
        game.draw("../other/s", noise(seed))
        watcher.until_baked("s", noise(seed))
    watcher.until_equal_to_clean_build()


@pytest.mark.trial
def test_a_branch_switch_of_5000_files_is_one_or_two_builds(game, watch, program):
    def git(*args, given=b""):
        subprocess.run([program("git"), *args], cwd=game.root, input=given, check=True)

    def branch(name, data):
        """As `git fast-import` takes it, which spares writing the files."""
        blob = b"blob\nmark :1\ndata %d\n%b\n" % (len(data), data)
        commit = (
            f"commit refs/heads/{name}\ncommitter test <test@example.invalid> 0 +0000\ndata 0\n"
        )
        files = "".join(f"M 644 :1 art/d{n % 20}x/s{n}x.png\n" for n in range(5000))
        return blob + f"{commit}{files}\n".encode()

    git("init", "-q")
    branches = branch("red", png(game, 0, 2)) + branch("blue", png(game, 1, 2))
    git("fast-import", "--quiet", given=branches)
    git("checkout", "-q", "blue")
    watcher = watch(game)
    git("checkout", "-q", "red")
    watcher.until_equal_to_clean_build()
    assert len(watcher.until(lambda: watcher.bakes[1:])) <= 2
    assert not watcher.errors


@pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")
@pytest.mark.trial
def test_lost_events(game, watch):
    watcher = watch(game)
    with watcher.paused():
        scratch = [game.write(f"art/.scratch{n}", "") for n in range(2)]
        for n in range(int(Path("/proc/sys/fs/inotify/max_queued_events").read_text()) + 10):
            os.utime(scratch[n % 2])
        game.draw("unseen/s", noise(3))
    for seed in (3, 4):
        watcher.until_baked("unseen/s", noise(seed))
        game.draw("unseen/s", noise(4))


@pytest.mark.skipif(sys.platform != "linux", reason="needs inotify")
@pytest.mark.parametrize("when", [pytest.param("at the start", marks=pytest.mark.trial), "later"])
def test_the_watch_limit_falls_back_on_polling(game, watch, when):
    game.write("dodo.py", WATCH_LIMIT + DODO)
    if when == "at the start":
        game.write("limit-reached", "")
    watcher = watch(game)
    game.write("limit-reached", "")
    for seed in (3, 4):
        game.draw("new/s", noise(seed))
        watcher.until_baked("new/s", noise(seed))
    assert watcher.output.count("so Packrat now polls") == 1


@BOTH_MODES
def test_edits_to_the_config(game, watch, mode):
    game.configure("[atlas.a")
    watcher = watch(game, *mode)
    assert "packrat.toml: is not valid TOML" in watcher.errors[0]
    game.set(border=3)
    watcher.until_equal_to_clean_build()

    game.set(bordr=4)
    watcher.until(lambda: "Perhaps you meant `border`" in watcher.errors[1])
    game.draw("x/s", noise(3))
    game.set(border=3)
    watcher.until_equal_to_clean_build()

    game.draw("../more/s", noise(4))
    game.configure('[atlas.b]\nsources = "more"\n')
    watcher.until_equal_to_clean_build()
    game.draw("../more/s", noise(5))
    watcher.until_baked("s", noise(5), "b")
    assert len(watcher.errors) == 2


@BOTH_MODES
def test_a_file_that_never_rests_holds_up_the_others_only_for_a_while(game, watch, mode):
    game.configure(EACH)
    game.write("dodo.py", IMPATIENT + DODO)
    watcher, seeds = watch(game, *mode), itertools.count()

    def is_baked_meanwhile():
        game.draw("../spare", noise(next(seeds))).replace(game.art / "y/s.png")
        return (game.read("a/x")["s"] == noise(3)).all()

    game.draw("x/s", noise(3))
    watcher.until(is_baked_meanwhile)


@pytest.mark.trial
def test_folders_whose_names_clash_can_be_renamed(game, watch):
    game.configure(EACH)
    clash = game.draw("x_1/s", noise(3)).parent
    watcher = watch(game)
    assert "could write the same file" in watcher.errors[0]
    clash.rename(game.art / "z")
    watcher.until_equal_to_clean_build()


def test_edits_to_dodo_and_its_modules(game, watch):
    project = 'Project([Atlas("a", "art", border=look.BORDER)])'
    dodo = f"import look\nfrom packrat_tasks import *\ntask_atlas = atlas_tasks({project})\n"
    game.write("look.py", "BORDER = 1")
    game.write("dodo.py", dodo)
    watcher = watch(game)

    def border():
        return min(record["frame"]["x"] for record in game.read().records.values())

    game.write("look.py", "BORDER = 2")
    watcher.until(lambda: border() == 2)
    game.write("look.py", "\nBORDER = oops")
    watcher.until(lambda: "look.py:2: NameError" in watcher.errors[0])
    game.write("dodo.py", "def (")
    watcher.until(lambda: "dodo.py:1: SyntaxError" in watcher.errors[1])
    game.write("dodo.py", "raise SystemExit")
    watcher.until(lambda: "dodo.py:1: SystemExit" in watcher.errors[2])
    game.draw("x/s", noise(3))
    game.write("dodo.py", DODO)
    watcher.until_equal_to_clean_build()


@BOTH_MODES
def test_outputs_are_repaired(game, watch, mode):
    game.configure(EACH)
    watcher, before = watch(game, *mode), game.outputs()
    for harm in (
        (game.out / "a/x.png").unlink,
        lambda: game.write("build/atlases/a/y.json", "junk"),
        lambda: (game.out / "a").rename(game.root / "aside"),
        lambda: game.out.parent.rename(game.root / "old-build"),
        (game.out / "a/y.manifest.json").unlink,
    ):
        harm()
        watcher.until(lambda: game.outputs() == before)


@BOTH_MODES
def test_a_file_in_the_way_can_be_moved(game, watch, mode):
    obstacle = game.write("build/atlases/a.png", "the user's")
    watcher = watch(game, *mode)
    assert "Packrat did not write this file" in watcher.errors[0]
    obstacle.unlink()
    watcher.until_equal_to_clean_build()


@pytest.mark.trial
def test_a_second_doit(game, watch):
    watcher = watch(game)
    assert game.shell().outcomes == {"a": "up-to-date"}
    for seed in range(3, 7):
        game.draw("x/s", noise(seed))
        game.shell()
    game.shell("forget", "--all")
    watcher.until_equal_to_clean_build()
    game.draw("x/s", noise(9))
    watcher.until_equal_to_clean_build()
    assert not watcher.errors


def test_the_users_tasks_run_before_and_after(game, watch):
    ship = "test ! -f jam && cp build/atlases/a.png ."
    define(
        game,
        render={"actions": ["cp seed.png art/made.png"], "file_dep": ["seed.png"]},
        ship={"actions": [ship], "file_dep": ["build/atlases/a.manifest.json"]},
    )
    game.draw("../seed", noise(3))
    game.set(after="render")
    watcher = watch(game)

    game.draw("../seed", noise(4))
    watcher.until_baked("made", noise(4))
    watcher.until(lambda: (game.root / "a.png").read_bytes() == game.outputs()["a.png"])
    game.write("jam", "")
    game.draw("x/s", noise(5))
    watcher.until(lambda: watcher.errors[0].startswith("error: ship: Command failed"))
    assert watcher.output.count(".  ship") == 3


def test_only_the_tasks_named_are_run(game, watch):
    game.configure(EACH)
    watcher = watch(game, "atlas:a/y")
    game.draw("x/s", noise(3))
    game.draw("y/s", noise(4))
    watcher.until_baked("s", noise(4), "a/y")
    assert {line["atlas"] for line in watcher.lines} == {"a/y"}


def test_exec_gets_names_only_through_the_environment(game, watch):
    game.doit()
    variables = '"$PACKRAT_CHANGED_ATLASES|$PACKRAT_CHANGED_SOURCES|$PACKRAT_CHANGED_OUTPUTS"'
    watcher = watch(game, "--exec", f"echo {variables} >> told.txt; exit 7")
    game.write("art/x/broken.png", "junk")
    watcher.until(lambda: watcher.errors)
    name = "$(touch ran); `touch ran`'\".png"
    game.write("art/x/new.tmp", png(game, 3)).replace(game.art / "x/broken.png")
    watcher.until(lambda: "--exec: the command ended with status 7" in watcher.output)
    watcher.until_at_rest()
    (game.root / "told.txt").unlink()
    (game.art / "x/broken.png").rename(game.art / name)
    watcher.until(lambda: watcher.output.count("status 7") == 2)
    told = (game.root / "told.txt").read_text()
    assert told.startswith(f"a|art/{name}\nart/x/broken.png|build/atlases/")
    assert told.endswith("build/atlases/a.manifest.json\n")
    assert not (game.root / "ran").exists()


def test_a_lasting_exec_holds_up_no_bake_and_then_hears_of_all_that_it_missed(game, watch):
    hold = "while test -f hold; do sleep 0.02; done"
    game.write("hold", "")
    watcher = watch(game, "--exec", f"echo :$PACKRAT_CHANGED_SOURCES >> told.txt; {hold}")
    told = game.root / "told.txt"
    watcher.until(told.exists)
    for seed, name in enumerate(("x/s", "x/s", "y/s", "x/s"), 3):
        game.draw(name, noise(seed))
        watcher.until_baked(name, noise(seed))
    (game.root / "hold").unlink()
    watcher.until(lambda: told.read_text().startswith(":\n:art/x/s.png art/y/s.png\n"))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_stops_it_cleanly(game, watch, stop):
    watcher = watch(game)
    watcher.process.send_signal(stop)
    assert watcher.process.wait(20) == 0
    assert "-- atlas:a" in game.shell().output
    game.assert_equals_clean_build()


def test_it_is_a_doit_command_too_beside_a_task_called_watch(game, watch):
    define(game, watch={"actions": ["true"]})
    (game.root / "dodo.py").rename(game.root / "tasks.py")
    command = ("-m", "doit", "-f", "tasks.py", "packrat-watch")
    watcher = watch(game, "--exec", "NAME=told; touch $NAME", command=command)
    game.draw("x/s", noise(3))
    watcher.until_baked("x/s", noise(3))
    watcher.until((game.root / "told").exists)
    assert "--serve" in game.shell("-f", "tasks.py", "help", "packrat-watch").output


@pytest.mark.trial
def test_no_cache_is_obeyed_once(game, watch):
    game.doit()
    watcher = watch(game, "--poll", PACKRAT_NO_CACHE="1")
    watcher.until_at_rest()
    assert [line["decoded"] for line in watcher.bakes] == [2]


@pytest.mark.parametrize(
    ("args", "message"), [(["nope"], "there is no task `nope`"), (["-f", "x.py"], "x.py")]
)
def test_a_futile_command_line_ends_at_once(game, watch, args, message):
    watcher = watch(game, *args, ready=False)
    assert watcher.process.wait(20) == 3
    assert message in watcher.errors[0]
