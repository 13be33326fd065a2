"""The preview's server and its stream, over plain HTTP, through `packrat watch --serve`."""

import json
import socket
import threading
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from urllib.parse import quote, urlsplit

import pytest
from support.game import ATLAS, noise
from support.watching import cache_bytes
from xxhash import xxh3_128_hexdigest

from packrat_tasks.base.errors import PackratError
from packrat_tasks.preview import serving
from packrat_tasks.preview.state import PreviewState

ROUTES = ["/", "/files/a.png", "/events", "/client.js", "/_/events", "/_/atlas?name=a"]


@contextmanager
def opened(url, path, method="GET", **headers):
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
        connection.request(method, path, headers=headers)
        with connection.getresponse() as response:
            yield response


def head(url, path, method="HEAD", **headers):
    with opened(url, path, method, **headers) as response:
        return response


def get(url, path):
    with opened(url, path) as response:
        assert response.status == 200
        return response.read()


def until(stream, kind, wanted=lambda data: True):
    """Read up to an event. Gives its data, and the kinds of those that came before it."""
    kinds = []
    for line in stream:
        field, _, value = line.decode().rstrip("\n").partition(": ")
        if field == "event":
            kinds.append(value)
        elif field == "data" and kinds[-1] == kind and wanted(data := json.loads(value)):
            return data, kinds[:-1]
    raise AssertionError(f"the stream ended after {kinds}")


def hashes(game):
    return {path: xxh3_128_hexdigest(data) for path, data in game.outputs().items()}


@pytest.fixture(autouse=True)
def art(game):
    game.draw("s", noise(1))


def test_only_outputs_are_served(game, watch):
    game.configure('[atlas.a]\nsources = ["art"]\n[atlas."b/é #1"]\nsources = ["art"]\n')
    game.write("build/atlases/notes.txt", "not an output")
    url = watch(game, "--serve", "0").url

    for path, data in game.outputs().items():
        if path != "notes.txt":
            assert get(url, f"/files/{quote(path)}") == data
    page = head(url, "/files/a.png")
    assert page.headers["Content-Type"] == "image/png"
    assert int(page.headers["Content-Length"]) == len(game.outputs()["a.png"])

    for path in (
        "/files/notes.txt",
        "/files/",
        "/files/b",
        "/files/../../dodo.py",
        "/files/%2e%2e%2f%2e%2e%2fdodo.py",
        f"/files/{quote(str(game.root))}/dodo.py",
        "/files/a.png%00",
        "/_/../routes.py",
        "/_/routes.py",
        "/_/atlas?name=c",
        "/dodo.py",
    ):
        assert head(url, path, "GET").status == 404, path
    for method in ("POST", "PUT", "DELETE", "OPTIONS"):
        assert head(url, "/files/a.png", method).status == 501


def test_an_output_that_became_a_symlink_is_not_served(game, watch):
    game.configure('[atlas."b/a"]\nsources = ["art"]\n')
    watcher = watch(game, "--serve", "0")
    game.configure("broken, so that no bake repairs the outputs")
    with opened(watcher.url, "/events") as stream:
        if not until(stream, "state")[0]["errors"]:
            until(stream, "status", lambda status: status["errors"])
    assert head(watcher.url, "/files/b/a.json").status == 200

    (game.out / "b/a.json").unlink()
    (game.out / "b/a.json").symlink_to(game.root / "dodo.py")
    assert head(watcher.url, "/files/b/a.json").status == 404

    (game.out / "b").rename(game.root / "outside")
    (game.out / "b").symlink_to(game.root / "outside")
    assert head(watcher.url, "/files/b/a.png").status == 404


def test_other_hosts_and_origins_are_refused(game, watch):
    url = watch(game, "--serve", "0", "--allow-origin", "https://Game.example/").url
    for path in ROUTES:
        for host in ("site.example", "localhost.site.example", "127.0.0.1.site.example:80", ""):
            assert head(url, path, Host=host).status == 403
        for host in ("localhost:1", "LOCALHOST", "[::1]:7225"):
            assert head(url, path, Host=host).status == 200

        for origin in ("null", "http://game.example", "http://localhost.site.example"):
            response = head(url, path, Origin=origin)
            assert response.status == 403
            assert "Access-Control-Allow-Origin" not in response.headers
        for origin in ("http://localhost:5173", "https://[::1]", "https://game.example"):
            assert head(url, path, Origin=origin).headers["Access-Control-Allow-Origin"] == origin

        headers = head(url, path).headers
        assert headers["Cross-Origin-Resource-Policy"] == "same-origin"
        assert headers["Cache-Control"] == "no-store"
        assert "default-src 'none'" in headers["Content-Security-Policy"]
        assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]


def test_a_star_admits_any_origin_but_no_other_host(game, watch):
    url = watch(game, "--serve", "0", "--allow-origin", "*").url
    assert head(url, "/client.js", Origin="https://site.example").status == 200
    assert head(url, "/client.js", Host="site.example").status == 403


