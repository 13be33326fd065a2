"""The table of packers: the choices of the `packer` setting. Importing it loads none of them."""

from collections.abc import Sequence
from importlib import import_module
from typing import NamedTuple, Protocol, cast

from packrat_tasks.layout.records import Box, Layout, Rules


class PackerModule(Protocol):
    """The functions that a packer's module defines."""

    def pack(self, boxes: Sequence[Box], groups: Sequence[Sequence[int]], rules: Rules) -> Layout:
        """Do what `layout.pack` describes. There is at least one box, and each fits a page."""

    def fits_one_page(self, boxes: Sequence[Box], rules: Rules) -> bool:
        """Whether `pack` would give a single page. Needed only with `supports_stable`."""


class Packer(NamedTuple):
    module: str
    help: str
    """Completes a sentence that starts with the packer's name."""
    supports_stable: bool = False
    """Whether `amend` may keep old places and put new boxes in any free space.

    Leave it off if positions have a meaning, as in a grid. `amend` then packs from scratch.
    """

    def load(self) -> PackerModule:
        return cast(PackerModule, import_module(self.module))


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
}
