"""Kills, failing disks and damaged caches, made by the kernel and not by mocks.

Whatever happens, every output is whole, and the next build equals a clean one and leaves nothing
behind. Each trial prints how many faults it made; `pytest -rP` shows that.
"""

import os
import random
import re
import shutil
import signal
import sqlite3
import subprocess
import time
from collections import Counter
from contextlib import closing

import numpy as np
import pytest
from support.game import margin, noise

pytestmark = pytest.mark.trial

SETTINGS = 'formats = ["json-array", "aseprite"]\nmax_size = 64\nstable = true\n'
BEFORE = f'[atlas."in/a"]\nsources = "art"\n{SETTINGS}[atlas."old/b"]\nsources = "art"\n'
AFTER = f'[atlas."in/a"]\nsources = "art"\n{SETTINGS}'
WRITES = "openat,write,pwrite64,ftruncate,sendfile,mkdir,rmdir,rename,link,linkat,unlink,unlinkat"
ALONE = {"PACKRAT_JOBS": "1"}
# A fault in doit's own database is doit's to report.
OWN_DATABASE = ("--db-file", "../doit.db")
MERGED = b"<<<<<<< ours\nan afternoon's work"  # Other edits of a former output stay where they are.


@pytest.fixture
def edited(game):
    """The next build adds a page and a folder, rescues an output and removes another atlas."""
    game.configure(BEFORE)
    for name in ("rat/run_1", "rat/run_2"):
        game.draw(name, noise(len(name) + int(name[-1]), 30, 30))
    game.doit()
    game.configure(AFTER)
    (game.art / "rat").rename(game.art / "cat")
    game.draw("large", noise(3, 60, 60))
    (game.out / "in/a.json").write_bytes(MERGED)
    return game


@pytest.fixture
def copies(tmp_path):
    """Gives a copy of a game with all its state, in place of the last copy."""

    def copy(game):
        shutil.rmtree(tmp_path / "copy", ignore_errors=True)
        (tmp_path / "copy").mkdir()
        return game.checkout(tmp_path / "copy/game", "build", ".packrat", ".doit.db*")

    return copy


@pytest.fixture(scope="module")
def in_namespace(program):
    """A command that runs another in mounts of its own, after and before some shell lines."""
    unshare = [program("unshare"), "--map-root-user", "--mount"]
    if subprocess.run([*unshare, "true"]).returncode:
        pytest.skip("needs user namespaces")
    script = 'set -e; {}; status=0; "$@" || status=$?; {}; exit $status'
    return lambda before, after=":": [*unshare, "sh", "-c", script.format(before, after), "-"]


def tree(game):
    """Every file and folder that Packrat answers for, apart from the cache."""
    tops = (game.out, game.root / "packrat-layouts")
    paths = (path for top in tops for path in top.rglob("*"))
    return {str(p.relative_to(game.root)): p.is_file() and p.read_bytes() for p in paths}


def assert_whole(game, *versions):
    """Each output is as some finished build has it."""
    for path, content in tree(game).items():
        if not re.search(r"/\.packrat-|\.journal$", path):
            assert content in [version.get(path) for version in versions], path


def assert_recovers(game, folder):
    run = game.doit(fails=None, tracebacks=True)
    if run.status == 3:  # doit cannot open its database; this is the fix that the docs give.
        assert "packrat_tasks" not in run.output, run.output
        for path in game.root.glob(".doit.db*"):
            path.unlink()
        game.doit()
    assert run.status in (0, 3), run.output
    shutil.rmtree(folder / "clean", ignore_errors=True)
    clean = game.checkout(folder / "clean")
    assert not list(game.root.glob("packrat-layouts/**/.*"))
    clean.doit(**ALONE)
    assert tree(game) == tree(clean)
    assert (game.root / ".packrat/.gitignore").read_text() == "*\n"
    kept = set(os.listdir(game.root / ".packrat")) - {"rescued"}
    assert len(kept - {"run.lock", "run.json", "run.json.lock"}) == 2
    assert set(game.doit().outcomes.values()) == {"up-to-date"}
    return run.status == 3


