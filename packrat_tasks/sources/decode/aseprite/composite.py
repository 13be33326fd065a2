"""Stacking cels into frames, as Aseprite's Save As does.

Groups contribute only their visibility: an export never blends a group as a whole.
"""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from packrat_tasks.sources.decode.aseprite.blend import LEAST_VISIBLE, Packed, blend, scale
from packrat_tasks.sources.decode.aseprite.cels import CelReader, Patch, visible_span
from packrat_tasks.sources.decode.aseprite.document import Cel, Depth, Document, Layer, Mode

# In greyscale, Aseprite ignores the HSL modes, and uses Exclusion for Addition by mistake.
_GRAY_MODES = {
    Mode.HSL_HUE: Mode.NORMAL,
    Mode.HSL_SATURATION: Mode.NORMAL,
    Mode.HSL_COLOR: Mode.NORMAL,
    Mode.HSL_LUMINOSITY: Mode.NORMAL,
    Mode.ADDITION: Mode.EXCLUSION,
}

# Costs of drawing. The unit is one pixel blended in Normal mode.
_BLEND_MODE_COST = 3  # added for each pixel
_TILE_COST = 2  # likewise
_LEAST_CEL_COST = 8_192  # NumPy's calls take this long on a single pixel


class _LayerCel(NamedTuple):
    """A cel, with the blend mode and the opacity that it is drawn with."""

    cel: Cel
    mode: Mode
    opacity: int
    layer: str


class _FrameContent(NamedTuple):
    """All that decides the pixels of a frame."""

    cels: list[_LayerCel]
    palette: bytes


