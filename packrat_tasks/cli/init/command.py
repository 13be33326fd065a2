"""The command that bakes on this machine."""

import os
import shutil
import sys
import sysconfig


def has_own_doit() -> bool:
    """Whether `doit` on the path can import Packrat. Under pipx there is none, or another's."""
    folders = [sysconfig.get_path("scripts")]
    if sys.prefix == sys.base_prefix:
        folders.append(sysconfig.get_path("scripts", sysconfig.get_preferred_scheme("user")))
    found = shutil.which("doit")
    own = map(os.path.realpath, folders)
    return found is not None and os.path.dirname(os.path.realpath(found)) in own
