"""A variant's arrangement: the results of the steps that need its geometry but not its pixels.

A repaint finds it in the cache, and so skips naming, placing, composing and exporting.
"""

from typing import NamedTuple

from packrat_tasks.bake.baked_files import restore_files, without_data
from packrat_tasks.bake.scan import LIBRARIES, lock_digest
from packrat_tasks.bake.stable import pictures_in_lock
from packrat_tasks.bake.tools import Tools
from packrat_tasks.base.errors import Problem
from packrat_tasks.cache.keys import digest, step_key
from packrat_tasks.exporters import by_content
from packrat_tasks.model.atlas import Output
from packrat_tasks.model.settings import Job, Variant
from packrat_tasks.outputs.layout_lock import lock_path
from packrat_tasks.pages.compose import BandPlan, PagePlan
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


class ArrangementCache:
    """Its key is the settings, the sources' names and paths, the layout lock and the outline."""

    def __init__(
        self, job: Job, variant: Variant, lock: str | None, reader: Reader, tools: Tools
    ) -> None:
        workspace, recipe = job
        self._settings, self._lock, self._reader, self._tools = recipe.settings, lock, reader, tools
        names = "\0".join([f"{name}\0{path}" for name, path, _ in reader.sources])
        files = workspace.config, workspace.shown(lock_path(job))  # which warnings may name
        inputs = recipe.name, by_content(recipe.settings), variant.scale, files
        self._context = step_key("arranged", LIBRARIES, inputs, digest(names.encode()))

    def find(self) -> tuple[Arrangement, Outline] | None:
        """No source is read unless these names have been arranged with these settings before."""
        cache, _, outputs = self._tools
        outline = cache.get(self._context) and outline_of(self._reader, self._context, cache)
        if not (outline and (fields := cache.get_json(self._key(outline)))):
            return None
        plans, listed, area, largest, lock_lines, warnings = fields
        groups = [restore_files(cache, files, outputs.content) for files in listed]
        if None in groups:
            return None
        *descriptors, common = (files or [] for files in groups)
        pages = [PagePlan(number, [BandPlan(*b) for b in bands]) for number, bands in plans]
        warnings = [Problem(*warning) for warning in warnings]
        return Arrangement(pages, descriptors, common, area, largest, lock_lines, warnings), outline

    def store(self, arrangement: Arrangement, pictures: list[str]) -> None:
        """Store it if a repaint could use it. Hashed names put the pages' hashes in descriptors."""
        cache, reader = self._tools.cache, self._reader
        if self._settings.hashed_names or reader.has_reread:
            return
        outline = outline_of(reader, self._context, cache)
        if outline and list(outline.owners) == pictures:
            pages, descriptors, common, *rest = arrangement
            listed = [without_data(files) for files in (*descriptors, common)]
            cache.put_json(self._key(outline), (pages, listed, *rest))
            cache.put_json(self._context, True)

    def _key(self, outline: Outline) -> str:
        exact = pictures_in_lock(outline.frames, self._lock) if self._settings.stable else []
        inputs = self._context, outline.geometry, lock_digest(self._lock), exact
        return step_key("arrangement", LIBRARIES, inputs)
