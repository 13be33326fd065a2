"""Hashes of content, and the keys under which steps are remembered.

A key must cover everything that can change its step's result: the step's inputs, Packrat's own
code, and the libraries that the step uses. It must cover nothing local (absolute paths, clocks,
the Python version), so that a cache serves any checkout.
"""

import json
import os
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec

from xxhash import xxh3_128, xxh3_128_hexdigest

_MODULES = {"numpy": "numpy", "pillow": "PIL", "rectpack": "rectpack", "zlib_ng": "zlib_ng"}
# Folders whose code shapes no output.
_NO_STEPS = (
    "__pycache__",
    "cli",
    "compare",
    "preview",
    "reference",
    "remote",
    "tasks",
    "unpack",
    "watch",
)
_LIBRARIES = {
    "read": ("numpy", "pillow"),
    "layout": ("numpy", "rectpack"),
    "band": ("numpy", "pillow", "zlib_ng"),
    "page": ("numpy", "pillow", "zlib_ng"),
    "atlas": tuple(_MODULES),
}


def digest(data: bytes) -> str:
    return xxh3_128_hexdigest(data)


def step_key(step: str, *inputs: object) -> str:
    """The key of a step's result. Inputs are anything that JSON can hold."""
    return f"{step}/{digest(json.dumps((toolchain(step), inputs)).encode())}"


@cache
def toolchain(step: str) -> str:
    """A hash of the code that a step runs."""
    versions = [_version(library) for library in _LIBRARIES[step]]
    return digest(" ".join([_own_code(), *versions]).encode())


def fix_toolchains() -> list[str]:
    """Work them all out now, for a process that may outlive an upgrade. Gives their libraries."""
    for step in _LIBRARIES:
        toolchain(step)
    return list(_MODULES.values())


@cache
def _own_code() -> str:
    """A hash of the package's source: installs from git differ without a new version number."""
    code = xxh3_128()
    for path in _modules(os.path.dirname(os.path.dirname(__file__))):
        with open(path, "rb", buffering=0) as file:
            text = file.readall()
        code.update(text.replace(b"\r\n", b"\n") if b"\r" in text else text)
    return code.hexdigest()


def _modules(folder: str) -> Iterator[str]:
    for name in sorted(os.listdir(folder)):
        if name.endswith(".py"):
            yield folder + os.sep + name
        elif name not in _NO_STEPS and os.path.isdir(path := folder + os.sep + name):
            yield from _modules(path)


@cache
def _version(library: str) -> str:
    """An installed version, read from a folder's name: importing would cost more than a no-op."""
    spec = find_spec(_MODULES[library])
    if spec is None or spec.origin is None:
        return "absent"
    found = [
        name.removesuffix(".dist-info").partition("-")[2]
        for name in _listing(os.path.dirname(os.path.dirname(spec.origin)))
        if name.endswith(".dist-info") and name.lower().startswith(f"{library}-")
    ]
    if len(found) == 1:
        return found[0]
    from importlib.metadata import version

    return version(library)


@cache
def _listing(folder: str) -> list[str]:
    return os.listdir(folder) if os.path.isdir(folder) else []
