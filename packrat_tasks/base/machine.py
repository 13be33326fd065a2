"""The kind of machine that this is, for the encoders whose bytes depend on it."""

import sys

_FAMILIES = {"amd64": "x86_64", "aarch64": "arm64", "win32": "x86"}


def machine() -> str:
    """The system and the processor family, such as `linux-x86_64`."""
    if sys.platform == "win32":  # There `platform` names the processor even under emulation.
        import sysconfig

        system, family = "windows", sysconfig.get_platform().removeprefix("win-")
    else:
        import platform

        system, family = sys.platform.replace("darwin", "macos"), platform.machine().lower()
    return f"{system}-{_FAMILIES.get(family, family)}"
