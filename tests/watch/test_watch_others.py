"""`packrat watch` beside other runs of doit, whose finished builds it must leave alone."""

import json
import time
from urllib.request import urlopen

import pytest
from support.game import noise
from support.watching import BOTH_MODES, LONG_ENOUGH_TO_REACT, NEEDS_POSIX, SLOW_BAKE

pytestmark = NEEDS_POSIX
trial = pytest.mark.trial

NOTICE = "another run has changed the outputs"
PREAMBLE = "import os\nfrom packrat_tasks import *\nRELEASE = bool(os.environ.get('RELEASE'))\n"
SCALED = "[Atlas(n, f'art/{n}', stable=True, scales=[1, 2] if RELEASE else [1]) for n in 'ab']"
RELEASES = {
    "settings": SCALED,
    "art": "[Atlas('a', 'art/b' if RELEASE else 'art/a')]",
    "more atlases": "[Atlas(n, f'art/{n}') for n in ('ab' if RELEASE else 'a')]",
    "fewer atlases": "[Atlas(n, f'art/{n}') for n in ('a' if RELEASE else 'ab')]",
}


@pytest.fixture
def game(game):
    game.draw("a/s", noise(1))
    game.draw("b/t", noise(2))
    declare(game, SCALED)
    return game


def declare(game, atlases, more=""):
    game.write("dodo.py", f"{PREAMBLE}task_atlas = atlas_tasks(Project({atlases}))\n{more}")


def assert_stays(watcher, outputs):
    watcher.until(lambda: NOTICE in watcher.output)
    watcher.until_at_rest()
    assert watcher.game.outputs() == outputs


def assert_resumes(watcher):
    watcher.game.draw("a/s", noise(9))
    watcher.until_baked("s", noise(9))
    watcher.until_at_rest()
    watcher.game.assert_equals_clean_build()
    assert watcher.output.count(NOTICE) == 1
    assert not watcher.errors


@trial
@pytest.mark.parametrize("cache", [{}, {"PACKRAT_CACHE": "other"}], ids=["one cache", "two"])
@pytest.mark.parametrize("difference", RELEASES)
def test_a_release_build_stays_until_the_next_save(game, watch, difference, cache):
    declare(game, RELEASES[difference])
    watcher, ours = watch(game), game.outputs()
    game.shell(RELEASE="1", **cache)
    release = game.outputs()
    assert release != ours
    assert_stays(watcher, release)
    assert_resumes(watcher)


@trial
@BOTH_MODES
def test_neither_a_scan_nor_a_touch_nor_the_runs_own_tasks_are_a_save(game, watch, mode):
    more = """
from packrat_tasks.watch import loop
loop._FULL_SCAN = 0.1

def task_list_them():
    action = "sleep 0.5; ls build/atlases > list.txt"
    manifest = "build/atlases/a.manifest.json"
    return {"actions": [action], "file_dep": [manifest], "targets": ["list.txt"]}

def task_ship():
    return {"actions": ["cp list.txt shipped.txt"], "file_dep": ["list.txt"]}
"""
    declare(game, SCALED, more)
    game.doit()
    watcher = watch(game, "--exec", "touch told", *mode)
    game.shell(RELEASE="1")
    release = game.outputs()
    (game.art / "a/s.png").touch()
    time.sleep(1.2)
    assert_stays(watcher, release)
    assert "a@2x.png" in (game.root / "shipped.txt").read_text()
    assert not (game.root / "told").exists()
    assert_resumes(watcher)
    watcher.until((game.root / "told").exists)


@trial
def test_a_run_that_makes_art_between_its_atlases(game, watch):
    atlases = "[Atlas('a', 'art/a', border=RELEASE + 1), Atlas('b', 'art/b', after='make')]"
    make = "'sleep 1; cp two.png art/b/made.png' if RELEASE else 'cp one.png art/b/made.png'"
    declare(game, atlases, f"def task_make():\n    return {{'actions': [{make}]}}\n")
    game.draw("../one", noise(3))
    game.draw("../two", noise(4))
    watcher, ours = watch(game), game.outputs()
    game.shell("atlas:a", "atlas:b", RELEASE="1")
    release = game.outputs()
    assert_stays(watcher, release)
    assert release["a.json"] != ours["a.json"]
    assert (game.read("b")["made"] == noise(4)).all()


