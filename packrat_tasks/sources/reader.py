"""The read step: what each source holds, and later the pixels of those pictures that are needed."""

import json
import os
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

from PIL import Image

from packrat_tasks.errors import BadArtError, PackratError, Problem, StaleLookError
from packrat_tasks.geometry import Rect
from packrat_tasks.model import Cut, Job, Reading, Source
from packrat_tasks.sources.files import read_source
from packrat_tasks.sources.images import decode_image
from packrat_tasks.sources.trimming import Trimming, cut_out, picture_hash
from packrat_tasks.store.cache import Cache
from packrat_tasks.store.keys import digest, step_key
from packrat_tasks.workers import Workers

_MOST_KEPT_PIXELS = 32 << 20  # 128 MiB; pictures beyond this are decoded again for their page


class _Decoded(NamedTuple):
    reading: Reading
    pictures: dict[str, Image.Image]


class Reader:
    """Adds the path of each file that it decodes to `decoded`."""

    def __init__(self, job: Job, cache: Cache, workers: Workers, decoded: set[str]) -> None:
        self._decoded = decoded
        self.problems: list[Problem] = []
        self._root, self._cache, self._workers = job.workspace.root, cache, workers
        settings = job.recipe.settings
        self._how = Trimming(settings.trim, settings.alpha_threshold, settings.alpha == "keep")
        self._origins: dict[str, Source] = {}
        self._kept: dict[str, Image.Image] = {}
        self._kept_pixels = 0

    def read(self, sources: Sequence[Source]) -> dict[Source, Reading]:
        """The readings of the sound sources. What is wrong with the others goes to `problems`."""
        start = step_key("read", self._how)
        keys = {source: f"{start}/{source.digest}" for source in sources}
        cached = self._cache.get_many(dict.fromkeys(keys.values()))
        known: dict[str, Reading | BadArtError] = {
            key: _revived(json.loads(value)) for key, value in cached.items()
        }
        unread = {key: source for source, key in keys.items() if key not in known}
        results = self._workers.map("reading", self._try_decode, list(unread.values()))
        for key, result in zip(unread, results, strict=True):
            known[key] = result if isinstance(result, BadArtError) else result.reading
            if isinstance(result, _Decoded):
                self._cache.put_json(key, result.reading)
                self._keep(result.pictures)

        readings = {}
        for source, key in keys.items():
            reading = known[key]
            if isinstance(reading, BadArtError):
                self.problems.append(Problem(source.path, reading.cause, reading.mend))
                continue
            readings[source] = reading
            for cut in reading.cuts:
                self._origins.setdefault(cut.picture, source)
        return readings

    def pictures(self, wanted: Collection[str]) -> Mapping[str, Image.Image]:
        """The pixels of pictures that `read` has met."""
        found = {picture: self._kept[picture] for picture in wanted if picture in self._kept}
        sources = sorted({self._origins[picture] for picture in wanted if picture not in found})
        results = self._workers.map("decoding", self._try_decode, sources)
        for source, result in zip(sources, results, strict=True):
            if isinstance(result, BadArtError):
                raise PackratError([Problem(source.path, result.cause, result.mend)])
            found |= {key: pixels for key, pixels in result.pictures.items() if key in wanted}
        return found

    def _keep(self, pictures: dict[str, Image.Image]) -> None:
        for picture, pixels in pictures.items():
            if picture not in self._kept and self._kept_pixels < _MOST_KEPT_PIXELS:
                self._kept[picture] = pixels
                self._kept_pixels += pixels.width * pixels.height

    def _try_decode(self, source: Source) -> _Decoded | BadArtError:
        try:
            data = read_source(os.path.join(self._root, source.path))
        except OSError as error:
            raise StaleLookError(source.path) from error
        # A result is cached under the hash that the scan found, so it must be of those bytes.
        if digest(data) != source.digest:
            raise StaleLookError(source.path)
        self._decoded.add(source.path)
        try:
            return self._decode(data)
        except BadArtError as error:
            return error

    def _decode(self, data: bytes) -> _Decoded:
        cuts, pictures, size = [], {}, (0, 0)
        for frame, duration in decode_image(data):
            box, pixels = cut_out(frame, self._how)
            picture, size = picture_hash(pixels), frame.size
            cuts.append(Cut(box, picture, duration))
            pictures[picture] = pixels
        return _Decoded(Reading(*size, tuple(cuts)), pictures)


def _revived(fields: list[Any]) -> Reading:
    width, height, cuts = fields
    return Reading(width, height, tuple(Cut(Rect(*box), *rest) for box, *rest in cuts))
