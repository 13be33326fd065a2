"""A variant's arrangement: the results of the steps that need its geometry but not its pixels.

A repaint finds it in the cache, and so skips naming, placing, composing and exporting.
"""

from typing import NamedTuple

from packrat_tasks.bake.atlas_key import LIBRARIES, in_brief, lock_digest
from packrat_tasks.bake.baked_files import OnDisk, restore_files, without_data
from packrat_tasks.base.errors import Problem
from packrat_tasks.cache.keys import digest_of_texts, step_key
from packrat_tasks.cache.store import Cache
from packrat_tasks.model.atlas import Output
from packrat_tasks.model.settings import Job, Variant
from packrat_tasks.outputs.layout_lock import lock_path
from packrat_tasks.pages.compose import PagePlan
from packrat_tasks.sources.decode.extras import extras_key
from packrat_tasks.sources.read.outline import Outline, outline_of
from packrat_tasks.sources.read.reader import Reader


class Arrangement(NamedTuple):
    pages: list[PagePlan]
    descriptors: list[list[Output]]  # of each edition
    common: list[Output]  # the descriptors that an atlas has once, which its first variant holds
    sprite_area: int
    largest_sprites: str  # for the message about a budget
    lock_lines: list[str]
    warnings: list[Problem]


class ArrangementKeys:
    """A key covers the settings, the sources' names and paths, the layout lock and the outline."""

    def __init__(
        self, job: Job, variant: Variant, lock: str | None, reader: Reader, cache: Cache
    ) -> None:
        workspace, recipe = job
        self._settings, self._lock, self._reader, self._cache = (
            variant.settings,
            lock,
            reader,
            cache,
        )
        names = digest_of_texts(reader.all_sources.names, reader.all_sources.paths)
        names += extras_key(reader.all_sources.paths)
        files = workspace.config, workspace.shown(lock_path(job))  # which warnings may name
        inputs = (
            recipe.name,
            recipe.match_name,
            in_brief(recipe.settings),
            variant.name,
            files,
            names,
        )
        self._context = step_key("arranged", LIBRARIES, inputs)

    def find(self, on_disk: OnDisk) -> tuple[Arrangement, Outline] | None:
        """No source is read unless these names have been arranged with these settings before."""
        cache, group = self._cache, f"arrangement {self._reader.title}"
        outline = cache.get(self._context) and outline_of(self._reader, self._context, cache)
        if not (outline and (found := cache.get_shared(group, [self._key(outline)]))):
            return None
        (fields,) = found.values()
        plans, listed, area, largest, lock_lines, warnings = fields
        groups = [restore_files(cache, files, on_disk) for files in listed]
        if None in groups:
            return None
        *descriptors, common = (files or [] for files in groups)
        pages = [PagePlan(*plan) for plan in plans]
        warnings = [Problem(*warning) for warning in warnings]
        return Arrangement(pages, descriptors, common, area, largest, lock_lines, warnings), outline

    def after_reading(self, pictures: list[str]) -> str | None:
        """The key to store an arrangement of these pictures under, if a repaint could use it.

        Hashed names put the pages' hashes into the descriptors.
        """
        if self._settings.hashed_names or self._reader.has_reread:
            return None
        outline = outline_of(self._reader, self._context, self._cache)
        if outline is None or list(outline.owners) != pictures:
            return None
        self._cache.put_json(self._context, True)
        return self._key(outline)

    def _key(self, outline: Outline) -> str:
        exact = []
        if self._settings.stable:
            from packrat_tasks.bake.stable import pictures_in_lock

            exact = pictures_in_lock(outline.frames, self._lock)
        inputs = self._context, outline.geometry, lock_digest(self._lock), exact
        return step_key("arrangement", LIBRARIES, inputs)


def store_arrangement(cache: Cache, key: str, arrangement: Arrangement) -> None:
    pages, descriptors, common, *rest = arrangement
    cache.put_json(key, (pages, [without_data(files) for files in (*descriptors, common)], *rest))
