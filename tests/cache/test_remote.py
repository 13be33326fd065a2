"""The shared cache in a folder and over HTTP, and each way in which it can fail."""

import itertools
import json
import os
import re
import shutil
import signal
import socket
import threading
import time
from contextlib import suppress
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.game import DODO, noise

from packrat_tasks.bake import prebake, remote_sync
from packrat_tasks.cache import remote as remote_module
from packrat_tasks.cache.remote import entry, timeouts
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.atlas import AtlasStats, BakedFiles, Output

EACH = '[atlas.a]\neach = "art/*"\n'
WRITE = {"PACKRAT_REMOTE_MODE": "write"}
SECRET = "hunter2"


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "remote"


@pytest.fixture
def team(game, folder):
    """A game of three atlases, whose config names a shared folder."""
    game.configure(f"remote = {json.dumps(str(folder))}\n{EACH}")
    for n, atlas in enumerate("pqr"):
        game.draw(f"{atlas}/s", noise(n))
    return game


@pytest.fixture
def fresh(team, tmp_path):
    """A new checkout, after another has filled the shared folder."""
    assert not team.doit(**WRITE).warnings
    return team.checkout(tmp_path / "fresh")


@pytest.fixture
def serve(folder):
    """Serves the shared folder on loopback, or answers each GET by a function. Gives the URL."""
    servers = []

    def start(answer=SimpleHTTPRequestHandler.do_GET):
        class Handler(SimpleHTTPRequestHandler):
            def do_GET(self):
                with suppress(ConnectionError):
                    answer(self)

            def log_message(self, *message):
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder))
        servers.append(server)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        return f"http://127.0.0.1:{server.server_port}/?token={SECRET}"

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def entries(folder):
    return sorted(folder.glob("v1/[!.]*"))


def outcomes(run):
    return [run.outcomes[atlas] for atlas in sorted(run.outcomes)]


def assert_bakes_locally(game, run, cause):
    (warning,) = run.warnings
    assert cause in warning
    assert SECRET not in run.output
    assert outcomes(run) == ["baked"] * 3
    game.assert_equals_clean_build()


@pytest.mark.parametrize("options", [[], ["-n", "2", "-P", "thread"]])
def test_a_checkout_restores_what_another_wrote_and_writes_nothing(team, fresh, folder, options):
    fresh.draw("r/s", noise(9))
    run = fresh.doit(*options)
    assert outcomes(run) == ["restored", "restored", "baked"]
    assert [line["decoded"] for line in (run["a/p"], run["a/q"])] == [0, 0]
    assert [line["hashed"] for line in run.lines] == [1, 1, 1]
    assert (len(entries(folder)), run.warnings) == (3, [])
    ours = fresh.outputs()
    fresh.doit("clean")
    fresh.doit(PACKRAT_NO_CACHE="1")
    assert ours == fresh.outputs()


def test_a_project_larger_than_the_local_cache_is_shared_whole(team, folder, tmp_path, monkeypatch):
    monkeypatch.setattr(prebake, "_SECONDS", 0)
    monkeypatch.setattr(remote_sync, "_TRANSFERS", 2)
    small = {"PACKRAT_CACHE_SIZE": "150kB", "PACKRAT_JOBS": "2"}
    for n in range(7):
        team.draw(f"{n}x/s", noise(n, 250 if n == 5 else 100, 200 if n == 5 else 100))
    for _ in ("as it is baked", "as it is current"):
        shutil.rmtree(folder, ignore_errors=True)
        team.doit(**small, **WRITE)
        assert len(entries(folder)) == 10
    fresh = team.checkout(tmp_path / "fresh")
    assert outcomes(fresh.doit(**small)) == ["restored"] * 10
    assert fresh.outputs() == team.outputs()
    assert (fresh.root / ".packrat/cache-1.sqlite").stat().st_size <= 150_000


def test_all_is_shared_though_another_bake_fills_the_cache_meanwhile(team, folder, monkeypatch):
    forget, numbers = Cache.forget, itertools.count()

    def forget_while_another_stores(cache, keys):
        forget(cache, keys)
        cache.put(f"other/{next(numbers)}", bytes(200_000))
        cache.save()

    monkeypatch.setattr(Cache, "forget", forget_while_another_stores)
    team.draw("large/s", noise(1, 250, 200))
    team.doit(PACKRAT_CACHE_SIZE="150kB", PACKRAT_JOBS="1", **WRITE)
    assert next(numbers)
    assert len(entries(folder)) == 4


def test_a_run_with_nothing_to_do_opens_no_remote(fresh, monkeypatch):
    fresh.doit()
    monkeypatch.setattr(remote_sync, "Remote", None)
    assert outcomes(fresh.doit()) == ["up-to-date"] * 3