class Compositor:
    """Draws some layers of a document, in the frames whose numbers are `kept`."""

    def __init__(self, document: Document, layers: list[Layer], kept: list[int]) -> None:
        self._document, self._layers = document, layers
        self._has_background = any(layer.background for layer in layers)
        self._durations = [document.frames[number].duration for number in kept]
        # Each content, with the number of consecutive frames that show it.
        self._runs = [
            (content, len(list(run)))
            for content, run in groupby(_frame_contents(document, layers, kept))
        ]

    def work(self) -> int:
        """What drawing all the frames will cost, in pixels. Finding out costs next to nothing."""
        tilesets = {layer.tileset for layer in self._layers if layer.tileset}
        work = sum(t.tiles.width * t.tiles.height + len(t.tiles.data) for t in tilesets)
        for content, _ in self._runs:
            for cel, mode, _, _ in content.cels:
                rows, columns = visible_span(self._document, cel)
                each = 1 + _BLEND_MODE_COST * (mode != Mode.NORMAL) + _TILE_COST * bool(cel.tiling)
                drawn = each * max(len(rows) * len(columns), _LEAST_CEL_COST)
                work += max(drawn, cel.raster.width * cel.raster.height)
        return work

    def frames(self) -> Iterator[tuple[Image.Image, int]]:
        """Each frame and its duration. Transparent pixels are all zero."""
        reader, durations = self._reader(), iter(self._durations)
        size = self._document.width, self._document.height
        draw = self._draw_indexed if self._document.depth == Depth.INDEXED else self._draw
        for content, count in self._runs:
            image = Image.frombuffer("RGBA", size, draw(content, reader), "raw", "RGBA", 0, 1)
            for _ in range(count):
                yield image, next(durations)

    def layers_unlike_editor(self) -> list[str]:
        """The layers of an indexed sprite that the editor blends, where an export overwrites."""
        if self._document.depth != Depth.INDEXED:
            return []
        reader = self._reader()
        found: dict[str, None] = {}
        for content, _ in self._runs:
            alphas = bytearray(content.palette[3::4])
            del alphas[self._document.transparent_index : self._document.transparent_index + 1]
            translucent = alphas.count(255) < len(alphas)
            suspects = {
                item.layer
                for item in content.cels
                if translucent or item.mode != Mode.NORMAL or item.opacity < 255
            }
            if suspects := suspects - found.keys():
                found |= dict.fromkeys(self._blended_in_editor(content, reader, suspects))
        return list(found)

    def _reader(self) -> CelReader:
        cels = (item.cel for content, _ in self._runs for item in content.cels)
        return CelReader(self._document, cels)

    def _draw(self, content: _FrameContent, reader: CelReader) -> Packed:
        canvas = np.zeros((self._document.height, self._document.width), "<u4")
        for position, item in enumerate(content.cels):
            for region, pixels, cleared in reader.patches(item.cel):
                if position == 0 and item.opacity == 255:  # on nothing, every mode is a copy
                    np.multiply(pixels, pixels >= LEAST_VISIBLE, out=canvas[region])
                else:
                    blend(canvas[region], pixels, item.mode, item.opacity)
                if cleared is not None:
                    canvas[region][cleared] = 0
        return canvas

    def _draw_indexed(self, content: _FrameContent, reader: CelReader) -> Packed:
        """An indexed export copies indices, whatever the opacity and the blend mode."""
        canvas, colours = self._indexed_canvas(content)
        for item in content.cels:
            for patch in reader.patches(item.cel):
                below = canvas[patch.region]
                np.copyto(below, colours.take(patch.pixels), where=self._is_drawn(patch, content))
                if patch.cleared is not None:
                    below[patch.cleared] = colours[0]
        return canvas

    def _blended_in_editor(
        self, content: _FrameContent, reader: CelReader, suspects: set[str]
    ) -> Iterator[str]:
        """Yield the suspects that the editor draws differently here, and remove each one."""
        canvas, colours = self._indexed_canvas(content)
        for item in content.cels:
            for patch in reader.patches(item.cel):
                drawn, shown = self._is_drawn(patch, content), canvas[patch.region].copy()
                source = colours.take(patch.pixels) * drawn
                canvas[patch.region] = exported = shown * ~drawn | source
                if item.layer in suspects:
                    blend(shown, source, item.mode, item.opacity)
                    if (shown != exported).any():
                        suspects.remove(item.layer)
                        yield item.layer
                if not suspects:
                    return

    def _indexed_canvas(self, content: _FrameContent) -> tuple[Packed, Packed]:
        """A canvas filled with the transparent index's colour, and the colour of each index."""
        document = self._document
        colours = np.frombuffer(content.palette.ljust(1024, b"\0"), "<u4").copy()
        colours[colours < LEAST_VISIBLE] = 0
        if not self._has_background:
            colours[document.transparent_index] = 0
        fill = colours[document.transparent_index]
        return np.full((document.height, document.width), fill, "<u4"), colours

    def _is_drawn(self, patch: Patch, content: _FrameContent) -> NDArray[np.bool_]:
        drawn: NDArray[np.bool_] = patch.pixels != self._document.transparent_index
        return drawn & (patch.pixels < len(content.palette) // 4)


def _frame_contents(
    document: Document, layers: list[Layer], kept: list[int]
) -> Iterator[_FrameContent]:
    modes = _GRAY_MODES if document.depth == Depth.GRAY else {}
    stacks: dict[int, list[tuple[Layer, Cel]]] = {number: [] for number in kept}
    for layer in layers:
        for number in layer.cels.keys() & stacks.keys():
            if layer.cels[number].has_image:
                stacks[number].append((layer, layer.cels[number]))
    for number, stack in stacks.items():
        cels = []
        for layer, cel in sorted(stack, key=lambda pair: _stacking_order(*pair)):
            mode, opacity = modes.get(layer.mode, layer.mode), scale(cel.opacity, layer.opacity)
            bare = cel._replace(user={}) if cel.user else cel  # user data may be slow to compare
            cels.append(_LayerCel(bare, mode, opacity, layer.path))
        yield _FrameContent(cels, document.frames[number].palette)


def _stacking_order(layer: Layer, cel: Cel) -> tuple[bool, int, int]:
    """A z-index moves a cel past that many layers, but nothing goes below the background."""
    return not layer.background, layer.number + cel.z_index, cel.z_index
