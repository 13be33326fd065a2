"""The encode step: the files of pages. Only what the cache lacks is drawn and compressed."""

import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

from PIL import Image

from packrat_tasks.base.errors import BadArtError, PackratError, Problem
from packrat_tasks.base.raster import Pixels, reuse_large_blocks
from packrat_tasks.cache.keys import digest, step_key
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.atlas import BAND_ROWS, Output
from packrat_tasks.model.work import Work
from packrat_tasks.pages.compose import BandContent, Drawing, PagePlan
from packrat_tasks.pages.draw import draw_band, draw_picture
from packrat_tasks.pages.encode import ENCODERS
from packrat_tasks.parallel.workers import Mode, Workers

_BATCH_PIXELS = 8 << 20  # of the bands whose pictures are held at once
_WHOLE_PIXELS_AT_ONCE = 128 << 20  # An encoder takes up to 50 bytes of memory for each.

LoadPictures = Callable[[Collection[str]], tuple[dict[str, Pixels], set[str]]]
"""Gives pictures by their hashes, and the paths of the sources that it had to decode."""


class EncodeOptions(NamedTuple):
    image: str
    settings: dict[str, Any]  # those that its encoder names


class PageToEncode(NamedTuple):
    plan: PagePlan
    pictures: Sequence[str]  # the hashes that the plan's numbers stand for
    name: str  # for messages
    path: Callable[[str], str]  # gives the file's path from the hash of its content

    @property
    def size(self) -> tuple[int, int]:
        return self.plan.size

    def band_keys(self, options: EncodeOptions) -> list[str]:
        start, keys = step_key("band", ENCODERS[options.image].libraries, options), []
        for width, rows, drawings, numbers in self.plan.bands:
            pictures = "".join(map(self.pictures.__getitem__, numbers))
            keys.append("band/" + digest(f"{start} {width} {rows} {drawings} {pictures}".encode()))
        return keys


class Encoded(NamedTuple):
    files: list[Output]
    work: Work


def encode_pages(
    pages: Sequence[PageToEncode],
    options: EncodeOptions,
    load: LoadPictures,
    on_disk: Callable[[str], str | None],
    cache: Cache,
    workers: Workers,
) -> Encoded:
    """The pages' files, without the bytes of those that are `on_disk` already."""
    reuse_large_blocks()
    encoding = _Encoding(options, load, cache, workers)
    libraries = encoding.encoder.libraries
    band_keys = [page.band_keys(options) for page in pages]
    keys = [step_key("page", libraries, options, bands) for bands in band_keys]
    files = [_cached(page, key, on_disk, cache) for page, key in zip(pages, keys, strict=True)]
    missing = [number for number, file in enumerate(files) if file is None]
    if encoding.encoder.banded:
        results: Iterator[list[bytes]] = (
            encoding.in_bands(pages[n], band_keys[n]) for n in missing
        )
    else:
        results = encoding.whole([pages[number] for number in missing])
    for number in missing:
        with _blaming(pages[number]):
            parts = next(results)
        data = b"".join(parts)
        content = digest(data)
        files[number] = Output(pages[number].path(content), len(data), content, data)
        cache.put_file(content, parts)
        cache.put_json(keys[number], (len(data), content))
    work = Work(frozenset(encoding.decoded), bands_encoded=encoding.bands_encoded)
    return Encoded(list(filter(None, files)), work)


def _cached(
    page: PageToEncode, key: str, on_disk: Callable[[str], str | None], cache: Cache
) -> Output | None:
    if known := cache.get_json(key):
        size, content = known
        file = Output(page.path(content), size, content)
        if on_disk(file.path) == content:
            return file
        if data := cache.get_file(content):
            return file._replace(data=data)
    return None


@contextmanager
def _blaming(page: PageToEncode) -> Iterator[None]:
    """Give a failure the name of the page's file."""
    try:
        yield
    except BadArtError as error:
        raise PackratError([error.problem(page.name)]) from error
    except MemoryError:
        cause = "there is not enough memory for a page of {}x{}".format(*page.size)
        raise PackratError(
            [Problem(page.name, cause, "Lower `max_size` or PACKRAT_JOBS")]
        ) from None


def check_size(width: int, height: int, image: str) -> None:
    if max(width, height) > (longest := ENCODERS[image].longest_side):
        raise BadArtError(
            f"the page is {width}x{height}, and {image} allows {longest} a side",
            f"Set `max_size` to {longest} or less, or choose another `image`",
        )


