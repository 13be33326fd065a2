"""Photoshop's PSD and PSB files.

`flat` reads the picture that Photoshop stores of the whole document, and needs only Pillow.
`layers` draws layers with psd-tools, once `features` has found nothing that it would draw wrongly.
"""

from importlib.util import find_spec

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.parts import Part
from packrat_tasks.sources.decode.photoshop.flat import flat_part

_INSTALL = 'Install Packrat with it: pip install "path/to/packrat[psd]"'


def decode(data: bytes, selection: Selection) -> list[Part]:
    flat = flat_part(data)
    if flat and not (selection.layers or selection.exclude_layers or selection.split_layers):
        return [flat]
    if not find_spec("psd_tools"):
        if flat:
            raise BadArtError("choosing its layers needs the extra `psd`", _INSTALL)
        cause = "it was saved without Maximize Compatibility, so it needs the extra `psd`"
        raise BadArtError(cause, _INSTALL)
    from packrat_tasks.sources.decode.photoshop.layers import layered_parts

    return layered_parts(data, selection, flat)
