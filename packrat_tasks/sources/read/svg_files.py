"""Decoding an SVG source together with its linked pictures and fonts."""

from functools import partial

from packrat_tasks.model.art import Source
from packrat_tasks.sources.decode.parts import run_decoder
from packrat_tasks.sources.decode.svg import drawing
from packrat_tasks.sources.decode.types import type_of
from packrat_tasks.sources.read.decoding import Decoded, decode
from packrat_tasks.sources.read.options import ReadOptions
from packrat_tasks.sources.read.page_fit import SpriteLimit
from packrat_tasks.sources.svg_inputs import read_inputs


def decode_svg(
    root: str,
    fonts: tuple[str, ...],
    source: Source,
    data: bytes,
    options: ReadOptions,
    limit: SpriteLimit,
) -> Decoded:
    files = read_inputs(root, source, data, fonts)
    used = tuple(font for font in fonts if font in files)
    around = drawing.Surroundings(root, source.path, files | {source.path: data}, used)
    decoder = partial(run_decoder, "SVG", partial(drawing.decode, around=around))
    decoded = decode(data, options, limit, decoder if type_of(data).name == "SVG" else None)
    if used:  # resvg opens the fonts itself, so one may have been saved since it was hashed.
        read_inputs(root, source, data, fonts)
    return decoded
