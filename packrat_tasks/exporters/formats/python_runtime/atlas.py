"""The class that a game uses. In a baked module, `Frame` is that of the chosen engine."""

from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from packrat_tasks.exporters.formats.python_runtime.contents import (
    BAKED,
    AnimationName,
    FrameName,
)
from packrat_tasks.exporters.formats.python_runtime.files import (
    Bake,
    beside,
    read_bake,
    read_if_present,
    wait_for_bake,
)
from packrat_tasks.exporters.formats.python_runtime.for_pygame import Frame, decode_page
from packrat_tasks.exporters.formats.python_runtime.pixels import Pixels
from packrat_tasks.exporters.formats.python_runtime.records import Animation, Entry

NINE_SLICES_KEPT = 64


class Atlas:
    """The loaded art. Make it once the window is open.

    `file` is the module of another variant, from this module's folder, such as `ui@2x.py`.
    """

    def __init__(self, file: str | Path | None = None) -> None:
        own = Path(__file__).absolute().with_suffix(".py")
        self._module = own if file is None else own.parent / file
        self._entries: dict[FrameName, tuple[Pixels, Entry]] = {}
        self._animations: dict[AnimationName, Animation] = {}
        self._pages: dict[bytes, Pixels] = {}
        self._take(wait_for_bake(self._module, BAKED if self._module == own else None))

    def frame(self, name: FrameName, *, flip_x: bool = False, flip_y: bool = False) -> Frame:
        """A flip leaves the pivot in place. A frame that has none flips where it stands."""
        if (key := (name, flip_x, flip_y)) not in self._frames:
            self._frames[key] = Frame(*self._entries[name], flip_x, flip_y)
        return self._frames[key]

    def animation(self, name: AnimationName) -> Animation:
        return self._animations[name]

    def frame_at(
        self, name: AnimationName, seconds: float, *, flip_x: bool = False, flip_y: bool = False
    ) -> Frame:
        """The frame that an animation shows so many seconds after its start."""
        return self.frame(self._animations[name].name_at(seconds), flip_x=flip_x, flip_y=flip_y)

    def nine_slice(self, name: FrameName, width: int, height: int) -> Frame:
        """A frame at another size, with its borders unstretched."""
        return self._stretched(name, width, height)

    def refresh(self) -> bool:
        """Take the art of a newer bake, if one is complete, and tell whether there was one.

        Frames that were handed out keep their old art, and so do names that the new bake lacks.
        """
        data = self._bake.data
        manifest = read_if_present(beside(self._module, data["manifest"]))
        if (
            manifest in (None, self._bake.manifest)
            or beside(self._module, data["journal"]).exists()
        ):
            return False
        bake = None
        with suppress(
            OSError, ValueError
        ):  # A file is gone, or git is writing it. Try again later.
            bake = read_bake(self._module)
        if bake:
            self._take(bake)
        return bake is not None

    def _take(self, bake: Bake) -> None:
        self._pages = {
            data: self._pages.get(data) or decode_page(Path(link).name, data)
            for link, data in zip(bake.data["pages"], bake.pages, strict=True)
        }
        for name, fields in bake.data["frames"].items():
            entry = Entry(**fields)
            self._entries[name] = self._pages[bake.pages[entry.page]], entry
        for name, fields in bake.data["animations"].items():
            self._animations[name] = Animation(**fields)
        self._bake = bake
        self._frames: dict[tuple[FrameName, bool, bool], Frame] = {}
        self._stretched = lru_cache(NINE_SLICES_KEPT)(self._stretch)
        self.scale: float = bake.data["scale"]
        self.frame_names: list[FrameName] = list(bake.data["frames"])
        self.animation_names: list[AnimationName] = list(bake.data["animations"])

    def _stretch(self, name: FrameName, width: int, height: int) -> Frame:
        if width < 1 or height < 1:
            raise ValueError(f"{name!r} cannot be stretched to {width} by {height} pixels")
        page, entry = self._entries[name]
        pixels = page.cut(entry).stretched(entry.borders, width, height)
        return Frame(pixels, entry.stretched(width, height), False, False)
