"""The encode step: the files of pages. Only what the cache lacks is drawn and compressed."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from functools import partial
from math import prod
from typing import Any, NamedTuple

from PIL import Image

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.base.raster import Pixels, reuse_large_blocks
from packrat_tasks.cache.keys import digest, digest_of_texts, step_key
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.atlas import BAND_ROWS, Output
from packrat_tasks.model.work import Work
from packrat_tasks.pages import page_files
from packrat_tasks.pages.compose import BandContent, BandPlan, Drawing, PagePlan
from packrat_tasks.pages.draw import Colour, draw_band, draw_map_band, draw_picture
from packrat_tasks.pages.encode import ENCODERS, exact_palette, png
from packrat_tasks.pages.page_files import PageFile, cached_bands
from packrat_tasks.parallel.background import Background, Call
from packrat_tasks.parallel.workers import Mode, Workers

_BATCH_PIXELS = 8 << 20  # of the bands whose pictures are held at once
_WHOLE_PIXELS_AT_ONCE = 128 << 20  # An encoder takes up to 50 bytes of memory for each.

LoadPictures = Callable[[Collection[str]], tuple[dict[str, Pixels], set[str]]]
"""Gives pictures by their hashes, and the paths of the sources that it had to decode."""
_EncodeBand = Callable[[Image.Image], Any]


class EncodeOptions(NamedTuple):
    image: str
    settings: dict[str, Any]  # those that its encoder names
    fill: Colour | None = None  # of the gaps, if these are the pages of a map


class PageToEncode(NamedTuple):
    plan: PagePlan
    pictures: Sequence[str]  # the hashes of the plan's
    file: PageFile

    def key(self, start: str) -> str:
        """`start` is a hash of how it is encoded."""
        plan = self.plan
        return "page/" + digest_of_texts([start, str(plan.size), plan.text], self.pictures)

    def bands(self) -> list[BandPlan]:
        return list(self.plan.bands(self.pictures))


def _band_key(start: str, band: BandPlan) -> str:
    return "band/" + digest_of_texts([start, str(band[:2]), band.drawings], band.pictures)


def check_size(width: int, height: int, image: str) -> None:
    if max(width, height) > (longest := ENCODERS[image].longest_side):
        raise BadArtError(
            f"the page is {width}x{height}, and {image} allows {longest} a side",
            f"Set `max_size` to {longest} or less, or choose another `image`",
        )


class PageEncoder:
    """Draws the pages of one edition, and has them encoded."""

    def __init__(
        self,
        options: EncodeOptions,
        load: LoadPictures,
        cache: Cache,
        workers: Workers,
        background: Background,
    ) -> None:
        self.work = Work()
        self._encoder, self._options, self._load = ENCODERS[options.image], options, load
        self._cache, self._workers, self._background = cache, workers, background
        self._start = step_key(
            "encode", self._encoder.libraries, options, self._encoder.made_with()
        )

    def start(
        self, pages: Sequence[PageToEncode], on_disk: Callable[[str], str | None]
    ) -> Callable[[], list[Output]]:
        """Return a function that waits for the files. Those `on_disk` already have no bytes.

        A banded page is finished here. Any other is drawn here, and encoded in the background.
        """
        reuse_large_blocks()
        page_files.store_finished(self._background, self._cache)
        results: list[tuple[PageFile, Output | Call]] = []
        for page in pages:
            key = page.key(self._start)
            with page_files.blaming(page.file):
                check_size(*page.plan.size, self._options.image)
                if result := page_files.cached(page.file, key, on_disk, self._cache):
                    results.append((page.file, result))
                elif self._encoder.banded:
                    parts = self._for_gpu(page) if self._encoder.encoding else self._in_bands(page)
                    data = page_files.store(self._cache, key, parts)
                    results.append((page.file, page.file.output(data)))
                else:
                    results.append((page.file, self._whole(page, key)))
        return partial(page_files.waited_for, results, self._cache, self._workers, self._background)

    def _whole(self, page: PageToEncode, key: str) -> Call:
        background, workers, size = self._background, self._workers, prod(page.plan.size)
        if key in background.calls:
            return background.calls[key]

        def has_room() -> bool:
            sizes = [call.size for call in background.running()]
            is_small = size + sum(sizes) <= _WHOLE_PIXELS_AT_ONCE
            return not sizes or (is_small and len(sizes) < workers.count)

        background.wait_until(has_room, partial(workers.report, "encoding", 0, 1))
        codec = self._encoder.plugin or self._encoder.load()
        encode = partial(codec.encode, self._draw(page), **self._options.settings)
        return background.start(key, encode, size)

    def _in_bands(self, page: PageToEncode) -> list[bytes]:
        """The parts of the file, to be joined."""
        codec, settings = self._encoder.load(), self._options.settings
        encode = partial(codec.encode_band, **settings)
        keys, bands = self._bands(page, self._start, codec.Band, encode, "threads")
        parts: list[bytes] = codec.assemble(*page.plan.size, bands, **settings)
        if settings.get("palette") and (palette := exact_palette.palette_of(bands)):
            indexed = self._indexed(page, keys, bands, palette)
            # On a tiny page, the palette can take more room than it saves.
            return min(indexed, parts, key=lambda file: sum(map(len, file)))
        return parts

    def _for_gpu(self, page: PageToEncode) -> list[bytes]:
        from packrat_tasks.pages.encode.gpu.bands import Band, GpuPage
        from packrat_tasks.pages.encode.gpu.blocks import holds_lock

        encoding, container = self._options.image.split(".")
        how = GpuPage(encoding, container, *page.plan.size, **self._options.settings)
        how.check()
        mode: Mode = "locked" if holds_lock(encoding) else "threads"

        def encode_strips(strips: list[Pixels]) -> list[Band]:
            def encode(missing: list[int]) -> Iterator[Band]:
                stage, wanted = f"encoding {page.file.name}", [strips[at] for at in missing]
                return self._workers.map(stage, how.encode_strip, wanted, mode)

            contents = ([self._start, str(strip.width), digest(strip.data)] for strip in strips)
            keys = ["band/" + digest_of_texts(content) for content in contents]
            return cached_bands(self._cache, keys, Band, encode)

        start = f"{self._start} {how.levels_in_bands}"
        _, bands = self._bands(page, start, Band, how.encode_band, mode)
        return how.assemble(bands, encode_strips)

    def _bands(
        self, page: PageToEncode, start: str, record: type, encode_band: _EncodeBand, mode: Mode
    ) -> tuple[list[str], list[Any]]:
        """The keys of a page's bands, and a `record` of each."""
        plans = page.bands()
        keys = [_band_key(start, plan) for plan in plans]

        def encode(missing: list[int]) -> Iterator[Any]:
            self.work = self.work.plus(Work(bands_encoded=len(missing)))
            contents = [plans[number].content() for number in missing]
            for batch, pictures in self._batches(page, contents):
                yield from self._encode_batch(page.file.name, batch, pictures, encode_band, mode)

        return keys, cached_bands(self._cache, keys, record, encode)

    def _indexed(
        self, page: PageToEncode, keys: list[str], bands: list[png.Band], palette: bytes
    ) -> list[bytes]:
        """It is made from the ordinary bands, so a new palette needs no source to be decoded."""
        (width, height), settings = page.plan.size, self._options.settings
        convert = partial(exact_palette.indexed, width, palette, settings["effort"])

        def encode(missing: list[int]) -> Iterator[png.Band]:
            wanted = [bands[number] for number in missing]
            return self._workers.map(f"indexing {page.file.name}", convert, wanted)

        keys = ["band/" + digest(key.encode() + palette) for key in keys]
        indexed = cached_bands(self._cache, keys, png.Band, encode)
        depth = png.index_depth(len(palette) // 4)
        return png.assemble_indexed(width, height, indexed, depth, palette, settings["alpha"])

    def _pictures(self, wanted: Collection[str]) -> dict[str, Pixels]:
        pictures, decoded = self._load(wanted)
        self.work = self.work.plus(Work(frozenset(decoded)))
        return pictures

    def _draw(self, page: PageToEncode) -> Image.Image:
        bands = [plan.content() for plan in page.bands()]
        pictures = self._pictures({drawing.picture for drawing in _drawings(bands)})
        canvas = Image.new("RGBA", page.plan.size)
        drawn: dict[Drawing, Image.Image] = {}  # kept from one band to the next
        for number, band in enumerate(bands):
            drawings = _drawings([band])
            drawn = {d: drawn.get(d) or draw_picture(d, pictures[d.picture]) for d in drawings}
            canvas.paste(draw_band(band, drawn.__getitem__), (0, number * BAND_ROWS))
        self.work = self.work.plus(Work(bands_encoded=len(bands)))
        return canvas

    def _batches(
        self, page: PageToEncode, bands: list[BandContent]
    ) -> Iterator[tuple[list[BandContent], dict[str, Pixels]]]:
        """Go down the page a batch at a time, holding only the pictures that cross it."""
        count = max(2 * self._workers.count, _BATCH_PIXELS // (page.plan.size[0] * BAND_ROWS))
        pictures: dict[str, Pixels] = {}
        for batch in (bands[start : start + count] for start in range(0, len(bands), count)):
            wanted = {drawing.picture for drawing in _drawings(batch)}
            pictures = {picture: pictures[picture] for picture in wanted & pictures.keys()}
            pictures |= self._pictures(wanted - pictures.keys())
            yield batch, pictures

    def _encode_batch(
        self,
        name: str,
        bands: list[BandContent],
        pictures: Mapping[str, Pixels],
        encode_band: _EncodeBand,
        mode: Mode,
    ) -> Iterator[Any]:
        def draw(drawing: Drawing) -> Image.Image:
            how = drawing._replace(alpha="keep") if self._options.fill else drawing
            return draw_picture(how, pictures[drawing.picture])

        # Tall pictures cross many bands, so they are drawn once, beforehand.
        tall = sorted(drawing for drawing in _drawings(bands) if drawing.height > BAND_ROWS)
        tall_mode: Mode = "threads" if tall and tall[0].alpha == "bleed" else "serial"
        drawn = dict(zip(tall, self._workers.map("drawing", draw, tall, tall_mode), strict=True))
        paint = partial(draw_map_band, self._options.fill) if self._options.fill else draw_band

        def painted(band: BandContent) -> Image.Image:
            return paint(band, lambda drawing: drawn.get(drawing) or draw(drawing))

        stage = f"encoding {name}"
        if mode == "locked":
            from packrat_tasks.pages.portable_band import draw_and_encode, portable

            sent = [portable(band, drawn, pictures) for band in bands]
            return self._workers.map(stage, partial(draw_and_encode, encode_band), sent, mode)
        return self._workers.map(stage, lambda band: encode_band(painted(band)), bands, mode)


def _drawings(bands: Iterable[BandContent]) -> set[Drawing]:
    return {drawing for band in bands for _, _, drawing in band.drawings}
