"""A game in which a newcomer runs `packrat init`."""

import re
import sysconfig
import textwrap
import tomllib

from support.game import Game, noise

SCRIPTS = sysconfig.get_path("scripts")  # as in an activated environment


class Repository(Game):
    """A game that does not use Packrat yet."""

    def __init__(self, root):
        self.root = self.art = root
        self.out = root / "build/atlases"
        root.mkdir()

    def init(self, *args, fails=False, path=SCRIPTS):
        return self.packrat("init", *args, fails=fails, PATH=path)

    def paint(self, *names):
        for seed, name in enumerate(names):
            self.draw(name, noise(seed))

    def files(self):
        paths = (p for p in self.root.rglob("*") if p.is_file() and ".packrat" not in p.parts)
        return {path: path.read_bytes() for path in paths}

    @property
    def config(self):
        return tomllib.loads((self.root / "packrat.toml").read_text("utf-8"))


def lines_of(run):
    return textwrap.dedent(re.search(r"(?s)\nThen, in .*?:\n\n(.*)", run.output)[1])
