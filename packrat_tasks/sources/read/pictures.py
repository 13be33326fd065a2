"""Holds decoded pictures, in memory or in the cache, until the bands that need them are drawn."""

from collections.abc import Collection, Mapping

from zlib_ng import zlib_ng

from packrat_tasks.base.raster import Pixels
from packrat_tasks.cache.store import Cache

_MOST_KEPT_BYTES = 128 << 20  # Beyond this, a picture is loaded again when it is needed.
_HUGE_BYTES = 3 * _MOST_KEPT_BYTES
_FAIR_SAMPLE = 0.05  # of the sources


class Pictures:
    def __init__(self, cache: Cache) -> None:
        self._cache = cache
        self._kept: dict[str, Pixels] = {}
        self._kept_bytes = self._offered_bytes = 0

    def keep(self, pictures: Mapping[str, Pixels], share_read: float) -> None:
        """Hold pictures in memory, up to a limit, unless they promise to be a small part of all."""
        self._offered_bytes += sum(len(pixels.data) for pixels in pictures.values())
        if share_read > _FAIR_SAMPLE and self._offered_bytes > _HUGE_BYTES * share_read:
            return
        for picture, pixels in pictures.items():
            if picture not in self._kept and self._kept_bytes < _MOST_KEPT_BYTES:
                self._kept[picture] = pixels
                self._kept_bytes += len(pixels.data)

    def store(self, pictures: Mapping[str, Pixels]) -> None:
        """Put pictures in the cache. This pays for a source with several frames or with layers."""
        stored = self._cache.get_many(map(_key, pictures))
        for picture, pixels in pictures.items():
            if _key(picture) not in stored:
                width = pixels.width.to_bytes(4)
                self._cache.put(_key(picture), width + zlib_ng.compress(pixels.data, 1))

    def find(self, wanted: Collection[str]) -> dict[str, Pixels]:
        """The wanted pictures that are available without decoding a source."""
        found = {picture: self._kept[picture] for picture in wanted if picture in self._kept}
        keys = {_key(picture): picture for picture in wanted if picture not in found}
        for key, value in self._cache.get_many(keys).items():
            found[keys[key]] = Pixels(int.from_bytes(value[:4]), zlib_ng.decompress(value[4:]))
        return found


def _key(picture: str) -> str:
    return f"picture/{picture}"  # a hash of the pixels, so it stays valid after an upgrade