def writes_of(game, strace, *args):
    """Runs doit, and gives each system call that changed the project, with its count by name."""
    log = game.root.parent / "trace"
    game.checkout(log.parent / "spare/game").shell()  # Writing bytecode would upset the counts.
    game.shell(*args, under=[strace, "-y", "-o", log, f"--trace={WRITES}"], **ALONE)
    counts, calls = Counter(), []
    for line in log.read_text().splitlines():
        counts[name := line.partition("(")[0]] += 1
        only_reads = name == "openat" and "O_CREAT" not in line
        if f"{game.root}/" in line and "__pycache__" not in line and not only_reads:
            calls.append((name, counts[name]))
    # SQLite writes page by page, under a journal of its own.
    return [(name, count) for name, count in calls if name != "pwrite64" or count % 4 == 0]


def injecting(strace, call, fault):
    name, count = call
    return [strace, "-o", os.devnull, f"--trace={name}", f"--inject={name}:{fault}:when={count}"]


def edit_again(game, chance):
    """Whatever a user may do between a kill and the next build."""
    match chance.randrange(5):
        case 0:
            game.draw("large", noise(chance.randrange(99), 60, 60))
        case 1:
            (game.art / "large.png").unlink()
            (game.art / "cat").rename(game.art / "rat")
        case 2:
            game.configure(AFTER.replace("in/a", "in/c"))
        case 3:
            game.configure(BEFORE.replace("stable = true", "number_pages = true"))
        case 4:
            game.draw("small", noise(5, 2, 2))


@pytest.mark.parametrize("start", ["first build", "rebuild", "clean"])
def test_a_kill_at_any_write_is_mended_by_the_next_build(edited, copies, program, tmp_path, start):
    args = ["clean"] if start == "clean" else []
    if start == "first build":
        edited = edited.checkout(tmp_path / "first")
    strace, chance, casualties = program("strace"), random.Random(start), 0
    calls = writes_of(finished := copies(edited), strace, *args)
    versions, killed = (tree(edited), tree(finished)), 0
    for call in calls:
        game = copies(edited)
        run = game.shell(*args, under=injecting(strace, call, "signal=KILL"), fails=None, **ALONE)
        killed += run.status == -signal.SIGKILL
        assert_whole(game, *versions)
        edit_again(game, chance)
        casualties += assert_recovers(game, tmp_path)
        kept = {path.read_bytes() for path in game.root.glob(".packrat/rescued/**/*.*")}
        assert kept == (set() if start == "first build" else {MERGED}), call
    print(f"{killed} kills; doit's database was a casualty of {casualties}")
    assert killed > max(20, 0.8 * len(calls))


def test_an_error_at_any_write_leaves_all_the_old_files_or_all_the_new(
    edited, copies, program, tmp_path
):
    strace, args = program("strace"), ("run", *OWN_DATABASE, "atlas:in/a")
    calls = writes_of(finished := copies(edited), strace, *args)
    calls = [call for call in calls if call[0] != "rmdir"]  # which would only leave its folder
    old, new, failures = tree(edited), tree(finished), 0
    for number, call in enumerate(calls):
        game, error = copies(edited), ("ENOSPC", "EIO", "EACCES")[number % 3]
        run = game.shell(
            *args, under=injecting(strace, call, f"error={error}"), fails=None, **ALONE
        )
        files = {path: data for path, data in tree(game).items() if data and "/.p" not in path}
        assert files == {path: data for path, data in (old if run.status else new).items() if data}
        if run.status:
            failures += 1
            (message,) = run.errors
            assert "cannot be written" in message
            assert ".packrat-" not in message
        assert_recovers(game, tmp_path)
    print(f"{len(calls)} errors, of which {failures} failed the build")
    assert 20 < failures < len(calls)


