"""Headless Chromium that reaches only the test's own servers. `conftest.py` has the fixtures.

def test_it(browser, phaser, game):
    page = browser.open(browser.serve(game.out))  # a folder without index.html is a blank page
    page.add_script_tag(path=phaser)
    assert page.evaluate("Phaser.VERSION")
"""

import io
import re
import threading
from contextlib import ExitStack, contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

ENGINES = Path(__file__).resolve().parents[1] / "engines"
PHASERS = {
    "phaser3": ENGINES / "node_modules/phaser3/dist/phaser.min.js",
    "phaser4": ENGINES / "node_modules/phaser/dist/phaser.min.js",
}
PIXI = ENGINES / "node_modules/pixi.js"
TSC = ENGINES / "node_modules/typescript/bin/tsc"
LOOPBACK = ("127.0.0.1", "localhost")
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND" + "".join(f", EXCLUDE {host}" for host in LOOPBACK),
]


@contextmanager
def launched(executable):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=executable, args=FLAGS)


class Browser(ExitStack):
    """One test's tabs and servers, all closed on exit."""

    def __init__(self, chromium):
        super().__init__()
        self.errors = []  # uncaught exceptions, and the console's errors
        self.warnings = []
        self.requests = []  # the addresses asked of our servers
        self.blocked = []  # and those asked of anyone else
        self._servers = set()
        self._context = self.enter_context(chromium.new_context(service_workers="block"))
        self._context.route("**/*", self._screen)

    def serve(self, folder):
        """Serve a folder, and give its address, which ends in a slash."""
        handler = partial(_Files, directory=folder)
        server = self.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), handler))
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        self.callback(server.shutdown)
        return self.allow(f"http://127.0.0.1:{server.server_port}/")

    def allow(self, url):
        """Let pages reach a loopback server that the test started in some other way."""
        parts = urlsplit(url)
        assert parts.hostname in LOOPBACK, url
        self._servers.add(parts.netloc)
        return url

    def open(self, url, *scripts):
        """A new Playwright page at this address, with these script files run in it."""
        page = self._context.new_page()
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", self._hear)
        page.goto(url)
        for script in scripts:
            page.add_script_tag(path=script)
        return page

    @property
    def complaints(self):
        """All that went wrong, short of what a machine without a GPU always says."""
        warnings = [text for text in self.warnings if not re.search("GL Driver|WebGL", text)]
        return [*self.errors, *warnings, *self.blocked]

    def _screen(self, route):
        url = route.request.url
        if urlsplit(url).netloc in self._servers:
            self.requests.append(url)
            route.continue_()
        else:
            self.blocked.append(url)
            route.abort()

    def _hear(self, message):
        {"error": self.errors, "warning": self.warnings}.get(message.type, []).append(message.text)


class _Files(SimpleHTTPRequestHandler):
    def list_directory(self, path):
        page = b'<!doctype html><link rel="icon" href="data:,"><body></body>'
        self.send_response(200)
        self.send_header("Content-Type", "text/html; charset=utf-8")
        self.end_headers()
        return io.BytesIO(page)

    def log_message(self, format, *args):
        pass