def test_the_stream_announces_whole_atlases_errors_and_removals(game, watch):
    watcher = watch(game, "--serve", "0")
    with opened(watcher.url, "/events") as stream:
        state, _ = until(stream, "state")
        (first,) = state["atlases"]
        assert (state["version"], state["errors"]) == (1, [])
        assert (first["name"], first["files"]) == ("a", hashes(game))

        game.draw("s", noise(2))
        second, _ = until(stream, "atlas")
        assert second["files"] == hashes(game)
        assert second["changed"] == ["a.png", "a.manifest.json"]
        assert second["revision"] == second["files"]["a.manifest.json"]
        assert head(watcher.url, f"/files/a.png?hash={second['files']['a.png']}").status == 200
        assert head(watcher.url, f"/files/a.png?hash={first['files']['a.png']}").status == 409

        game.write("art/s.png", "no picture")
        (error,) = until(stream, "status", lambda status: status["errors"])[0]["errors"]
        assert (error["atlas"], error["file"]) == ("a", "art/s.png")
        with opened(watcher.url, "/events") as latecomer:
            state, _ = until(latecomer, "state")
        assert [atlas["files"] for atlas in state["atlases"]] == [second["files"]]
        assert [error["file"] for error in state["errors"]] == ["art/s.png"]

        game.draw("s", noise(2), compress_level=0)  # other bytes, the same outputs
        _, before = until(stream, "status", lambda s: not s["errors"] and not s["building"])
        assert "atlas" not in before

        game.configure(ATLAS.replace("atlas.a", "atlas.b"))
        assert until(stream, "removed")[0] == {"name": "a"}
    assert head(watcher.url, "/files/a.png").status == 404


@pytest.mark.parametrize("place", ["at 0,50", pytest.param("junk", marks=pytest.mark.trial)])
def test_frames_are_described_by_the_lock_that_the_pages_were_baked_with(game, watch, place):
    game.set(stable=True)
    watcher, lock = watch(game, "--serve", "0"), game.root / "packrat-layouts/a.lock"
    game.write("art/bad.png", "no picture")
    watcher.until(lambda: watcher.errors)
    lock.write_text(lock.read_text().replace("at 0,0", place))
    (frame,) = json.loads(get(watcher.url, "/_/atlas?name=a"))["frames"]
    assert frame["covered"] == [0, 0, 16, 16]


def test_describing_keeps_the_cache_within_its_size(game, watch):
    game.configure(f"cache_size = 100_000\n{ATLAS}")
    for seed in range(4):
        game.draw(f"big{seed}x", noise(seed, 128, 128))
    url = watch(game, "--serve", "0").url
    assert len(json.loads(get(url, "/_/atlas?name=a"))["frames"]) == 5
    assert cache_bytes(game) <= 100_000


def test_files_come_from_the_output_folder_that_is_configured_now(game, watch):
    game.doit()
    game.configure(f'output = "other"\n{ATLAS}')
    watcher = watch(game, "--serve", "0")
    game.configure(ATLAS)
    watcher.until(lambda: watcher.lines[1:])
    watcher.until(lambda: not (game.root / "other/a.png").exists())
    assert get(watcher.url, "/files/a.png") == game.outputs()["a.png"]


@pytest.mark.trial
def test_the_server_is_quiet_and_stops_with_streams_open(game, watch):
    watcher = watch(game, "--serve", "0")
    with opened(watcher.url, "/events") as stream:
        for seed in (2, 3, 4):  # Only a second write finds that a client has left.
            head(watcher.url, "/events", "GET")
            game.draw("s", noise(seed))
            until(stream, "atlas")
        watcher.process.terminate()
        watcher.process.wait()
        stream.read()
    assert "Traceback" not in watcher.output
    assert "GET" not in watcher.output


def test_leaving_hangs_up_and_frees_the_port():
    with serving(PreviewState(), 0, []) as url:
        connection = HTTPConnection(urlsplit(url).netloc, timeout=30)
        connection.request("GET", "/events")
        stream = connection.getresponse()
        until(stream, "state")
    with stream:
        assert stream.read() == b"\n"
    with serving(PreviewState(), urlsplit(url).port, []) as again:
        assert again == url


def test_a_port_in_use_is_a_clear_error():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with (
            pytest.raises(PackratError, match=f"127.0.0.1:{port}: the preview cannot listen"),
            serving(PreviewState(), port, []),
        ):
            pass


def test_clients_that_have_left_hold_no_thread():
    """A connection is closed by the thread that serves it."""
    with serving(PreviewState(), 0, []) as url:
        before = set(threading.enumerate())
        for route in ["/events", "/_/events"] * 10:
            with opened(url, route) as stream:
                until(stream, "state")
        deadline = time.monotonic() + 20
        while set(threading.enumerate()) - before and time.monotonic() < deadline:
            time.sleep(0.01)
        assert not set(threading.enumerate()) - before
