"""A user's project in a folder of its own, driven through doit, and a reader of what it bakes."""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import chdir, contextmanager, redirect_stderr, redirect_stdout
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import entry_points
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from doit.cmd_base import ModuleTaskLoader
from doit.doit_cmd import DoitMain
from PIL import Image

from packrat_tasks import cli

REPO = Path(__file__).resolve().parents[2]
DODO = "from packrat_tasks import atlas_tasks\n\ntask_atlas = atlas_tasks()\n"
ATLAS = '[atlas.a]\nsources = ["art"]\n'
# doit reads every installed package's plugins three times a run, which takes longer than a bake.
_doits_plugins = cache(entry_points)


def noise(seed, width=16, height=16):
    """An opaque picture that shows any turn, mirror or shift."""
    pixels = np.random.default_rng(seed).integers(0, 256, (height, width, 4), np.uint8)
    pixels[..., 3] = 255
    return pixels


def margin(pixels, left=0, top=0, right=0, bottom=0):
    return np.pad(pixels, ((top, bottom), (left, right), (0, 0)))


def flat(colour, width=4, height=4):
    return np.full((height, width, 4), colour, np.uint8)


def let_timestamps_age():
    """A file is hashed at every run until its timestamp is a little in the past."""
    time.sleep(0.07)


def nameable(path):
    """Skips a test of names that this system's files cannot have."""
    if os.name == "nt" and re.search(r'[<>"|?*\0-\x1f\ud800-\udfff]|..:', str(path)):
        pytest.skip("needs file names that Windows refuses")
    return path


def rgba(path):
    with Image.open(path) as image:
        return np.array(image.convert("RGBA"))


def cleared(pixels):
    """Without the colour under alpha 0, which only filtering can show."""
    return np.where(pixels[..., 3:] == 0, 0, pixels)


def covered(record):
    """The x, y, width and height that a JSON frame covers on its page."""
    x, y, w, h = (record["frame"][key] for key in "xywh")
    return (x, y, h, w) if record["rotated"] else (x, y, w, h)


def restored(page, record):
    """The original frame, rebuilt as an engine would draw it."""
    x, y, w, h = covered(record)
    cut = page[y : y + h, x : x + w]
    box, size = record["spriteSourceSize"], record["sourceSize"]
    whole = np.zeros((size["h"], size["w"], 4), np.uint8)
    target = whole[box["y"] : box["y"] + box["h"], box["x"] : box["x"] + box["w"]]
    upright = np.rot90(cut) if record["rotated"] else cut
    assert target.shape == upright.shape
    target[:] = upright
    return whole


@dataclass
class Run:
    status: int
    output: str
    lines: list

    def __getitem__(self, atlas):
        (line,) = (line for line in self.lines if line["atlas"] == atlas)
        return line

    @property
    def outcomes(self):
        return {line["atlas"]: line["outcome"] for line in self.lines}

    @property
    def errors(self):
        return [line for line in self.output.splitlines() if line.startswith("error: ")]

    @property
    def warnings(self):
        return [line for line in self.output.splitlines() if line.startswith("warning: ")]


class Baked:
    """An atlas as read back from its JSON Array files."""

    def __init__(self, out, atlas):
        base = out / atlas
        pattern = re.compile(re.escape(base.name) + r"(?:_(\d+))?\.json")
        found = [(m, p) for p in base.parent.iterdir() if (m := pattern.fullmatch(p.name))]
        paths = [path for _, path in sorted((int(m[1] or 0), p) for m, p in found)]
        self.sheets = [json.loads(path.read_bytes()) for path in paths]
        self.pages = [rgba(base.parent / sheet["meta"]["image"]) for sheet in self.sheets]
        self.records, self.page_of = {}, {}
        for number, sheet in enumerate(self.sheets):
            for record in sheet["frames"]:
                assert record["filename"] not in self.records
                self.records[record["filename"]] = record
                self.page_of[record["filename"]] = number
        self.names = list(self.records)
        self.sizes = [(page.shape[1], page.shape[0]) for page in self.pages]

    def __getitem__(self, name):
        return cleared(self.stored(name))

    def stored(self, name):
        """A frame with the colour under its clear pixels."""
        return restored(self.pages[self.page_of[name]], self.records[name])


