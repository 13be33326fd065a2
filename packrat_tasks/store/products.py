"""The atlas step: finished files, kept under the key of everything that went into them."""

from collections.abc import Callable
from typing import NamedTuple

from packrat_tasks.errors import Problem
from packrat_tasks.model import Extent, Output
from packrat_tasks.store.cache import Cache


class Product(NamedTuple):
    """An atlas's files, pages first and without the manifest, and what is worth saying of them."""

    files: list[Output]
    extent: Extent
    warnings: list[Problem]
    lock: str | None = None  # the text of the layout lock that goes with them


def keep(cache: Cache, key: str, product: Product) -> None:
    """Remember a product. Its files' bytes are kept by the steps that made them."""
    files = [file._replace(data=None) for file in product.files]
    cache.put_json(key, product._replace(files=files))


def is_kept(cache: Cache, key: str) -> bool:
    """Whether a product is remembered, and the cache still has every part of its files."""
    fields = cache.get_json(key)
    return bool(fields) and all(cache.holds_file(digest) for _, _, digest, _ in fields[0])


def restore(cache: Cache, key: str, on_disk: Callable[[str], str | None]) -> Product | None:
    """A remembered product, with the bytes of each file that is not on disk already."""
    fields = cache.get_json(key)
    if fields is None:
        return None
    listed, extent, warnings, lock = fields
    files = []
    for path, size, digest, _ in listed:
        needed = on_disk(path) != digest
        data = cache.get_file(digest) if needed else None
        if needed and data is None:
            return None
        files.append(Output(path, size, digest, data))
    return Product(files, Extent(*extent), [Problem(*w) for w in warnings], lock)
