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

# Aseprite's table of grey blenders has no hue to work with, and has a slip at Addition.
_GRAY_MODES = {
    Mode.HSL_HUE: Mode.NORMAL,
    Mode.HSL_SATURATION: Mode.NORMAL,
    Mode.HSL_COLOR: Mode.NORMAL,
    Mode.HSL_LUMINOSITY: Mode.NORMAL,
    Mode.ADDITION: Mode.EXCLUSION,
}

# Costs, in pixels of Normal at its slowest.
_BLEND_MODE_COST = 3  # added for each pixel
_TILE_COST = 2  # likewise
_LEAST_CEL_COST = 8_192  # NumPy's calls take this long on a single pixel


class _Coat(NamedTuple):
    """A cel, and how it is laid on."""

    cel: Cel
    mode: Mode
    opacity: int
    layer: str


class _Scene(NamedTuple):
    """All that decides the pixels of a frame."""

    coats: list[_Coat]
    palette: bytes


class Compositor:
    """Draws some layers of a document, in the frames whose numbers are `kept`."""

    def __init__(self, document: Document, layers: list[Layer], kept: list[int]) -> None:
        self._document, self._layers = document, layers
        self._has_background = any(layer.background for layer in layers)
        self._durations = [document.frames[number].duration for number in kept]
        self._runs = [
            (scene, len(list(run))) for scene, run in groupby(_scenes(document, layers, kept))
        ]

    def work(self) -> int:
        """What drawing all the frames will cost, in pixels. Finding out costs next to nothing."""
        tilesets = {layer.tileset for layer in self._layers if layer.tileset}
        work = sum(t.tiles.width * t.tiles.height + len(t.tiles.data) for t in tilesets)
        for scene, _ in self._runs:
            for cel, mode, _, _ in scene.coats:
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
        for scene, count in self._runs:
            image = Image.frombuffer("RGBA", size, draw(scene, reader), "raw", "RGBA", 0, 1)
            for _ in range(count):
                yield image, next(durations)

    def layers_unlike_editor(self) -> list[str]:
        """The layers of an indexed sprite that the editor blends, where an export overwrites."""
        if self._document.depth != Depth.INDEXED:
            return []
        reader = self._reader()
        found: dict[str, None] = {}
        for scene, _ in self._runs:
            alphas = bytearray(scene.palette[3::4])
            del alphas[self._document.transparent_index : self._document.transparent_index + 1]
            translucent = alphas.count(255) < len(alphas)
            suspects = {
                coat.layer
                for coat in scene.coats
                if translucent or coat.mode != Mode.NORMAL or coat.opacity < 255
            }
            if suspects := suspects - found.keys():
                found |= dict.fromkeys(self._blended_in_editor(scene, reader, suspects))
        return list(found)

    def _reader(self) -> CelReader:
        cels = (coat.cel for scene, _ in self._runs for coat in scene.coats)
        return CelReader(self._document, cels)

    def _draw(self, scene: _Scene, reader: CelReader) -> Packed:
        canvas = np.zeros((self._document.height, self._document.width), "<u4")
        for position, coat in enumerate(scene.coats):
            for region, pixels, wiped in reader.patches(coat.cel):
                if position == 0 and coat.opacity == 255:  # on nothing, every mode is a copy
                    np.multiply(pixels, pixels >= LEAST_VISIBLE, out=canvas[region])
                else:
                    blend(canvas[region], pixels, coat.mode, coat.opacity)
                if wiped is not None:
                    canvas[region][wiped] = 0
        return canvas

    def _draw_indexed(self, scene: _Scene, reader: CelReader) -> Packed:
        """An indexed export copies indices, whatever the opacity and the blend mode."""
        canvas, colours = self._indexed_canvas(scene)
        for coat in scene.coats:
            for patch in reader.patches(coat.cel):
                below = canvas[patch.region]
                np.copyto(below, colours.take(patch.pixels), where=self._inked(patch, scene))
                if patch.wiped is not None:
                    below[patch.wiped] = colours[0]
        return canvas

    def _blended_in_editor(
        self, scene: _Scene, reader: CelReader, suspects: set[str]
    ) -> Iterator[str]:
        """Those of the suspects that differ here. One pixel settles it, so each is then removed."""
        canvas, colours = self._indexed_canvas(scene)
        for coat in scene.coats:
            for patch in reader.patches(coat.cel):
                inked, shown = self._inked(patch, scene), canvas[patch.region].copy()
                ink = colours.take(patch.pixels) * inked
                canvas[patch.region] = exported = shown * ~inked | ink
                if coat.layer in suspects:
                    blend(shown, ink, coat.mode, coat.opacity)
                    if (shown != exported).any():
                        suspects.remove(coat.layer)
                        yield coat.layer
                if not suspects:
                    return

    def _indexed_canvas(self, scene: _Scene) -> tuple[Packed, Packed]:
        """A canvas filled with the transparent index's colour, and the colour of each index."""
        document = self._document
        colours = np.frombuffer(scene.palette.ljust(1024, b"\0"), "<u4").copy()
        colours[colours < LEAST_VISIBLE] = 0
        if not self._has_background:
            colours[document.transparent_index] = 0
        fill = colours[document.transparent_index]
        return np.full((document.height, document.width), fill, "<u4"), colours

    def _inked(self, patch: Patch, scene: _Scene) -> NDArray[np.bool_]:
        inked: NDArray[np.bool_] = patch.pixels != self._document.transparent_index
        return inked & (patch.pixels < len(scene.palette) // 4)


def _scenes(document: Document, layers: list[Layer], kept: list[int]) -> Iterator[_Scene]:
    modes = _GRAY_MODES if document.depth == Depth.GRAY else {}
    stacks: dict[int, list[tuple[Layer, Cel]]] = {number: [] for number in kept}
    for layer in layers:
        for number in layer.cels.keys() & stacks.keys():
            if layer.cels[number].has_image:
                stacks[number].append((layer, layer.cels[number]))
    for number, stack in stacks.items():
        coats = []
        for layer, cel in sorted(stack, key=lambda pair: _height(*pair)):
            mode, opacity = modes.get(layer.mode, layer.mode), scale(cel.opacity, layer.opacity)
            bare = cel._replace(user={}) if cel.user else cel  # user data may be slow to compare
            coats.append(_Coat(bare, mode, opacity, layer.path))
        yield _Scene(coats, document.frames[number].palette)


def _height(layer: Layer, cel: Cel) -> tuple[bool, int, int]:
    """A z-index moves a cel past that many layers, but nothing goes below the background."""
    return not layer.background, layer.number + cel.z_index, cel.z_index
