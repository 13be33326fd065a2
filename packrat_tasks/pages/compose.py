"""The page and band steps: only bands that the cache lacks are drawn and compressed."""

import json
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from PIL import Image

from packrat_tasks.base.errors import BadArtError, PackratError, Problem
from packrat_tasks.base.memory import reuse_large_blocks
from packrat_tasks.base.raster import Pixels
from packrat_tasks.cache.keys import digest, step_key
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.atlas import BAND_ROWS, Output, Page
from packrat_tasks.model.settings import EXTENSIONS, ImageType, Settings
from packrat_tasks.outputs.manifest import hashed_path
from packrat_tasks.pages.draw import Decal, compose, decals_of, draw
from packrat_tasks.pages.encode import png
from packrat_tasks.parallel.workers import Manner, Workers

_STRETCH_PIXELS = 8 << 20
_WHOLE_PIXELS_AT_ONCE = 128 << 20  # An encoder takes up to 50 bytes of memory for each.
_LOSSY = ("webp", "avif", "jpeg")

LoadPictures = Callable[[Collection[str]], Mapping[str, Pixels]]


class _Strip(NamedTuple):
    """The rows of one band, and the decals that cross them."""

    top: int
    width: int
    rows: int
    decals: list[Decal]


class _Plan(NamedTuple):
    """One page in one image type."""

    page: Page
    image: ImageType
    key: str
    strips: list[_Strip]
    band_keys: list[str]

    @property
    def path(self) -> str:
        return self.page.stem + EXTENSIONS[self.image]


@contextmanager
def _blaming(plan: _Plan) -> Iterator[None]:
    """Give a failure the name of the page's file."""
    try:
        yield
    except BadArtError as error:
        raise PackratError([error.problem(plan.path)]) from error
    except MemoryError:
        cause = f"there is not enough memory for a page of {plan.page.width}x{plan.page.height}"
        problem = Problem(plan.path, cause, "Lower `max_size` or PACKRAT_JOBS")
        raise PackratError([problem]) from None


class Painter:
    def __init__(
        self, settings: Settings, load: LoadPictures, cache: Cache, workers: Workers
    ) -> None:
        reuse_large_blocks()
        self.bands = self.bands_encoded = 0
        self._settings, self._load, self._cache, self._workers = settings, load, cache, workers

    def paint(
        self, pages: Sequence[Page], image: ImageType, on_disk: Callable[[str], str | None]
    ) -> list[Output]:
        """The pages' files, without the bytes of those that are `on_disk` already."""
        plans = [self._plan(page, image) for page in pages]
        files = {plan.page.stem: self._known(plan, on_disk) for plan in plans}
        missing = [plan for plan in plans if files[plan.page.stem] is None]
        encoded = map(self._banded, missing) if image == "png" else self._whole(missing)
        for plan in missing:
            with _blaming(plan):
                files[plan.page.stem] = self._kept(plan, next(encoded))
        return list(filter(None, files.values()))

    def _plan(self, page: Page, image: ImageType) -> _Plan:
        strips = self._strips(page)
        keys = [self._band_key(strip) for strip in strips]
        self.bands += len(keys)
        knobs = {"png8": self._settings.dither, **dict.fromkeys(_LOSSY, self._settings.quality)}
        return _Plan(page, image, step_key("page", keys, image, knobs.get(image)), strips, keys)

    def _known(self, plan: _Plan, on_disk: Callable[[str], str | None]) -> Output | None:
        if known := self._cache.get_json(plan.key):
            file = self._output(plan, *known)
            if on_disk(file.path) == file.digest:
                return file
            if data := self._cache.get_file(file.digest):
                return file._replace(data=data)
        return None

    def _kept(self, plan: _Plan, parts: list[bytes]) -> Output:
        data = b"".join(parts)
        file = self._output(plan, len(data), digest(data), data)
        self._cache.put_file(file.digest, parts)
        self._cache.put_json(plan.key, (file.size, file.digest))
        return file

    def _output(self, plan: _Plan, size: int, content: str, data: bytes | None = None) -> Output:
        path = plan.path
        if self._settings.hashed_names:
            path = hashed_path(path, EXTENSIONS[plan.image], content)
        return Output(path, size, content, data)

    def _banded(self, plan: _Plan) -> list[bytes]:
        bands = self._cached_bands(plan.band_keys)
        strips = zip(plan.band_keys, plan.strips, strict=True)
        bands |= self._encode(plan.page, {key: s for key, s in strips if key not in bands})
        in_order = [bands[key] for key in plan.band_keys]
        return png.assemble(plan.page.width, plan.page.height, in_order, self._settings.alpha)

    def _whole(self, plans: list[_Plan]) -> Iterator[list[bytes]]:
        """No type but plain PNG can be encoded in bands, so each worker takes a page."""
        from packrat_tasks.pages.encode.codecs import check_page

        for plan in plans:
            with _blaming(plan):
                check_page(plan.page.width, plan.page.height, plan.image)
        largest = max(plan.page.width * plan.page.height for plan in plans)
        count = min(self._workers.count, max(1, _WHOLE_PIXELS_AT_ONCE // largest))
        for start in range(0, len(plans), count):
            yield from self._side_by_side(plans[start : start + count])

    def _side_by_side(self, plans: list[_Plan]) -> Iterator[list[bytes]]:
        from packrat_tasks.pages.encode.codecs import encode_page

        settings, first = self._settings, plans[0]
        knobs = (first.image, settings.quality, settings.dither, settings.effort)

        def encode(canvas: Image.Image) -> list[bytes]:
            return [encode_page(canvas, *knobs, alpha=settings.alpha)]

        canvases = [self._canvas(plan) for plan in plans]
        return self._workers.map(f"encoding {first.path}", encode, canvases, "lengthy")

    def _canvas(self, plan: _Plan) -> Image.Image:
        decals = sorted({decal for strip in plan.strips for decal in strip.decals})
        pictures = self._load({decal.picture for decal in decals})
        canvas = Image.new("RGBA", (plan.page.width, plan.page.height))
        drawn: dict[Decal, Image.Image] = {}
        for strip in plan.strips:
            drawn = {d: drawn.get(d) or draw(d, pictures[d.picture]) for d in strip.decals}
            rows = compose(strip.top, (strip.width, strip.rows), list(drawn.items()))
            canvas.paste(rows, (0, strip.top))
        self.bands_encoded += len(plan.strips)
        return canvas

    def _strips(self, page: Page) -> list[_Strip]:
        tops = range(0, page.height, BAND_ROWS)
        strips = [_Strip(top, page.width, min(BAND_ROWS, page.height - top), []) for top in tops]
        for decal in decals_of(page, self._settings):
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
            parts = [(d, drawn.get(d) or draw(d, pictures[d.picture])) for d in strip.decals]
            canvas = compose(strip.top, (strip.width, strip.rows), parts)
            return png.encode_band(canvas, self._settings.effort)

        return self._workers.map(f"encoding {page.stem}", encode, strips)
