"""A game in which a newcomer runs `packrat init`."""

import io
import os
import re
import textwrap
import tomllib
from contextlib import chdir, redirect_stderr, redirect_stdout
from unittest import mock

from packrat_tasks.cli import main
from support.game import Game, noise


class Repository(Game):
    """A game that does not use Packrat yet."""

    def __init__(self, root):
        self.root = self.art = root
        self.out = root / "build/atlases"
        root.mkdir()

    def init(self, *args, fails=False):
        return self._run(self._main, ["init", *args], fails, {})

    def paint(self, *names):
        for seed, name in enumerate(names):
            self.draw(name, noise(seed))

    def files(self):
        paths = (p for p in self.root.rglob("*") if p.is_file() and ".packrat" not in p.parts)
        return {path: path.read_bytes() for path in paths}

    @property
    def config(self):
        return tomllib.loads((self.root / "packrat.toml").read_text("utf-8"))

    def _main(self, args, env):
        output = io.StringIO()
        with (
            chdir(self.root),
            mock.patch.dict(os.environ, env, clear=True),
            redirect_stdout(output),
            redirect_stderr(output),
        ):
            return main(args), output.getvalue()


def lines_of(run):
    return textwrap.dedent(re.search(r"(?s)\nThen, in .*?:\n\n(.*)", run.output)[1])
