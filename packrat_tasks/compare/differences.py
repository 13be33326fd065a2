"""How the outputs and locks on disk differ from those that a bake would write."""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache

from PIL import Image

from packrat_tasks.bake.builder import Builder
from packrat_tasks.bake.pipeline import BakeOptions, run_steps, until
from packrat_tasks.bake.scan import Scan
from packrat_tasks.base.errors import BadArtError, fail_on
from packrat_tasks.base.names import natural
from packrat_tasks.base.raster import crop
from packrat_tasks.exporters import exporter, output_paths, turns_anticlockwise
from packrat_tasks.exporters.base import Listed
from packrat_tasks.model.atlas import Product
from packrat_tasks.model.settings import FormatChoice, Job
from packrat_tasks.outputs.folder import read_output
from packrat_tasks.outputs.layout_lock import lock_path
from packrat_tasks.pages.encode import ENCODERS
from packrat_tasks.sources.decode.images import decode_image

_SURELY_UNQUANTISED = 128  # colours; quantising all but fills a palette of 256


def differences(builder: Builder, job: Job) -> list[str]:
    """A line for each file and each sprite that differs. Changes only the cache."""
    with builder.tools(job) as tools:
        steps, outputs = run_steps(job, tools, BakeOptions()), tools.outputs
        scan, product = until(Scan, steps), until(Product, steps)
        fail_on(product.stats.problems(job.workspace.config))
        folder, due = outputs.folder, outputs.due(product.files)
        held = {file.path: outputs.content(file.path) for file in due}
        stale = [file.path for file in due if held[file.path] != file.digest]
        surplus = outputs.removable(due)

    files = [("stale" if held[path] else "missing", folder.shown(path)) for path in stale]
    files += (("surplus", folder.shown(path)) for path in surplus)
    if product.lock != scan.lock:
        files.append(("stale" if scan.lock else "missing", job.workspace.shown(lock_path(job))))
    if not (stale or surplus):
        return _lines(files)

    def on_disk(path: str) -> bytes:
        return read_output(folder.full(path))

    new = {file.path: file.data for file in product.files}
    before = _Version(job, [*new, *surplus], on_disk)
    after = _Version(job, new, lambda path: new[path] or on_disk(path))
    # Beside an atlas that is missing or in conflict, every sprite would seem to be added.
    return _lines([*(_sprite_changes(before, after) if before.is_legible else ()), *files])


class _Version:
    """An atlas as its files tell it. What cannot be read of them is left out.

    Sprites are listed from the first variant, in an exact image type if there is one.
    """

    def __init__(self, job: Job, paths: Iterable[str], read: Callable[[str], bytes]) -> None:
        self.sprites: dict[str, Listed] = {}
        self._paths, self._damaged = set(paths), False
        self._read, self._page = read, cache(self._decode)
        self._settings = settings = job.recipe.settings
        self._roles = output_paths(job.recipe)
        editions = [e for e in self._roles.editions if e.variant == self._roles.editions[0].variant]
        self._edition = next((e for e in editions if ENCODERS[e.image].lossless), editions[0])
        # A format of whole pages lists every frame, where sheets leave out the stills.
        for choice in sorted(settings.formats, key=_writes_sheets):
            if read_back := exporter(choice.name).read_back:
                self._read_back(choice.suffix, read_back)
                break

    @property
    def is_legible(self) -> bool:
        return bool(self.sprites) and not self._damaged

    def _read_back(self, suffix: str, read_back: Callable[[str, str], Iterable[Listed]]) -> None:
        for path in sorted(self._paths):
            role = self._roles.role_of(path)
            if role is None or (role.edition, role.suffix) != (self._edition, suffix):
                continue
            sheet = role.part or self._edition.stem()
            try:
                for sprite in read_back(sheet, self._read(path).decode()):
                    image = posixpath.join(posixpath.dirname(path), sprite.image)
                    self.sprites[sprite.name] = sprite._replace(image=posixpath.normpath(image))
            except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
                self._damaged |= not isinstance(error, FileNotFoundError)

    def pixels(self, sprite: Listed) -> bytes | None:
        """The sprite upright, or None if its page cannot tell."""
        page = self._page(sprite.image) if sprite.image in self._paths else None
        _, _, width, height = sprite.covered
        if page is None or not (0 < width <= page.width and 0 < height <= page.height):
            return None
        pixels = crop(page, sprite.covered.edges)
        if sprite.turned:
            pixels = pixels.rotate(-90 if turns_anticlockwise(self._settings) else 90, expand=True)
        return pixels.tobytes()

    def place(self, sprite: Listed) -> object:
        """A page that is named for its content is the same page after a repaint."""
        return self._roles.role_of(sprite.image) or sprite.image, sprite.covered, sprite.turned

    def _decode(self, path: str) -> Image.Image | None:
        """None for a page that may be lossy: there, one repaint disturbs every sprite."""
        with suppress(OSError, BadArtError):
            is_exact = ENCODERS[self._edition.image].lossless
            if is_exact or self._edition.image == "png8":
                page, _ = next(decode_image(self._read(path)))
                if is_exact or page.getcolors(_SURELY_UNQUANTISED):
                    return page
        return None


def _writes_sheets(choice: FormatChoice) -> bool:
    return exporter(choice.name).writes_sheets


def _sprite_changes(before: _Version, after: _Version) -> Iterator[tuple[str, str]]:
    for name in sorted(before.sprites.keys() | after.sprites.keys(), key=natural):
        old, new = before.sprites.get(name), after.sprites.get(name)
        if old is None or new is None:
            yield "removed" if old else "added", name
        elif old.facts != new.facts or _differ(before.pixels(old), after.pixels(new)):
            yield "changed", name
        elif before.place(old) != after.place(new):
            yield "moved", name


def _differ(old: bytes | None, new: bytes | None) -> bool:
    return None not in (old, new) and old != new


def _lines(pairs: Iterable[tuple[str, str]]) -> list[str]:
    return [f"{verb:8}{what}" for verb, what in pairs]