class Game:
    def __init__(self, root, config=ATLAS):
        self.root, self.art, self.out = root, root / "art", root / "build/atlases"
        self.art.mkdir(parents=True, exist_ok=True)
        self.write("dodo.py", DODO)
        self.configure(config)

    def configure(self, config):
        self.write("packrat.toml", config)

    def set(self, **settings):
        """Give the atlas `a` these settings and no others."""
        self.configure(ATLAS + "".join(f"{k} = {json.dumps(v)}\n" for k, v in settings.items()))

    def write(self, path, content):
        file = self.root / nameable(path)
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode() if isinstance(content, str) else content)
        return file

    def draw(self, name, pixels, **options):
        """Save a picture below `art`, as a PNG unless the name says otherwise."""
        name = nameable(name)
        path = self.art / (name if re.search(r"\.\w{3,4}$", name) else f"{name}.png")
        path.parent.mkdir(parents=True, exist_ok=True)
        (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(
            path, **options
        )
        return path

    def doit(self, *args, fails=False, tracebacks=False, **env):
        """Run doit in this process, which is quick."""
        return self._run(self._in_process, args, fails, env, tracebacks)

    def shell(self, *args, under=(), fails=False, **env):
        """Run doit as a process of its own, perhaps under another command."""
        return self._run(partial(self._as_process, under=under), args, fails, env)

    def started(self, *args, module="doit", **env):
        """doit, running in a process group of its own as a shell would start it."""
        return subprocess.Popen(
            [sys.executable, "-m", module, *args],
            cwd=self.root,
            env=self.environment(**env),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )

    def packrat(self, *args, process=False, fails=False, **env):
        """Run the `packrat` command in this process, which is quick, or as one of its own."""
        runner = self._packrat_in_process
        if process or "watch" in args:  # The watcher takes over the signals and the streams.
            runner = partial(self._as_process, module="packrat_tasks")
        return self._run(runner, args, fails, env)

    def capped(self, *args, module="doit", mib=600, seconds=10, fails=True, **env):
        """Run doit, or `packrat_tasks`, under a cap on its memory and its processor time."""
        resource = pytest.importorskip("resource")

        def cap():
            resource.setrlimit(resource.RLIMIT_DATA, (mib << 20,) * 2)
            resource.setrlimit(resource.RLIMIT_CPU, (seconds,) * 2)

        runner = partial(self._as_process, module=module, preexec_fn=cap)
        run = self._run(runner, args, fails, {"PACKRAT_JOBS": "1"} | env)
        assert run.status >= 0, f"stopped by signal {-run.status}"
        return run

    def read(self, atlas="a"):
        return Baked(self.out, atlas)

    def bake(self, **settings):
        self.set(**settings)
        self.doit()
        return self.read()

    def outputs(self):
        files = (path for path in self.out.rglob("*") if path.is_file())
        return {path.relative_to(self.out).as_posix(): path.read_bytes() for path in files}

    def checkout(self, root, *also):
        """A copy with fresh timestamps, and without outputs or state unless they are named."""
        left_out = {"build", ".packrat", ".doit.db*"} - set(also)
        if not also:  # A watcher may be writing a layout lock, and these come and go meanwhile.
            left_out |= {".packrat-lock", ".packrat-staging"}
        ignore = shutil.ignore_patterns(*left_out)
        shutil.copytree(self.root, root, symlinks=True, ignore=ignore, copy_function=shutil.copy)
        copy = Game(root, (self.root / "packrat.toml").read_bytes())
        copy.write("dodo.py", (self.root / "dodo.py").read_bytes())
        return copy

    def assert_equals_clean_build(self):
        assert self.outputs() == self.clean_outputs()

    def clean_outputs(self):
        with tempfile.TemporaryDirectory() as folder:
            clean = self.checkout(Path(folder) / "clean")
            clean.doit(PACKRAT_JOBS="1")
            return clean.outputs()

    def environment(self, **env):
        return {k: v for k, v in os.environ.items() if not k.startswith("PACKRAT_")} | env

    def _run(self, runner, args, fails, env, tracebacks=False):
        log = self.root.parent / f"{self.root.name}.jsonl"
        log.write_text("")
        status, output = runner(args, self.environment(PACKRAT_REPORT=str(log), **env))
        assert tracebacks or "Traceback" not in output, output
        assert fails is None or bool(status) == fails, output
        return Run(status, output, [json.loads(line) for line in log.read_text().splitlines()])

    def _in_process(self, args, env):
        dodo = self.root / "dodo.py"
        with self._like_a_process(env) as output:
            module = {"__file__": str(dodo), "__name__": "dodo"}
            exec(compile(dodo.read_text(), dodo, "exec"), module)
            module["DOIT_CONFIG"] = {"outfile": output} | module.get("DOIT_CONFIG", {})
            try:
                status = DoitMain(ModuleTaskLoader(module), config_filenames=()).run(list(args))
            except SystemExit as stop:
                status = stop.code
        return status, output.getvalue()

    def _packrat_in_process(self, args, env):
        known = set(sys.modules)
        with self._like_a_process(env) as output, mock.patch.object(sys, "path", [*sys.path]):
            try:
                status = cli.main(list(map(str, args)))
            except SystemExit as stop:
                status = stop.code
            finally:  # The next run must import the dodo file and its modules afresh.
                for name in sys.modules.keys() - known:
                    if self.root in Path(getattr(sys.modules[name], "__file__", "") or "").parents:
                        del sys.modules[name]
        return status, output.getvalue()

    @contextmanager
    def _like_a_process(self, env):
        """Gives the buffer that takes both stdout and stderr."""
        output = io.StringIO()
        with (
            chdir(self.root),
            mock.patch.dict(os.environ, env, clear=True),
            mock.patch.object(sys, "dont_write_bytecode", True),
            mock.patch("doit.plugin.entry_points", _doits_plugins, create=True),
            redirect_stdout(output),
            redirect_stderr(output),
        ):
            yield output

    def _as_process(self, args, env, module="doit", under=(), **options):
        done = subprocess.run(
            [*under, sys.executable, "-m", module, *args],
            cwd=self.root,
            env=env,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=120,
            **options,
        )
        return done.returncode, done.stdout.decode(errors="replace").replace(os.linesep, "\n")