@pytest.mark.skipif(not hasattr(signal, "pthread_kill"), reason="needs to signal a thread")
def test_ctrl_c_does_not_wait_for_transfers(team, serve, monkeypatch):
    monkeypatch.setattr(timeouts, "_ALLOWANCE_SECONDS", 30)
    asked, over, main = threading.Barrier(3), threading.Event(), threading.get_ident()

    def interrupt(handler):
        if asked.wait(20) == 0:
            time.sleep(0.05)
            signal.pthread_kill(main, signal.SIGINT)
        over.wait(40)

    usual, start = signal.signal(signal.SIGINT, signal.default_int_handler), time.monotonic()
    try:
        with pytest.raises(KeyboardInterrupt):
            team.doit(PACKRAT_REMOTE=serve(interrupt))
    finally:
        over.set()
        signal.signal(signal.SIGINT, usual)
    assert time.monotonic() - start < 25


def test_writing_uploads_what_is_current_here_and_missing_there(team, folder):
    assert "is not a folder" in team.doit().warnings[0]
    assert not folder.exists()
    assert outcomes(team.doit(**WRITE)) == ["up-to-date"] * 3
    first, *others = entries(folder)
    first.unlink()
    stamps = [path.stat().st_mtime_ns for path in others]
    team.doit(**WRITE)
    assert entries(folder) == [first, *others]
    assert stamps == [path.stat().st_mtime_ns for path in others]


KILLED_IN_AN_UPLOAD = """import os, sys
sys.addaudithook(lambda event, paths: event == "os.rename" and ".new" in paths[0] and os._exit(9))
"""


def test_what_a_killed_upload_left_is_cleared_once_nobody_can_be_writing_it(team, folder):
    team.write("dodo.py", KILLED_IN_AN_UPLOAD + DODO)
    assert team.shell("atlas:a/p", fails=True, **WRITE).status == 9
    team.write("dodo.py", DODO)
    (left,) = folder.rglob("*.new")
    foreign = team.write(left.with_name("notes.new"), "")
    for atlas, hours, due in ("p", 23, {left, foreign}), ("q", 25, {foreign}):
        for path in (left, foreign):
            os.utime(path, (time.time() - hours * 3600,) * 2)
        assert not team.doit(f"atlas:a/{atlas}", **WRITE).warnings
        assert set(folder.rglob("*.new")) == due


def test_whoever_may_write_entries_may_upload(team, folder):
    (folder / "v1").mkdir(parents=True)
    (folder / "v1").chmod(0o777)
    team.doit("atlas:a/p", **WRITE)
    assert (folder / "v1/.uploads").stat().st_mode == (folder / "v1").stat().st_mode


