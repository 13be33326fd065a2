"""AVIF, still or animated."""

import io

from PIL import AvifImagePlugin

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.checks import EXPORT
from packrat_tasks.sources.decode.images.pillow import part_of, pillow_errors
from packrat_tasks.sources.decode.parts import Part


def decode(data: bytes, selection: Selection) -> list[Part]:
    if not AvifImagePlugin.SUPPORTED:
        fix = f"{EXPORT}, or install Pillow's official wheel"
        raise BadArtError("this build of Pillow cannot read AVIF", fix)
    with pillow_errors("AVIF"):
        file = AvifImagePlugin.AvifImageFile(io.BytesIO(data))
    return [part_of("AVIF", file, file.n_frames)]
