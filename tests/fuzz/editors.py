"""Krita, OpenRaster, and the flat picture of a Photoshop file."""

from support.editor_files import flat_psd, zipped
from support.game import noise

from fuzz._images import LIMITS, check  # noqa: F401


def seeds():
    yield flat_psd(noise(1, 4, 3))
    yield flat_psd(noise(2, 4, 3), layer_count=0, depth=16, version=2)
    yield from (zipped(kind, noise(1, 4, 3)) for kind in ("kra", "ora"))
