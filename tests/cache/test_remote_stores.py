"""The shared cache in object stores that stall, throttle, or want other credentials.

Every address that a client might ask, for a machine's credentials too, is a server of the test's.
"""

import json
import os
import re
import ssl
import subprocess
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
from support.game import noise

from packrat_tasks.cache.remote import bucket, timeouts

SECRET = "hunter2"
KEYS = {"AWS_ACCESS_KEY_ID": "dummy", "AWS_SECRET_ACCESS_KEY": SECRET}
WRITE = KEYS | {"PACKRAT_REMOTE_MODE": "write"}
MACHINE = "/latest/|/computeMetadata/|/identity\\?"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        store, path = self.server, urlsplit(self.path).path
        store.requests.append(self)
        with suppress(OSError):
            if store.intercept(self):
                return
            if self.command == "PUT" and not re.search(MACHINE, self.path):
                store.objects[path] = self.body()
                self.answer(200)
            else:
                self.answer(200 if path in store.objects else 404, store.objects.get(path, b""))

    do_HEAD = do_PUT = do_GET  # noqa: N815

    def body(self):
        data, size = b"", int(self.headers["Content-Length"])
        while chunk := self.rfile.read(min(size - len(data), 16_000)):
            data += chunk
            with self.server.line:
                time.sleep(len(chunk) / self.server.bytes_a_second)
        return data

    def answer(self, status, body=b"", **headers):
        self.send_response(status)
        usual = {
            "Content-Length": len(body),
            "ETag": '"1"',
            "Last-Modified": self.date_time_string(),
        }
        for name, value in (usual | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body * (self.command != "HEAD"))
        return True

    def log_message(self, *message):
        pass


class Store(ThreadingHTTPServer):
    """Enough of S3, Google's store and Azure's. `intercept` may answer a request in its place."""

    request_queue_size, bytes_a_second = 64, 1e12

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.objects, self.requests, self.intercept = {}, [], lambda request: False
        self.over, self.line = threading.Event(), threading.Lock()
        self.host = f"127.0.0.1:{self.server_port}"

    def stall(self):
        return self.over.wait(60)


@pytest.fixture
def store(game, monkeypatch, tmp_path):
    game.draw("s", noise(1))
    for name in list(os.environ):
        if re.search("(?i)^(AWS|GOOGLE|GCE|AZURE|SSL)_|_PROXY$|_CA_BUNDLE|SERVICE_ACCOUNT", name):
            monkeypatch.delenv(name)
    with Store() as server:
        url = f"http://{server.host}"
        for name, value in {
            **dict.fromkeys(["AWS_ENDPOINT_URL", "GOOGLE_BASE_URL", "AZURE_STORAGE_ENDPOINT"], url),
            **dict.fromkeys(["GCE_METADATA_HOST", "GCE_METADATA_IP"], server.host),
            **dict.fromkeys(["HOME", "APPDATA"], str(tmp_path)),
            "AWS_METADATA_ENDPOINT": url,
            "IDENTITY_ENDPOINT": f"{url}/identity",
            "AZURE_STORAGE_ACCOUNT_NAME": "dummy",
        }.items():
            monkeypatch.setenv(name, value)
        game.configure('remote = "s3://bucket/cache"\n[atlas.a]\nsources = "art"\n')
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.over.set()
        server.shutdown()


@pytest.fixture
def large(game):
    """Its entry is about 750 kB."""
    game.draw("large", noise(2, 500, 500))
    return game


@pytest.fixture
def authority(store, tmp_path, monkeypatch, program):
    """Has the store speak TLS, and gives the certificate of its private authority."""
    new = [program("openssl"), "req", "-x509", "-nodes", "-newkey", "ec"]
    new += ["-pkeyopt", "ec_paramgen_curve:P-256"]
    for options in (
        "-subj /CN=authority -keyout ca.key -out ca.pem",
        "-subj /CN=store -keyout store.key -out store.pem -CA ca.pem -CAkey ca.key"
        " -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE",
    ):
        subprocess.run([*new, *options.split()], cwd=tmp_path, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "store.pem", tmp_path / "store.key")
    accept = store.get_request
    store.get_request = lambda: (context.wrap_socket(accept()[0], server_side=True), ("", 0))
    monkeypatch.setenv("AWS_ENDPOINT_URL", f"https://{store.host}")
    return str(tmp_path / "ca.pem")


def warning_of(game, **env):
    run = game.doit(**env)
    assert SECRET not in run.output
    assert run["a"]["outcome"] != "failed"
    (warning,) = run.warnings
    return warning


def assert_is_shared(game, **env):
    assert not game.doit(PACKRAT_REMOTE_MODE="write", **env).warnings
    fresh = game.checkout(game.root.with_name("fresh"))
    run = fresh.doit(**env)
    assert (set(run.outcomes.values()), run.warnings) == ({"restored"}, [])
    assert fresh.outputs() == game.outputs()