@pytest.fixture
def busy(game):
    """Twelve atlases, which take long enough for helper processes to start."""
    game.configure('[atlas.a]\neach = "art/*"\n' + SETTINGS.replace("64", "256"))
    for n in range(240):
        game.draw(f"set{n % 12}x/walk_{n}", noise(n, 8 + n % 17, 8 + n % 13))
    return game


def shake(game, chance):
    """Repaint, resize or remove a sprite in each of most atlases."""
    for folder in chance.sample(sorted(game.art.iterdir()), 9):
        path = folder / f"walk_{chance.randrange(240)}.png"
        game.draw(str(path), margin(noise(chance.random().as_integer_ratio()[0], 9, 20), 1))
        chance.choice(sorted(folder.iterdir())).unlink()


@pytest.mark.parametrize("how", [[], ["-n", "2"]], ids=["serial", "parallel"])
def test_kills_at_random_moments_one_after_another(busy, tmp_path, how):
    chance, kills, casualties = random.Random(1), 0, 0
    while kills < int(os.environ.get("PACKRAT_TEST_KILLS", 24)):
        for _ in range(3):
            shake(busy, chance)
            with busy.started(*how) as process:
                for _ in range(chance.randint(1, 8)):
                    process.stdout.readline()
                time.sleep(chance.random() / 50)
                os.killpg(process.pid, signal.SIGKILL)
            kills += process.returncode == -signal.SIGKILL
        shake(busy, chance)
        casualties += assert_recovers(busy, tmp_path)
        assert not (busy.root / ".packrat/rescued").exists()
    print(f"{kills} kills; doit's database was a casualty of {casualties}")


def test_three_builds_and_a_watcher_share_one_project(busy, watch, tmp_path):
    chance, casualties = random.Random(2), 0
    rounds = int(os.environ.get("PACKRAT_TEST_ROUNDS", 4))
    watcher = watch(busy)
    for _ in range(rounds):
        with busy.started() as first, busy.started() as second, busy.started() as third:
            shake(busy, chance)
            time.sleep(chance.random())
            shake(busy, chance)
            for process in (first, second, third):
                output = process.communicate(timeout=100)[0]
                assert process.returncode == 0 or "packrat_tasks" not in output, output
                assert not re.search("(?m)^error: ", output), output
                casualties += process.returncode != 0
        watcher.until_at_rest()
        watcher.until_equal_to_clean_build()
    with watcher.paused():
        assert_recovers(busy, tmp_path)
    assert not (busy.root / ".packrat/rescued").exists()
    print(f"{3 * rounds} builds; doit's database stopped {casualties}")


def test_a_disk_that_fills_at_any_point(edited, copies, in_namespace, tmp_path):
    """The project and its cache are copied to a small disk, with a little more room each time."""
    (disk := tmp_path / "disk").mkdir()
    (finished := copies(edited)).doit("atlas:in/a")
    old, new, outcomes = tree(edited), tree(finished), Counter()
    for blocks in range(24):
        game = copies(edited)
        onto = f"""mount -t tmpfs -o size=1m none {disk}; cp -a . {disk}/game; cd {disk}/game
            cat /dev/zero >../ballast 2>/dev/null || truncate --size=-{4096 * blocks} ../ballast"""
        back = f"rm -r {game.root}; cp -a . {game.root}"
        database = ("--db-file", str(game.root.parent / "doit.db"))
        run = game.shell(*database, "atlas:in/a", under=in_namespace(onto, back), fails=None)
        assert tree(game) == (old if run.status else new)
        assert len(run.errors) == run.status
        assert all("No space left on device" in error for error in run.errors)
        outcomes[run.status, "the cache cannot be used" in run.output] += 1
        assert_recovers(game, tmp_path)
    print(f"{outcomes.total()} full disks, by exit status and loss of the cache: {outcomes}")
    assert {status for status, _ in outcomes} == {0, 1}


