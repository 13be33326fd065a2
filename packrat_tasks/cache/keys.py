"""Hashes of content, and the keys under which the results of steps are cached.

A key must cover everything that can change its step's result: the step's inputs, Packrat's own
code, and the libraries that the step uses. It must cover nothing local (absolute paths, clocks,
the Python version), so that a cache serves any checkout.
"""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from functools import cache

from xxhash import xxh3_128, xxh3_128_hexdigest

# Folders whose code shapes no output.
_NO_STEPS = (
    "cli",
    "compare",
    "descriptors",
    "diff",
    "preview",
    "remote",
    "tasks",
    "unpack",
    "watch",
)

_toolchains: dict[tuple[str, ...], str] = {}


def digest(data: bytes) -> str:
    return xxh3_128_hexdigest(data)


def digest_of_texts(*columns: Iterable[str]) -> str:
    """A hash of lists of names or hashes, which is much quicker than one of their JSON."""
    return digest("\0\0".join(map("\0".join, columns)).encode(errors="surrogatepass"))


def step_key(step: str, libraries: tuple[str, ...], *inputs: object) -> str:
    """The key of a step's result. Inputs are anything that JSON can hold."""
    return f"{step}/{digest(json.dumps((toolchain(libraries), inputs)).encode())}"


def toolchain(libraries: tuple[str, ...]) -> str:
    """A hash of Packrat's code and of these libraries' versions, as this process first saw them."""
    if libraries not in _toolchains:
        _toolchains[libraries] = digest(" ".join([_own_code(), *map(_version, libraries)]).encode())
    return _toolchains[libraries]


def toolchains_in_use() -> dict[tuple[str, ...], str]:
    return dict(_toolchains)


@cache
def _own_code() -> str:
    """A hash of the package's source: installs from git differ without a new version number."""
    code = xxh3_128()
    for path in _modules(os.path.dirname(os.path.dirname(__file__))):
        file = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))  # `open` is much slower.
        while text := os.read(file, 1 << 16):
            code.update(text.replace(b"\r", b""))
        os.close(file)
    return code.hexdigest()


def _modules(folder: str) -> Iterator[str]:
    for name in sorted(os.listdir(folder)):
        if name.endswith(".py"):
            yield folder + os.sep + name
        elif (
            name not in _NO_STEPS
            and name != "__pycache__"
            and os.path.isdir(path := folder + os.sep + name)
        ):
            yield from _modules(path)


@cache
def _version(library: str) -> str:
    """Read from a folder's name where possible, as `importlib.metadata` would slow every run."""
    for folder in sys.path:
        found = [name for name in _dist_infos(folder) if name.lower().startswith(f"{library}-")]
        if len(found) == 1:
            return found[0].removesuffix(".dist-info").partition("-")[2]
        if found:
            break
    from importlib.metadata import distributions

    return next((found.version for found in distributions(name=library)), "absent")


@cache
def _dist_infos(folder: str) -> list[str]:
    names = os.listdir(folder) if os.path.isdir(folder) else []
    return [name for name in names if name.endswith(".dist-info")]
