"""Comparing two versions of an atlas sprite by sprite, from their descriptors and pages."""

import posixpath
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from PIL import Image

from packrat_tasks.base.errors import BadArtError, PackratError
from packrat_tasks.base.names import natural
from packrat_tasks.base.raster import crop, visible_mask
from packrat_tasks.descriptors import READERS, WITH_MESHES, parse_descriptor
from packrat_tasks.descriptors.records import ParsedFrame, ParsedPage
from packrat_tasks.exporters import exporter, output_paths
from packrat_tasks.model.art import indexed
from packrat_tasks.model.settings import FormatChoice, Recipe
from packrat_tasks.pages.decode import decode_page
from packrat_tasks.pages.encode import BLOCK, ENCODERS
from packrat_tasks.pages.encode.gpu.mark import mark_of

# Quantising nearly fills the palette of 256, so a page with this few colours was not quantised.
_MAX_EXACT_COLOURS = 128


class Sprite(NamedTuple):
    page: str  # its image's path from the output folder
    frame: ParsedFrame


class Seen(NamedTuple):
    pixels: bytes
    losses: object = None  # Equal art gives equal pixels only where this is equal.


class AtlasVersion:
    """The sprites in one version of an atlas's files. `read` gives the content of a path.

    They are taken from the first variant, in a lossless image type if it has one. There are none
    if a descriptor is damaged, or if Packrat cannot read any of the atlas's formats.
    """

    def __init__(self, recipe: Recipe, paths: Iterable[str], read: Callable[[str], bytes]) -> None:
        self._paths, self._read, self._image = set(paths), read, cache(self._decode)
        self._roles, self.map_names = output_paths(recipe), [m.name for m in recipe.settings.maps]
        editions = [e for e in self._roles.editions if e.variant == self._roles.editions[0].variant]
        self._edition = next((e for e in editions if ENCODERS[e.image].lossless), editions[0])
        self._is_in_blocks = bool(ENCODERS[self._edition.image].encoding)
        self._keeps_hidden = recipe.variants[0].settings.alpha == "keep"
        self._machines: dict[str, str] = {}  # the kind that made each decoded page for the GPU
        self._map = cache(self._find_map)
        self.sprites: dict[str, Sprite] = {}
        if readable := [choice for choice in recipe.settings.formats if choice.name in READERS]:
            if any(variant.settings.has_meshes for variant in recipe.variants):
                readable.sort(key=lambda choice: choice.name not in WITH_MESHES)
            # Sheets leave out the still sprites, so any other format is better.
            choice = min(readable, key=lambda choice: exporter(choice.name).writes_sheets)
            with suppress(OSError, PackratError):
                self.sprites = dict(self._read_sprites(choice))

    def pixels(self, sprite: Sprite, map_name: str = "") -> Seen | None:
        """Its pixels, or its map's. None if their page is missing, damaged or lossy.

        On a page for the GPU, these are the blocks that it shares with no other sprite.
        """
        if map_name:
            image = self._map(sprite.page, map_name)
        else:
            image = self._image(sprite.page) if sprite.page in self._paths else None
        area = sprite.frame.covered
        if image is None or not (0 < area.width <= image.width and 0 < area.height <= image.height):
            return None
        if map_name or not self._is_in_blocks:
            upright = crop(image, area.edges).rotate(sprite.frame.rotation, expand=True)
            return Seen((upright if self._keeps_hidden else _visible(upright)).tobytes())
        left, top = (edge + -edge % BLOCK for edge in area.edges[:2])
        right, bottom = (edge - edge % BLOCK for edge in area.edges[2:])
        own = crop(image, (left, top, max(left, right), max(top, bottom)))
        on_blocks = area.x % BLOCK, area.y % BLOCK, sprite.frame.rotation
        return Seen(own.tobytes(), (self._machines[sprite.page], on_blocks))

    def place(self, sprite: Sprite) -> object:
        """Where a sprite lies. A page stays the same page when the hash in its name changes."""
        page = self._roles.role_of(sprite.page) or sprite.page
        return page, sprite.frame.position, sprite.frame.rotation

    def _read_sprites(self, choice: FormatChoice) -> Iterator[tuple[str, Sprite]]:
        for path in sorted(self._paths):
            role = self._roles.role_of(path)
            if role is None or (role.edition, role.suffix) != (self._edition, choice.suffix):
                continue
            try:
                atlas = parse_descriptor(Path(path), self._read(path), choice.name)
            except FileNotFoundError:
                continue  # A new page or sheet has no descriptor on disk yet.
            for page in atlas.pages:
                image = self._image_path(path, page)
                for number, frame in enumerate(page.frames):
                    name = indexed(role.part, number) if page.is_sheet and role.part else frame.name
                    yield name, Sprite(image, frame._replace(name=name))

    def _image_path(self, descriptor: str, page: ParsedPage) -> str:
        """Formats for the web name their image by a URL, and the others by a plain path."""
        link = page.images[0].text() if page.images else page.field.fail("names no image")
        if self._edition.page_link is not None:
            name = link.removeprefix(self._edition.page_link)
            named = (
                p for p in sorted(self._paths) if posixpath.basename(p) in (name, unquote(name))
            )
            return next((p for p in named if self._is_own_page(p)), link)
        plain, from_url = (
            posixpath.normpath(posixpath.join(posixpath.dirname(descriptor), name))
            for name in (link, unquote(link))
        )
        return plain if self._roles.role_of(plain) else from_url

    def _is_own_page(self, path: str) -> bool:
        role = self._roles.role_of(path)
        return role is not None and role[:2] == (self._edition, None)

    def _find_map(self, page: str, name: str) -> Image.Image | None:
        """A page's map, which editions share. Of its hashed names, only one can be read."""
        own, ending = self._roles.role_of(page), self._edition.map_page(name, None).ending
        for path in sorted(p for p in self._paths if p.endswith(ending)):
            role = self._roles.role_of(path)
            if (
                own
                and role
                and (role.edition.variant, role.page) == (own.edition.variant, own.page)
            ):
                with suppress(OSError, BadArtError):
                    return decode_page(self._read(path))
        return None

    def _decode(self, path: str) -> Image.Image | None:
        """None for a page that may be lossy, since one repaint changes every sprite on it."""
        with suppress(OSError, BadArtError):
            if self._is_in_blocks and (mark := mark_of(data := self._read(path))):
                self._machines[path] = mark.machine
                return decode_page(data)
            is_exact = ENCODERS[self._edition.image].lossless
            if is_exact or self._edition.image == "png8":
                image = decode_page(self._read(path))
                if is_exact or image.getcolors(_MAX_EXACT_COLOURS):
                    return image
        return None


