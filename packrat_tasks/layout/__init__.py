"""Decides where rectangles go on pages. It sees only sizes, never pixels.

This is the table of packers, and `packing.py` calls them. `search/` is the default one, which
`docs/layout.md` describes, and `stable/` updates an earlier layout.
"""

from typing import NamedTuple


class Packer(NamedTuple):
    module: str
    """It defines the functions of `packing.PackerModule`."""
    help: str
    """Completes a sentence that starts with the packer's name."""
    supports_stable: bool = False
    """Whether `amend` may keep old places and put new boxes in any free space.

    Leave it off if positions have a meaning, as in a grid. `amend` then packs from scratch.
    """


LIBRARIES = ("numpy", "rectpack")  # those that any packer uses; their versions are in the key

PACKERS = {
    "auto": Packer(
        "packrat_tasks.layout.search",
        "tries several algorithms and keeps the smallest result",
        supports_stable=True,
    ),
    "rectpack": Packer(
        "packrat_tasks.layout.search",
        "limits the search to rectpack's algorithms",
        supports_stable=True,
    ),
    "grid": Packer(
        "packrat_tasks.layout.grid",
        "keeps frames in order in equal cells, as a [tileset](tilesets.md)",
    ),
}
