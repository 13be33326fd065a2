"""Other packers, whose installations are kept in the temporary folder between runs."""

import hashlib
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

from benchmarks.process import BenchmarkError, measure


def peers_home() -> Path:
    home = Path(tempfile.gettempdir(), f"packrat-peers-{os.getuid()}")
    home.mkdir(mode=0o700, exist_ok=True)
    if home.lstat().st_uid != os.getuid():
        raise BenchmarkError(f"{home} belongs to another user; set TMPDIR to a folder of yours")
    return home


def peer_python(*requirements: str) -> Path:
    """A Python like this one with these packages, which pip installs on first use."""
    home = peers_home()
    venv = home / hashlib.sha256(repr((sys.version, requirements)).encode()).hexdigest()[:12]
    python, finished = venv / "bin/python", venv / "installed"
    if not (finished.exists() and python.exists()):
        print(f"installing {', '.join(requirements)} in {venv}", file=sys.stderr)
        measure([sys.executable, "-m", "venv", "--clear", venv], home)
        measure([python, "-m", "pip", "install", *requirements], home)
        finished.touch()
    return python


def peer_script(package: str, script: str) -> list[str]:
    """The command that runs a script beside a package, which npm installs on first use."""
    node, npm = shutil.which("node"), shutil.which("npm")
    if not (node and npm):
        raise BenchmarkError(f"{package} needs node and npm; --no-peer leaves it out")
    home = peers_home() / package.replace("/", "-")
    path = home / "peer.mjs"
    if not path.exists():
        home.mkdir(exist_ok=True)
        measure([npm, "install", "--ignore-scripts", "--prefix", home, package], home)
    path.write_text(script)
    return [node, str(path)]


def check_packed(output: Path, sources: int, descriptors: str = "*.json") -> None:
    """Refuse the figure of a peer whose descriptors leave sprites out."""
    packed = sum(len(json.loads(path.read_bytes())["frames"]) for path in output.rglob(descriptors))
    if packed != sources:
        raise BenchmarkError(f"it packed {packed} of the {sources} sources")