@pytest.mark.trial
@pytest.mark.skipif(os.name != "posix", reason="needs modes")
def test_an_uploads_folder_that_only_its_maker_may_write_stops_nobody(team, folder, program):
    (folder / "v1/.uploads").mkdir(parents=True)
    (folder / "v1/.uploads").chmod(0o555)
    under = [program("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    assert not team.shell(under=under, **WRITE).warnings
    assert len(entries(folder)) == 3


def test_no_cache_and_always_bake_from_the_sources(fresh, tmp_path):
    assert outcomes(fresh.checkout(tmp_path / "other").doit("-a")) == ["baked"] * 3
    assert outcomes(fresh.doit(PACKRAT_NO_CACHE="1")) == ["baked"] * 3


def test_a_stable_atlas_is_restored_with_or_without_its_lock(team, tmp_path):
    team.configure((team.root / "packrat.toml").read_text() + "stable = true\n")
    without = team.checkout(tmp_path / "without")
    team.doit(**WRITE)
    for checkout in (without, team.checkout(tmp_path / "with")):
        assert outcomes(checkout.doit()) == ["restored"] * 3
        assert checkout.outputs() == team.outputs()
        checkout.packrat("check")


def test_generated_atlases_are_shared(team, tmp_path):
    copy = "(shutil.copytree, ['art/p', 'art/late'])"
    render = f"import shutil\ndef task_render(): return {{'actions': [{copy}]}}"
    team.write("dodo.py", DODO + render)
    team.configure((team.root / "packrat.toml").read_text() + 'after = "render"\n')
    other = team.checkout(tmp_path / "other")
    team.doit(**WRITE)
    assert outcomes(other.doit()) == ["restored"] * 4


def test_http_is_read_concurrently_and_refuses_uploads(fresh, serve):
    all_three = threading.Barrier(3, timeout=5)

    def together(handler):
        all_three.wait()
        SimpleHTTPRequestHandler.do_GET(handler)

    fresh.draw("p/s", noise(9))
    run = fresh.doit(PACKRAT_REMOTE=serve(together), **WRITE)
    assert outcomes(run) == ["baked", "restored", "restored"]
    (warning,) = run.warnings
    assert "answers with HTTP 501, so nothing is uploaded" in warning


@pytest.mark.parametrize(
    "damage",
    [
        lambda data, other: data[:-1],
        lambda data, other: b"",
        lambda data, other: data[:-9] + bytes([data[-9] ^ 1]) + data[-8:],
        lambda data, other: b"<html>Please log in</html>",
        lambda data, other: other,
    ],
    ids=["cut", "empty", "flipped", "foreign", "swapped"],
)
def test_damaged_entries_cost_one_warning_and_are_replaced(team, fresh, folder, damage):
    paths = entries(folder)
    sound = [path.read_bytes() for path in paths]
    for n, path in enumerate(paths):
        path.write_bytes(damage(sound[n], sound[n - 1]))
    (warning,) = fresh.doit(**WRITE).warnings
    assert "is damaged, so its atlas is baked locally" in warning
    assert fresh.outputs() == team.outputs()
    assert [path.read_bytes() for path in paths] == sound


@pytest.mark.parametrize(
    "path", ["../../x.png", "{here}/x.png", "a/p/../../../../x.png", "a/q.png", "a/p.py", "C:x.png"]
)
def test_an_entry_can_name_only_its_own_atlas_s_files(team, fresh, folder, path):
    for file in entries(folder):
        key = f"atlas/{file.name}"
        product = entry.unpack(key, file.read_bytes())
        if product.files[0].path == "a/p.png":
            extra = Output(path.format(here=fresh.root), 1, "", b"x")
            file.write_bytes(entry.pack(key, product._replace(files=[*product.files, extra])))
    run = fresh.doit()
    assert (outcomes(run), len(run.warnings)) == (["baked", "restored", "restored"], 1)
    assert fresh.outputs() == team.outputs()


def test_an_entry_cannot_give_a_lock_to_an_atlas_without_one(fresh, folder):
    for file in entries(folder):
        key = f"atlas/{file.name}"
        product = entry.unpack(key, file.read_bytes())
        file.write_bytes(entry.pack(key, product._replace(lock="version 1\n")))
    assert outcomes(fresh.doit()) == ["baked"] * 3
    assert not (fresh.root / "packrat-layouts").exists()


LEAVES = st.sampled_from([None, -1, 0, 2, 1e999, "", "a", "\ud800"])
JSON = st.recursive(LEAVES, lambda inner: st.lists(inner, max_size=3), max_leaves=6)


@given(st.sampled_from(["stats", "warnings", "lock"]), JSON)
def test_an_entry_with_a_right_checksum_gives_only_right_types(field, value):
    sound = BakedFiles([Output("a.png", 1, "", b"x")], AtlasStats([[1, 1]], 1, 1, []), [])
    if product := entry.unpack("k", entry.pack("k", sound._replace(**{field: value}))):
        assert product.stats.occupancy >= 0
        assert "".join([product.lock or "", *map(str, product.warnings)]).encode().isascii()


def test_the_size_limit_holds_both_ways(team, fresh, folder, monkeypatch):
    monkeypatch.setattr(remote_module, "MAX_REMOTE_ENTRY_BYTES", 100)
    for path in entries(folder):
        path.write_bytes(bytes(1 << 20))
    assert "is over the limit" in fresh.doit().warnings[0]
    shutil.rmtree(folder)
    (warning,) = team.doit(**WRITE).warnings
    assert "is over the limit" in warning
    assert not entries(folder)


@pytest.mark.parametrize("mode", ["read", "write"])
def test_a_server_that_is_down(team, folder, mode):
    folder.mkdir()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://me:{SECRET}@127.0.0.1:{closed.getsockname()[1]}/{SECRET}?key={SECRET}"
        run = team.shell("-n", "2", PACKRAT_REMOTE=url, PACKRAT_REMOTE_MODE=mode)
        assert SECRET not in team.doit("info", "atlas:a/p", PACKRAT_REMOTE=url, fails=None).output
    assert_bakes_locally(team, run, "the shared cache cannot be reached")


@pytest.mark.parametrize(
    ("status", "cause"), [(403, "refuses access"), (501, "HTTP 501"), (301, "in another region")]
)
def test_a_server_that_refuses_or_fails(team, serve, status, cause):
    url = serve(lambda handler: handler.send_error(status, explain=handler.path))
    assert_bakes_locally(team, team.doit(PACKRAT_REMOTE=url, **WRITE), cause)


@pytest.mark.trial
@pytest.mark.parametrize(
    ("headers", "cause"),
    [
        (f"Content-Length: {1 << 60}", "is over the limit of 512 MiB"),
        ("Content-Length: 9", "is damaged"),
        ("Content-Length: 9\r\nTransfer-Encoding: chunked", "is damaged"),
        ("Transfer-Encoding: chunked", "does not state the size of its answers"),
    ],
)
def test_an_endless_answer_is_cut_off_at_once(team, serve, headers, cause):
    def flood(handler):
        handler.wfile.write(f"HTTP/1.1 200 OK\r\n{headers}\r\n\r\n".encode())
        while True:
            handler.wfile.write(b"10000\r\n" + bytes(1 << 16) + b"\r\n")

    run = team.capped(mib=400, fails=False, PACKRAT_REMOTE=serve(flood))
    assert_bakes_locally(team, run, cause)


@pytest.mark.trial
def test_an_entry_past_the_limit_is_not_read(fresh, folder):
    for path in entries(folder):
        os.truncate(path, (512 << 20) + 1)
    assert_bakes_locally(fresh, fresh.capped(mib=400, fails=False), "is over the limit of 512 MiB")


def test_a_url_may_end_in_a_slash(team, serve):
    asked = []

    def note(handler):
        asked.append(handler.path)
        handler.send_error(404)

    team.doit("atlas:a/p", PACKRAT_REMOTE=serve(note).replace("/?", "/cache/?"))
    assert re.fullmatch(rf"/cache/v1/\w+\?token={SECRET}", asked[0])


def test_a_file_url_names_a_folder_of_this_machine(fresh, folder):
    run = fresh.doit("atlas:a/p", PACKRAT_REMOTE=f"file://localhost{folder}")
    assert (outcomes(run), run.warnings) == (["restored"], [])
    (warning,) = fresh.doit("atlas:a/q", PACKRAT_REMOTE="file://nas/cache", **WRITE).warnings
    assert "is a file URL with a host" in warning
    assert not (fresh.root / "nas").exists()


@pytest.mark.parametrize("manner", ["silent", "trickling"])
def test_a_slow_server_is_waited_for_once(team, serve, monkeypatch, manner):
    monkeypatch.setattr(timeouts, "_ALLOWANCE_SECONDS", 0)
    asked, over = [], threading.Event()

    def dawdle(handler):
        asked.append(handler.path)
        if manner == "trickling":
            handler.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 100000000\r\n\r\n")
        while not over.wait(0.05):
            handler.wfile.write(b"x" * (manner == "trickling"))

    try:
        run = team.doit(PACKRAT_REMOTE=serve(dawdle), **WRITE)
        assert len(asked) == 3
    finally:
        over.set()
    assert_bakes_locally(team, run, "is too slow to answer")


def test_lateness_adds_up_over_a_run(monkeypatch):
    monkeypatch.setattr(timeouts, "_SECONDS_PER_REQUEST", 0)
    monkeypatch.setattr(timeouts, "_ALLOWANCE_SECONDS", 0.3)
    waiting = timeouts.Timeouts()
    with pytest.raises(timeouts.RemoteError):
        [waiting.wait(lambda on_bytes: time.sleep(0.15)) for _ in range(4)]


def test_a_folder_that_cannot_be_written(team, folder):
    folder.write_text("a file")
    assert_bakes_locally(team, team.doit(**WRITE), "cannot be used (Not a directory)")


def test_an_unknown_scheme(team):
    run = team.doit(PACKRAT_REMOTE=f"gopher://me:{SECRET}@127.0.0.1/x")
    assert_bakes_locally(team, run, "gopher://127.0.0.1: the shared cache has a URL or settings")


@pytest.mark.parametrize(
    "form", ["<http://me:{}@127.0.0.1/x>", "http:/127.0.0.1/{}", "host/x?sig={}", "me:{}@host/x"]
)
def test_a_mistyped_url_is_neither_shown_nor_made_a_folder(team, form):
    run = team.doit("atlas:a/p", PACKRAT_REMOTE=form.format(SECRET), **WRITE)
    (warning,) = run.warnings
    assert warning.startswith("warning: remote: the shared cache is neither a folder nor a URL")
    assert SECRET not in run.output
    assert not list(team.root.rglob(f"*{SECRET}*"))


def test_a_url_needs_the_extra_and_a_folder_does_not(fresh, folder, serve):
    fresh.write("dodo.py", f"import sys\nsys.modules['obstore'] = None\n{DODO}")
    (warning,) = fresh.shell("atlas:a/p", PACKRAT_REMOTE=serve()).warnings
    assert "needs the extra `remote`" in warning
    run = fresh.shell(PACKRAT_REMOTE=folder.as_uri())
    assert (outcomes(run), run.warnings) == (["up-to-date", "restored", "restored"], [])
