"""The plugin that a Vite project gets, and the lines that turn it on."""

import os
import re
from glob import glob
from importlib.resources import files

from packrat_tasks.cli.files import read_start

PLUGIN = "packrat-vite.mjs"
_TYPES = "packrat-vite.d.mts"

_CONFIG = """\
import packrat from '%spackrat-vite.mjs';

export default {
  plugins: [packrat(%s)],
};
"""


def uses_vite(root: str) -> bool:
    return b'"vite"' in read_start(os.path.join(root, "package.json"))


def new_files(root: str) -> dict[str, bytes]:
    """The plugin's files that the project lacks. Its types are for a config in TypeScript."""
    is_typed = any(name.endswith("ts") for name in configs(root))
    names = (PLUGIN, _TYPES) if is_typed else (PLUGIN,)
    absent = (name for name in names if not os.path.lexists(os.path.join(root, name)))
    return {name: (files(__package__) / name).read_bytes() for name in absent}


def configs(root: str) -> list[str]:
    """Those that the scripts in `package.json` name, or else the usual one."""
    package = read_start(os.path.join(root, "package.json")).decode(errors="replace")
    named = re.findall(r'\bvite\b[^"&|]* (?:--config[ =]|-c )(?:\./)?([\w./-]+)', package)
    return list(dict.fromkeys(named)) or sorted(glob("vite.config.*[jt]s", root_dir=root))


def is_turned_on(root: str) -> bool:
    return any(b"packrat-vite" in read_start(os.path.join(root, name)) for name in configs(root))


def config_lines(file: str, task: str, *, has_release: bool) -> str:
    options = [f"task: '{task}'"] * (task != "atlas") + ["profile: null"] * (not has_release)
    way_up = "../" * file.count("/") or "./"
    return _CONFIG % (way_up, f"{{ {', '.join(options)} }}" if options else "")
