"""The page and band steps: only bands that the cache lacks are drawn and compressed."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping
from typing import NamedTuple

from PIL import Image

from packrat_tasks.errors import BadArtError, PackratError, Problem
from packrat_tasks.model import EXTENSIONS, ImageType, Output, Page, Settings
from packrat_tasks.pages import png
from packrat_tasks.pages.decals import Decal, decal_of, draw
from packrat_tasks.raster import Pixels
from packrat_tasks.store.cache import Cache
from packrat_tasks.store.keys import digest, step_key
from packrat_tasks.store.manifest import hashed_path
from packrat_tasks.workers import Manner, Workers

BAND_ROWS = 64
_STRETCH_PIXELS = 8 << 20
_LOSSY = ("webp", "avif", "jpeg")

LoadPictures = Callable[[Collection[str]], Mapping[str, Pixels]]


class _Strip(NamedTuple):
    """The rows of one band, and the decals that cross them."""

    top: int
    width: int
    rows: int
    decals: list[Decal]


class Painter:
    def __init__(
        self, settings: Settings, load: LoadPictures, cache: Cache, workers: Workers
    ) -> None:
        self.bands = self.bands_encoded = 0
        self._settings, self._load, self._cache, self._workers = settings, load, cache, workers

    def paint(self, page: Page, image: ImageType, on_disk: Callable[[str], str | None]) -> Output:
        """A page's file, without its bytes if `on_disk` gives their hash for its path."""
        settings, strips = self._settings, self._strips(page)
        keys = [self._band_key(strip) for strip in strips]
        self.bands += len(keys)
        knobs = {"png8": settings.dither, **dict.fromkeys(_LOSSY, settings.quality)}
        page_key = step_key("page", keys, image, knobs.get(image))
        if known := self._cache.get_json(page_key):
            output = self._output(page, image, *known)
            if on_disk(output.path) == output.digest:
                return output
            if data := self._cache.get_file(output.digest):
                return output._replace(data=data)

        if image == "png":
            parts = self._banded(page, dict(zip(keys, strips, strict=True)), keys)
        else:
            parts = [self._whole(page, image, strips)]
        data = b"".join(parts)
        output = self._output(page, image, len(data), digest(data))
        self._cache.put_file(output.digest, parts)
        self._cache.put_json(page_key, (output.size, output.digest))
        return output._replace(data=data)

    def _output(self, page: Page, image: ImageType, size: int, content: str) -> Output:
        path = page.stem + EXTENSIONS[image]
        if self._settings.hashed_names:
            path = hashed_path(path, EXTENSIONS[image], content)
        return Output(path, size, content)

    def _banded(self, page: Page, strips: dict[str, _Strip], keys: list[str]) -> list[bytes]:
        bands = self._cached_bands(keys)
        bands |= self._encode(page, {key: s for key, s in strips.items() if key not in bands})
        return png.assemble(page.width, page.height, [bands[key] for key in keys])

    def _whole(self, page: Page, image: ImageType, strips: list[_Strip]) -> bytes:
        """No type but plain PNG can be encoded in bands."""
        from packrat_tasks.pages.codecs import encode_page

        decals = sorted({decal for strip in strips for decal in strip.decals})
        pictures, settings = self._load({decal.picture for decal in decals}), self._settings
        canvas = Image.new("RGBA", (page.width, page.height))
        for decal in decals:
            canvas.paste(draw(decal, pictures[decal.picture]), (decal.x, decal.y))
        self.bands_encoded += len(strips)
        try:
            return encode_page(canvas, image, settings.quality, settings.dither, settings.effort)
        except BadArtError as error:
            problem = Problem(page.stem + EXTENSIONS[image], error.cause, error.mend)
            raise PackratError([problem]) from error

    def _strips(self, page: Page) -> list[_Strip]:
        tops = range(0, page.height, BAND_ROWS)
        strips = [_Strip(top, page.width, min(BAND_ROWS, page.height - top), []) for top in tops]
        for decal in sorted({decal_of(sprite, self._settings) for sprite in page.sprites}):
            first, last = max(0, decal.y) // BAND_ROWS, (decal.y + decal.height - 1) // BAND_ROWS
            for strip in strips[first : last + 1]:
                strip.decals.append(decal)
        return strips

    def _band_key(self, strip: _Strip) -> str:
        decals = [(decal.y - strip.top, *decal[1:]) for decal in strip.decals]
        return step_key("band", strip.width, strip.rows, self._settings.effort, decals)

    def _cached_bands(self, keys: list[str]) -> dict[str, png.Band]:
        entries = {key: json.loads(value) for key, value in self._cache.get_many(keys).items()}
        chunks = self._cache.get_many(blob for blob, _, _ in entries.values())
        return {
            key: png.Band(chunks[blob], adler, length)
            for key, (blob, adler, length) in entries.items()
            if blob in chunks
        }

    def _encode(self, page: Page, strips: dict[str, _Strip]) -> dict[str, png.Band]:
        """Go down the page a stretch at a time, holding only the pictures that cross it."""
        keys, bands = list(strips), {}
        count = max(2 * self._workers.count, _STRETCH_PIXELS // (page.width * BAND_ROWS))
        pictures: dict[str, Pixels] = {}
        for stretch in (keys[start : start + count] for start in range(0, len(keys), count)):
            wanted = {decal.picture for key in stretch for decal in strips[key].decals}
            pictures = {picture: pictures[picture] for picture in wanted & pictures.keys()}
            pictures |= self._load(wanted - pictures.keys())
            encoded = self._encode_stretch(page, [strips[key] for key in stretch], pictures)
            for key, band in zip(stretch, encoded, strict=True):
                self._cache.put_json(key, (self._cache.put_blob(band.chunk), *band[1:]))
                bands[key] = band
        self.bands_encoded += len(bands)
        return bands

    def _encode_stretch(
        self, page: Page, strips: list[_Strip], pictures: Mapping[str, Pixels]
    ) -> Iterator[png.Band]:
        # Tall decals cross many bands, so they are drawn once, beforehand.
        tall = sorted({d for strip in strips for d in strip.decals if d.height > BAND_ROWS})
        manner: Manner = "threads" if self._settings.alpha == "bleed" else "alone"
        drawings = self._workers.map(
            "drawing", lambda d: draw(d, pictures[d.picture]), tall, manner
        )
        drawn = dict(zip(tall, drawings, strict=True))

        def encode(strip: _Strip) -> png.Band:
            canvas = Image.new("RGBA", (strip.width, strip.rows))
            for decal in strip.decals:
                pixels = drawn.get(decal) or draw(decal, pictures[decal.picture])
                canvas.paste(pixels, (decal.x, decal.y - strip.top))
            return png.encode_band(canvas, self._settings.effort)

        return self._workers.map(f"encoding {page.stem}", encode, strips)