@pytest.fixture(params=["mounted", "by mode"])
def read_only(request, in_namespace, program):
    """A command under which a folder cannot be changed, even by root."""
    if request.param == "mounted":
        return lambda folder: in_namespace(f"mount --bind -o ro {folder} {folder}")
    powerless = f'set -- {program("unshare")} --user "$@"'
    return lambda f: in_namespace(f"chmod -R a-w {f}; {powerless}", f"chmod -R u+w {f}")


@pytest.mark.parametrize("folder", ["build/atlases", "build/atlases/in/a", "packrat-layouts"])
def test_a_read_only_folder_is_one_error_and_changes_nothing(edited, read_only, folder, tmp_path):
    before = tree(edited)
    (error,) = edited.shell(under=read_only(folder), fails=True).errors
    assert re.match(rf"error: {folder}[^.]*(\.\w+)*: cannot be written", error)
    assert tree(edited) == before
    assert_recovers(edited, tmp_path)


def test_read_only_outputs_that_are_current_are_no_error(edited, read_only):
    edited.doit()
    assert edited.shell(under=read_only("build")).outcomes == {"in/a": "up-to-date"}
    shutil.rmtree(edited.root / ".packrat")
    assert edited.shell(under=read_only("build"))["in/a"]["written"] == []


def test_a_read_only_cache_is_read_and_costs_one_warning(edited, read_only, tmp_path):
    edited.doit()
    shutil.rmtree(edited.out)
    run = edited.shell(under=read_only(".packrat"))
    assert run.outcomes == {"in/a": "restored"}
    edited.draw("large", noise(4, 60, 60))
    run = edited.shell(under=read_only(".packrat"))
    assert (run["in/a"]["decoded"], len(run.warnings)) == (1, 1)
    assert "the cache cannot be used" in run.warnings[0]
    edited.assert_equals_clean_build()
    assert_recovers(edited, tmp_path)


def cut_short(data, chance):
    return data[: chance.randrange(len(data))]


def flip_bits(data, chance):
    """Half of the flips fall where SQLite keeps its structure: at the start of its pages."""
    damaged = np.frombuffer(data, np.uint8).copy()
    for _ in range(chance.choice([1, 1, 3, 30])):
        page = chance.randrange(0, len(data), 4096)
        damaged[page + chance.randrange(chance.choice([128, 4096]))] ^= 1 << chance.randrange(8)
    return damaged.tobytes()


def mix_pages(data, chance):
    """As after a power cut, or a copy made during a write."""
    pages = [data[start : start + 4096] for start in range(0, len(data), 4096)]
    pages[chance.randrange(len(pages))] = chance.choice([bytes(4096), chance.choice(pages)])
    return b"".join(pages)


@pytest.mark.parametrize("damage", [cut_short, flip_bits, mix_pages])
def test_a_damaged_cache_never_changes_a_byte(edited, copies, damage):
    chance, rounds = random.Random(damage.__name__), int(os.environ.get("PACKRAT_TEST_DAMAGE", 60))
    edited.doit()
    edited.draw("cat/run_1", noise(77, 30, 30))
    due = edited.clean_outputs()
    for _ in range(rounds):
        game = copies(edited)
        (database,) = game.root.glob(".packrat/*.sqlite")
        database.write_bytes(damage(database.read_bytes(), chance))
        for _ in range(2):
            assert not game.doit(PACKRAT_CACHE_SIZE=chance.choice(["1GB", "100kB"])).warnings
            assert game.outputs() == due
            shutil.rmtree(game.out)
    print(f"{rounds} damaged caches")


def test_a_cache_from_a_newer_version_is_not_read(edited, tmp_path):
    edited.doit()
    (database,) = edited.root.glob(".packrat/*.sqlite")
    with closing(sqlite3.connect(database)) as connection:
        connection.execute("PRAGMA user_version = 2")
    shutil.rmtree(edited.out)
    run = edited.doit()
    assert (run["in/a"]["outcome"], run["in/a"]["decoded"], run.warnings) == ("baked", 3, [])
    assert_recovers(edited, tmp_path)