@trial
@pytest.mark.parametrize("cache", [{}, {"PACKRAT_CACHE": "other"}], ids=["one cache", "two"])
def test_a_bake_that_another_run_overtakes_is_not_written(game, watch, cache):
    declare(game, SCALED, SLOW_BAKE)
    watcher = watch(game)
    game.write("hold", "")
    game.draw("a/s", noise(3))
    watcher.until((game.root / "held").exists)
    game.shell(RELEASE="1", **cache)
    release = game.outputs()
    (game.root / "held").unlink()
    assert_stays(watcher, release)


@pytest.mark.parametrize("saved", [pytest.param("before", marks=trial), "after"])
def test_only_a_save_after_the_build_counts_if_both_are_found_at_once(game, watch, saved):
    watcher = watch(game)
    with watcher.paused():
        game.draw("a/s", noise(3))
        game.doit(RELEASE="1")
        if saved == "after":
            time.sleep(0.02)
            game.draw("a/s", noise(4))
    if saved == "after":
        watcher.until_baked("s", noise(4))
        watcher.until(lambda: "b@2x.png" not in game.outputs())
    else:
        assert_stays(watcher, game.outputs())


@trial
def test_an_atlas_that_came_with_the_other_run_is_followed(game, watch):
    watcher = watch(game)
    with watcher.paused():
        game.draw("../new/s", noise(3))
        declare(game, SCALED + " + [Atlas('c', 'new')]")
        game.doit(RELEASE="1")
    assert_stays(watcher, game.outputs())
    game.draw("../new/s", noise(4))
    watcher.until_baked("s", noise(4), "c")


@trial
@BOTH_MODES
def test_clean_stays_clean(game, watch, mode):
    watcher = watch(game, *mode)
    game.shell("clean")
    assert_stays(watcher, {})
    assert_resumes(watcher)


@trial
@pytest.mark.parametrize("harmed", ["a.png", "a.manifest.json"])
def test_a_build_that_is_damaged_is_repaired(game, watch, harmed):
    watcher = watch(game)
    game.shell(RELEASE="1")
    assert_stays(watcher, game.outputs())
    (game.out / harmed).unlink()
    watcher.until(lambda: "b@2x.png" not in game.outputs() and harmed in game.outputs())


@trial
def test_the_preview_says_so_and_keeps_the_watchers_own_files(game, watch):
    declare(game, RELEASES["art"])
    watcher, ours = watch(game, "--serve", "0"), game.outputs()
    game.shell(RELEASE="1")
    assert_stays(watcher, game.outputs())
    with urlopen(f"{watcher.url}events") as stream:
        state = json.loads(next(line for line in stream if line.startswith(b"data: "))[6:])
    assert NOTICE in state["warnings"][0]["cause"]
    assert not state["building"]
    for path in ("a.png", "a.json"):
        with urlopen(
            f"{watcher.url}files/{path}?hash={state['atlases'][0]['files'][path]}"
        ) as file:
            assert file.read() == ours[path]


@trial
def test_a_plain_doit_gives_the_outputs_back(game, watch):
    watcher = watch(game)
    game.shell(RELEASE="1")
    assert_stays(watcher, game.outputs())
    before = len(watcher.lines)
    game.shell()
    watcher.until(lambda: watcher.lines[before:])
    assert len(watcher.bakes) == 2


@trial
def test_a_release_to_another_folder_leaves_both_builds(game, watch):
    declare(game, "[Atlas('a', 'art/a')], output='dist' if RELEASE else 'build/atlases'")
    watcher = watch(game)
    game.shell(RELEASE="1")
    game.draw("a/s", noise(9))
    watcher.until_baked("s", noise(9))
    watcher.until_at_rest()
    assert (game.root / "dist/a.png").exists()
    assert NOTICE not in watcher.output


GENERATOR = """
import shutil, time

def make():
    if not RELEASE and os.path.exists("slow"):
        os.rename("slow", "slowed")
        time.sleep(1.5)
    shutil.copyfile("two.png" if RELEASE else "one.png", "art/b/made.png")

def pause(name):
    if RELEASE and os.path.exists(name):
        os.rename(name, "held")
        while os.path.exists("held"):
            time.sleep(0.01)

def task_make():
    return {"actions": [make], "targets": TARGETS}

def task_between():
    return {"actions": [(pause, ["hold"])], "task_dep": ["make"]}

def task_serve():
    return {"actions": [(pause, ["serve"])], "task_dep": ["atlas"]}
"""