class _Encoding:
    """Draws pages and has them encoded. Each result is the parts of a file, to be joined."""

    def __init__(
        self, options: EncodeOptions, load: LoadPictures, cache: Cache, workers: Workers
    ) -> None:
        self.encoder, self.bands_encoded, self.decoded = ENCODERS[options.image], 0, set[str]()
        self._options, self._load, self._cache, self._workers = options, load, cache, workers

    def whole(self, pages: list[PageToEncode]) -> Iterator[list[bytes]]:
        """Each worker takes a page."""
        for page in pages:
            with _blaming(page):
                check_size(*page.size, self._options.image)
        encode = partial(self.encoder.load().encode, **self._options.settings)
        largest = max(page.size[0] * page.size[1] for page in pages)
        count = min(self._workers.count, max(1, _WHOLE_PIXELS_AT_ONCE // largest))
        for batch in (pages[start : start + count] for start in range(0, len(pages), count)):
            stage = f"encoding {batch[0].name}"
            for data in self._workers.map(stage, encode, list(map(self._draw, batch)), "lengthy"):
                yield [data]

    def in_bands(self, page: PageToEncode, keys: list[str]) -> list[bytes]:
        codec, cache = self.encoder.load(), self._cache
        entries = {key: json.loads(value) for key, value in cache.get_many(keys).items()}
        blobs = cache.get_many(blob for blob, *_ in entries.values())
        done = {k: codec.Band(blobs[b], *rest) for k, (b, *rest) in entries.items() if b in blobs}
        plans = zip(keys, page.plan.bands, strict=True)
        missing = {key: plan.content(page.pictures) for key, plan in plans if key not in done}
        for key, band in zip(missing, self._encode_bands(page, [*missing.values()]), strict=True):
            cache.put_json(key, (cache.put_blob(band[0]), *band[1:]))
            done[key] = band
        self.bands_encoded += len(missing)
        return list(codec.assemble(*page.size, [done[k] for k in keys], **self._options.settings))

    def _pictures(self, wanted: Collection[str]) -> dict[str, Pixels]:
        pictures, decoded = self._load(wanted)
        self.decoded |= decoded
        return pictures

    def _draw(self, page: PageToEncode) -> Image.Image:
        bands = [plan.content(page.pictures) for plan in page.plan.bands]
        pictures = self._pictures({drawing.picture for drawing in _drawings(bands)})
        canvas = Image.new("RGBA", page.size)
        drawn: dict[Drawing, Image.Image] = {}  # kept from one band to the next
        for number, band in enumerate(bands):
            drawings = _drawings([band])
            drawn = {d: drawn.get(d) or draw_picture(d, pictures[d.picture]) for d in drawings}
            canvas.paste(draw_band(band, drawn.__getitem__), (0, number * BAND_ROWS))
        self.bands_encoded += len(bands)
        return canvas

    def _encode_bands(self, page: PageToEncode, bands: list[BandContent]) -> Iterator[Any]:
        """Go down the page a batch at a time, holding only the pictures that cross it."""
        count = max(2 * self._workers.count, _BATCH_PIXELS // (page.size[0] * BAND_ROWS))
        pictures: dict[str, Pixels] = {}
        for batch in (bands[start : start + count] for start in range(0, len(bands), count)):
            wanted = {drawing.picture for drawing in _drawings(batch)}
            pictures = {picture: pictures[picture] for picture in wanted & pictures.keys()}
            pictures |= self._pictures(wanted - pictures.keys())
            yield from self._encode_batch(page.name, batch, pictures)

    def _encode_batch(
        self, name: str, bands: list[BandContent], pictures: Mapping[str, Pixels]
    ) -> Iterator[Any]:
        def draw(drawing: Drawing) -> Image.Image:
            return draw_picture(drawing, pictures[drawing.picture])

        # Tall pictures cross many bands, so they are drawn once, beforehand.
        tall = sorted(drawing for drawing in _drawings(bands) if drawing.height > BAND_ROWS)
        mode: Mode = "threads" if tall and tall[0].alpha == "bleed" else "serial"
        drawn = dict(zip(tall, self._workers.map("drawing", draw, tall, mode), strict=True))
        encode_band = partial(self.encoder.load().encode_band, **self._options.settings)

        def encode(band: BandContent) -> Any:
            return encode_band(draw_band(band, lambda drawing: drawn.get(drawing) or draw(drawing)))

        return self._workers.map(f"encoding {name}", encode, bands)


def _drawings(bands: Iterable[BandContent]) -> set[Drawing]:
    return {drawing for band in bands for _, _, drawing in band.drawings}