def sprite_changes(before: AtlasVersion, after: AtlasVersion) -> Iterator[tuple[str, str]]:
    """Each sprite that differs: "added", "removed", "changed" or "moved", and its name."""
    for name in sorted(before.sprites.keys() | after.sprites.keys(), key=natural):
        old, new = before.sprites.get(name), after.sprites.get(name)
        if old is None or new is None:
            yield "removed" if old else "added", name
        elif _fields_differ(old, new) or any(
            _pixels_differ(before.pixels(old, layer), after.pixels(new, layer))
            for layer in ("", *after.map_names)
        ):
            yield "changed", name
        elif before.place(old) != after.place(new):
            yield "moved", name


def _visible(pixels: Image.Image) -> Image.Image:
    """Without the colour that is put under clear pixels, which depends on how a sprite lies."""
    mask = visible_mask(pixels.size, pixels.tobytes("raw", "A"))
    return Image.composite(pixels, Image.new("RGBA", pixels.size), mask)


def _fields_differ(old: Sprite, new: Sprite) -> bool:
    """Whether the descriptors differ in anything but the sprite's place."""
    frame = new.frame
    moved = old.frame._replace(field=frame.field, position=frame.position, rotation=frame.rotation)
    return moved._replace(mesh=frame.mesh) != frame or old.frame.upright_mesh != frame.upright_mesh


def _pixels_differ(old: Seen | None, new: Seen | None) -> bool:
    return bool(old and new and old.losses == new.losses and old.pixels != new.pixels)
