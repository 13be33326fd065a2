"""One atlas at one revision: its frames, and on demand their pixels and its totals."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple, Protocol, TypeVar

from PIL import Image

from packrat_tasks.bake.budget import costs_of
from packrat_tasks.bake.collect import BakedVariant
from packrat_tasks.bake.partial import make_first_variant
from packrat_tasks.bake.steps import name_options
from packrat_tasks.base.errors import FileChangedError, PackratError, Problem, fail_on
from packrat_tasks.cache.store import Cache
from packrat_tasks.diff.records import FrameVersion, Totals
from packrat_tasks.exporters import inputs
from packrat_tasks.exporters.slices import FrameSlice, slices_of_cels
from packrat_tasks.model.art import Frame, FrameSet, Sources
from packrat_tasks.model.geometry import Mesh
from packrat_tasks.model.maps import JOINER
from packrat_tasks.model.settings import Job, Variant
from packrat_tasks.outputs import layout_lock
from packrat_tasks.parallel.workers import workers_for
from packrat_tasks.sources.frames.naming import name_frames
from packrat_tasks.sources.read.reader import Reader
from packrat_tasks.sources.rules.sprite_settings import SpriteSettingsByName

T = TypeVar("T")


class Origin(Protocol):
    """The work tree or a revision."""

    def fill(self, job: Job, paths: Sequence[str]) -> None:
        """Make these sources readable."""

    def labelled(self, problem: Problem) -> Problem: ...


class Scanned(NamedTuple):
    job: Job
    sources: Sources
    origin: Origin


class AtlasVersion:
    """Raises PackratError for bad art, as do its methods."""

    def __init__(
        self, scanned: Scanned, variant: Variant, cache: Cache, other: "AtlasVersion | None" = None
    ) -> None:
        self._job, self._sources, self._origin = scanned
        self.variant, self._cache = variant, cache
        self._reader, (self.frames, self.animations, self._sheets) = self._attempt(
            partial(self._read, other)
        )

    def slices(self, frame: Frame) -> Sequence[FrameSlice]:
        return self._slices.get(frame.cel, ())

    def version_of(self, frame: Frame) -> FrameVersion:
        choices = enumerate(self.variant.settings.maps, 1)
        return FrameVersion(
            frame.full_name,
            frame.source,
            frame.width,
            frame.height,
            frame.duration,
            frame.pivot,
            frame.centre,
            self.slices(frame),
            partial(self.pixels, frame),
            {choice.name: partial(self.pixels, frame, layer) for layer, choice in choices},
        )

    def pixels(self, frame: Frame, layer: int = 0) -> Image.Image:
        """A frame untrimmed. The layers after the first are its maps."""
        picture = frame.picture.split(JOINER)[layer]
        found, _ = self._attempt(partial(self._reader.load_pictures, {}, [picture]))
        fill = self.variant.settings.maps[layer - 1].fill if layer else 0
        whole = Image.new("RGBA", (frame.width, frame.height), fill)
        whole.paste(found[picture].image(), frame.box[:2])
        return whole

    def totals(self) -> Totals:
        self._cache.save()
        arrangement, pages, maps = self._attempt(self._first_variant)
        settings, sizes = self._job.recipe.variants[0].settings, [p.size for p in arrangement.pages]
        files = chain(pages[0], arrangement.descriptors[0], *maps)
        return Totals(**costs_of(settings.image[0], sizes, files, len(maps), settings.mipmaps))

    @cached_property
    def _slices(self) -> dict[int, list[FrameSlice]]:
        return slices_of_cels(self.frames, self._sheets)

    def _read(self, other: "AtlasVersion | None") -> tuple[Reader, FrameSet]:
        job, variant = self._job, self.variant
        reader = Reader(job, variant, self._sources, self._cache, workers_for(job.workspace))
        if other:
            reader.learn_from(other._reader)
        art = reader.read()
        fail_on(art.problems)
        options, by_name = name_options(job, variant), SpriteSettingsByName(variant.settings)
        no_meshes = defaultdict[tuple[str, int], Mesh](lambda: Mesh((), ()))
        frames, problems = name_frames(art.infos, options, by_name, no_meshes)
        fail_on(problems)
        return reader, frames

    def _first_variant(self) -> BakedVariant:
        job = self._job
        fail_on(item.problem for item in inputs(job.recipe.settings) if item.problem)
        return make_first_variant(job, self._sources, layout_lock.load(job))

    def _attempt(self, work: Callable[[], T]) -> T:
        """A source that is still empty seems to have changed. Fill it, and next time all."""
        for tries in range(3):
            try:
                return work()
            except PackratError as error:
                raise PackratError(map(self._origin.labelled, error.problems)) from None
            except FileChangedError as error:
                path = error.path
                self._origin.fill(self._job, self._sources.paths if tries else [path])
        raise PackratError([Problem(path, "changed during the diff", "Run it again")])
