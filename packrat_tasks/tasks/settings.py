"""doit's own settings files."""

import os
from contextlib import suppress
from typing import Any

from doit.doit_cmd import DoitConfig

SETTINGS_FILES = ("pyproject.toml", "doit.cfg")


def setting_in_files(key: str) -> str | None:
    """The value that the settings files in the working folder give to `doit run`."""
    reader = DoitConfig()
    with suppress(Exception):  # doit itself says what is wrong with a file that it cannot read.
        reader.loads(filter(os.path.exists, SETTINGS_FILES))
    sections: dict[str, dict[str, Any]] = reader.as_dict()
    return sections["run"].get(key) or sections["GLOBAL"].get(key)
