"""doit's own settings, where they stand outside `dodo.py`."""

import os
from contextlib import suppress
from typing import Any

from doit.doit_cmd import DoitConfig


def setting_in_files(key: str) -> str | None:
    """What `doit.cfg` or `pyproject.toml` in the working folder gives a run."""
    reader = DoitConfig()
    with suppress(Exception):  # doit itself says what is wrong with a file that it cannot read.
        reader.loads(filter(os.path.exists, ("pyproject.toml", "doit.cfg")))
    sections: dict[str, dict[str, Any]] = reader.as_dict()
    return sections["run"].get(key) or sections["GLOBAL"].get(key)