def test_a_large_entry_goes_in_parts_that_grow(large, store):
    assert_is_shared(large, **KEYS)
    assert [len(data) for data in store.objects.values()][:2] == [128 << 10, 256 << 10]


def test_a_large_entry_is_one_file_in_a_folder(large, tmp_path):
    assert_is_shared(large, PACKRAT_REMOTE=str(tmp_path / "remote"))
    assert sum(path.is_file() for path in (tmp_path / "remote").rglob("*")) == 1


@pytest.mark.parametrize("fate", ["expired", "cut", "grown"])
def test_an_entry_with_a_bad_part_is_baked_and_sent_again(large, store, tmp_path, fate):
    large.doit(**WRITE)
    part = next(iter(store.objects))
    sound = store.objects.pop(part)
    if fate != "expired":
        store.objects[part] = sound[:-1] if fate == "cut" else sound + b"x"
    run = large.checkout(tmp_path / "other").doit(**WRITE)
    assert (run["a"]["outcome"], len(run.warnings)) == ("baked", fate != "expired")
    assert store.objects[part] == sound


@pytest.mark.parametrize(
    ("ends", "cause"), [("9999999999", "is over the limit"), ("1 2 3", "is damaged")]
)
def test_an_entry_cannot_ask_for_endless_parts(game, store, ends, cause):
    store.intercept = lambda request: request.answer(200, f"parts {ends}\n".encode())
    assert cause in warning_of(game, **KEYS)
    assert len(store.requests) == 1


@pytest.mark.parametrize("parts_taken", [0, 2])
def test_a_stalled_upload_gets_no_time_for_its_size(large, store, monkeypatch, parts_taken):
    waits, wait = [], timeouts.Timeouts.wait
    monkeypatch.setattr(timeouts, "_ALLOWANCE_SECONDS", 0)
    monkeypatch.setattr(timeouts, "_MIN_BYTES_PER_SECOND", 1e9)
    monkeypatch.setattr(timeouts.Timeouts, "wait", lambda *a: waits.extend(a[2:]) or wait(*a))
    store.intercept = lambda r: (
        r.command == "PUT" and len(store.objects) == parts_taken and store.stall()
    )
    assert "is too slow to answer, so nothing is uploaded" in warning_of(large, **WRITE)
    assert waits == [128 << 10] * (parts_taken + 1)


@pytest.mark.trial
@pytest.mark.parametrize(("atlases", "side"), [(1, 560), (12, 170)])
def test_uploads_go_on_over_a_slow_line(game, store, atlases, side):
    """Either way they take over ten seconds, which is more than a stalled one is given."""
    game.configure('remote = "s3://bucket/cache"\n[atlas.a]\neach = "art/*"\n')
    for n in range(atlases):
        game.draw(f"{n}x/s", noise(n, side, side))
    game.doit(**KEYS)
    store.bytes_a_second = 90_000
    assert_is_shared(game, **KEYS)


@pytest.mark.parametrize(("command", "headers"), [("GET", {}), ("PUT", {"Retry-After": "1"})])
def test_a_brief_503_is_ridden_out(game, store, command, headers):
    refusals = [503, 503, 429, 503]

    def throttle(request):
        if request.command == command and refusals:
            return request.answer(refusals.pop(), b"<Code>SlowDown</Code>", **headers)
        return False

    store.intercept = throttle
    assert_is_shared(game, **KEYS)
    assert not refusals


def test_a_lasting_503_is_named_though_other_parts_arrive(large, store, monkeypatch, tmp_path):
    large.doit(**WRITE)
    monkeypatch.setattr(timeouts, "_ALLOWANCE_SECONDS", 0.5)
    store.intercept = lambda request: ".131072-" in request.path and request.answer(503)
    told = warning_of(large.checkout(tmp_path / "other"), **KEYS)
    assert "keeps answering with HTTP 503" in told


def test_a_password_in_a_url_is_sent(game, store):
    assert_is_shared(game, PACKRAT_REMOTE=f"http://me:p%40ss@{store.host}/cache")
    assert {request.headers["Authorization"] for request in store.requests} == {
        "Basic bWU6cEBzcw=="
    }


@pytest.mark.parametrize(
    ("body", "told"),
    [
        ("<Code>ExpiredToken</Code>", "says that the token has expired"),
        ("<Code>AuthorizationHeaderMalformed</Code><Region>eu-west-1</Region>", "REGION=eu-west-1"),
        (f"the region 'x' is wrong; <Region>{SECRET}</Region>", "is in another region"),
    ],
)
def test_a_refusal_is_named_when_fetching_and_when_sending(game, store, body, told):
    store.intercept = lambda request: request.answer(400, f"{body}<Token>{SECRET}</Token>".encode())
    assert told in warning_of(game, **KEYS)
    assert told in warning_of(game, **WRITE)