@pytest.fixture
def release(game):
    """Starts a release whose own task makes other art, and holds it at one of its pauses."""
    runs = []

    def start(*args, at="hold", **env):
        game.write(at, "")
        runs.append(game.started(*args, RELEASE="1", **env))
        deadline = time.monotonic() + 40
        while not (game.root / "held").exists():
            assert runs[-1].poll() is None
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return runs[-1]

    generate(game)
    yield start
    (game.root / "held").unlink(missing_ok=True)
    for run in runs:
        with run:
            run.kill()


def generate(game, targets=()):
    atlases = "[Atlas('a', 'art/a'), Atlas('b', 'art/b', after='between')]"
    declare(game, atlases, f"TARGETS = {list(targets)}\n{GENERATOR}")
    game.draw("../one", noise(3))
    game.draw("../two", noise(4))


def finish(game, run):
    (game.root / "held").unlink()
    assert run.wait(40) == 0


@pytest.mark.parametrize(
    ("targets", "mode", "args", "env"),
    [
        pytest.param(["art/b/made.png"], [], [], {}, id="a target"),
        pytest.param([], [], [], {}, id="no target", marks=trial),
        pytest.param([], ["--poll"], [], {}, id="polling", marks=trial),
        pytest.param([], [], ["-n", "2"], {}, id="workers", marks=trial),
        pytest.param([], [], [], {"PACKRAT_CACHE": "other"}, id="two caches", marks=trial),
    ],
)
def test_art_that_a_release_makes_is_no_save(game, watch, release, targets, mode, args, env):
    generate(game, targets)
    watcher = watch(game, *mode)
    run = release(*args, **env)
    time.sleep(LONG_ENOUGH_TO_REACT)
    finish(game, run)
    assert_stays(watcher, game.outputs())
    assert (game.read("b")["made"] == noise(4)).all()
    game.draw("a/s", noise(9))
    watcher.until_baked("made", noise(3), "b")


@trial
def test_a_release_that_came_and_went_unseen_keeps_its_art(game, watch, release):
    watcher = watch(game)
    for _ in range(2):
        with watcher.paused():
            game.shell(RELEASE="1")
        assert_stays(watcher, game.outputs())
        assert (game.read("b")["made"] == noise(4)).all()


@trial
def test_a_save_that_the_other_run_has_missed_is_baked_after_it(game, watch, release):
    watcher = watch(game)
    run = release("atlas:a", "atlas:b")
    game.draw("a/s", noise(9))
    watcher.until(lambda: "the watcher is waiting" in watcher.output)
    assert (game.read("a")["s"] == noise(1)).all()
    finish(game, run)
    watcher.until_baked("s", noise(9))


@pytest.mark.parametrize("args", [[], pytest.param(["-n", "2"], marks=trial)])
def test_a_server_that_follows_the_atlases_holds_up_no_save(game, watch, release, args):
    watcher = watch(game)
    run = release(*args, "serve", at="serve")
    game.draw("a/s", noise(9))
    watcher.until_baked("s", noise(9))
    assert run.poll() is None


@trial
def test_a_killed_run_holds_up_nothing(game, watch, release):
    watcher = watch(game)
    release("-n", "2").kill()
    game.draw("a/s", noise(9))
    watcher.until_baked("s", noise(9))
    watcher.until_baked("made", noise(3), "b")


@trial
def test_a_run_waits_for_the_task_that_the_watcher_has_begun(game, watch, release):
    watcher = watch(game)
    game.write("slow", "")
    game.draw("a/s", noise(9))
    watcher.until((game.root / "slowed").exists)
    run = release()
    time.sleep(1.5)
    finish(game, run)
    assert_stays(watcher, game.outputs())
    assert (game.read("b")["made"] == noise(4)).all()


@trial
def test_a_watcher_that_starts_during_a_release_leaves_it_alone(game, watch, release):
    run = release()
    watcher = watch(game)
    finish(game, run)
    assert_stays(watcher, game.outputs())
    assert (game.read("b")["made"] == noise(4)).all()


def test_a_run_that_cannot_show_itself_bakes_all_the_same(game):
    for name in ("run.lock", "run.json", "watch.lock"):
        (game.root / ".packrat" / name).mkdir(parents=True)
    game.doit()
    assert (game.read("a")["s"] == noise(1)).all()