@pytest.mark.trial
@pytest.mark.parametrize(
    "variable", ["AWS_CA_BUNDLE", "SSL_CERT_FILE", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"]
)
def test_a_private_authority_is_trusted_once_it_is_named(game, authority, variable):
    for named in ({}, {variable: "missing.pem"}):
        game.draw("s", noise(len(named) + 5))
        assert re.search("certificate.* authority.* Set SSL_", warning_of(game, **KEYS, **named))
    assert_is_shared(game, **KEYS, **{variable: authority})


@pytest.mark.trial
def test_a_certificate_for_another_host_passes_only_on_request(game, store, authority):
    env = KEYS | {"AWS_ENDPOINT_URL": f"https://localhost:{store.server_port}"}
    assert "a certificate that is not valid" in warning_of(game, **env, AWS_CA_BUNDLE=authority)
    assert_is_shared(game, **env, AWS_ALLOW_INVALID_CERTIFICATES="true")


def test_the_clients_settings_are_read_from_the_environment(game, store):
    assert_is_shared(game, **KEYS, AWS_PROXY_URL=f"http://{store.host}", AWS_USER_AGENT="studio")
    seen = {(request.path[:7], request.headers["User-Agent"]) for request in store.requests}
    assert seen == {("http://", "studio")}  # Only a proxy is sent the whole URL.


@pytest.mark.parametrize("manner", ["refusing", "silent"])
@pytest.mark.parametrize(("scheme", "prefix"), [("s3", "AWS"), ("gs", "GOOGLE"), ("az", "AZURE")])
def test_missing_credentials_are_named(game, store, monkeypatch, scheme, prefix, manner):
    monkeypatch.setattr(bucket, "_IDENTITY_TIMEOUT", "100ms")
    store.intercept = lambda request: manner == "silent" and store.stall()
    told = warning_of(game, PACKRAT_REMOTE=f"{scheme}://bucket/cache")
    assert f"has no credentials, so this run does not use it. Set {prefix}_" in told


@pytest.mark.parametrize(
    "env",
    [
        dict.fromkeys(KEYS, ""),
        {"AWS_SECRET_ACCESS_KEY": SECRET},
        {"AWS_EC2_METADATA_DISABLED": "true"},
        {"PACKRAT_REMOTE": "gs://bucket/cache", "GOOGLE_BEARER_TOKEN": ""},
        {"PACKRAT_REMOTE": "az://bucket/cache", "AZURE_STORAGE_ACCOUNT_KEY": ""},
    ],
)
def test_credentials_that_are_plainly_missing_cost_no_request(game, store, env):
    assert "has no credentials" in warning_of(game, **env)
    assert not store.requests


def test_a_machines_own_credentials_serve(game, store):
    token = {"access_token": SECRET, "expires_in": 3600}
    store.intercept = lambda request: (
        "/computeMetadata/" in request.path and request.answer(200, json.dumps(token).encode())
    )
    assert_is_shared(game, PACKRAT_REMOTE="gs://bucket/cache")
    assert store.requests[-1].headers["Authorization"] == f"Bearer {SECRET}"


@pytest.mark.parametrize(("scheme", "prefix"), [("s3", "AWS"), ("gs", "GOOGLE"), ("az", "AZURE")])
def test_a_public_bucket_needs_no_credentials(game, store, scheme, prefix):
    env = {"PACKRAT_REMOTE": f"{scheme}://bucket/cache", f"{prefix}_SKIP_SIGNATURE": "true"}
    assert not game.doit(**env).warnings
    assert [request.headers["Authorization"] for request in store.requests] == [None]


def test_keyless_google_credentials_work_through_their_access_token(game, store):
    file = game.write("keyless.json", json.dumps({"type": "external_account", "audience": SECRET}))
    env = {"PACKRAT_REMOTE": "gs://bucket/cache", "GOOGLE_APPLICATION_CREDENTIALS": str(file)}
    told = warning_of(game, **env)
    assert re.search("of the type external_account.* Set GOOGLE_BEARER_TOKEN", told)
    assert_is_shared(game, **env, GOOGLE_BEARER_TOKEN=SECRET)
    assert store.requests[-1].headers["Authorization"] == f"Bearer {SECRET}"


def test_a_missing_file_of_google_credentials_is_named(game, store):
    env = {"PACKRAT_REMOTE": "gs://bucket/cache", "GOOGLE_APPLICATION_CREDENTIALS": "missing.json"}
    assert "cannot read its Google credentials" in warning_of(game, **env)
