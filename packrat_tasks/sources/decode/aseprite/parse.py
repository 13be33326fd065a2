"""Bytes to a `Document`. Nothing is inflated, so time and memory go with the file's length."""

from collections import deque
from collections.abc import Iterator
from enum import IntEnum
from functools import cache
from typing import get_args

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.base.names import composed
from packrat_tasks.model import limits
from packrat_tasks.model.geometry import Rect
from packrat_tasks.model.tags import Direction, Slice, SliceKey, Tag, UserData
from packrat_tasks.sources.decode.aseprite import FILE_MAGIC, palettes
from packrat_tasks.sources.decode.aseprite.cursor import Cursor, damaged, unsupported
from packrat_tasks.sources.decode.aseprite.document import (
    Cel,
    Depth,
    Document,
    Frame,
    Kind,
    Layer,
    Mode,
    Raster,
    Tileset,
    Tiling,
)
from packrat_tasks.sources.decode.aseprite.user_data import read_user_data
from packrat_tasks.sources.decode.checks import SHRINK, check_limit, check_size, cut_off

_FRAME_MAGIC = b"\xfa\xf1"
_HEADER_SIZE = 128
_DIRECTIONS: dict[int, Direction] = dict(enumerate(get_args(Direction)))


class _Chunk(IntEnum):
    """The chunks that bear on an export. The others are skipped."""

    OLD_PALETTE = 0x0004
    SIX_BIT_PALETTE = 0x000B
    SIX_BIT_PALETTE_AS_DOCUMENTED = 0x0011
    LAYER = 0x2004
    CEL = 0x2005
    EXTERNAL_FILES = 0x2008
    TAGS = 0x2018
    PALETTE = 0x2019
    USER_DATA = 0x2020
    OLD_SLICES = 0x2021
    SLICE = 0x2022
    TILESET = 0x2023


class _CelType(IntEnum):
    RAW = 0
    LINKED = 1
    COMPRESSED = 2
    TILEMAP = 3


_SIX_BIT_CHUNKS = {_Chunk.SIX_BIT_PALETTE, _Chunk.SIX_BIT_PALETTE_AS_DOCUMENTED}
_PALETTE_CHUNKS = {_Chunk.PALETTE, _Chunk.OLD_PALETTE, *_SIX_BIT_CHUNKS}


def parse(data: bytes) -> Document:
    """Read a whole file, or raise `BadArtError`."""
    if len(data) < _HEADER_SIZE:
        raise cut_off("Aseprite")
    file = Cursor(data, 0, len(data))
    header = file.section(_HEADER_SIZE).fields("<4x2sHHHHIH8xB")
    magic, frame_count, width, height, depth, flags, usual_duration, transparent = header
    if magic != FILE_MAGIC:
        raise damaged("it has no signature")
    if depth not in list(Depth):
        raise damaged(f"it claims {depth} bits a pixel")
    if not frame_count:
        raise damaged("it has no frames")
    check_limit(width * height, limits.MAX_ASEPRITE_PIXELS, "pixels in its canvas", SHRINK)
    check_size(width, height, frame_count)

    document = Document(width, height, Depth(depth), transparent, [], [], [], [])
    reader = _ChunkReader(document, has_opacity=bool(flags & 1))
    for _ in range(frame_count):
        duration, chunks = _next_frame(file)
        for kind, chunk in chunks:
            reader.read(kind, chunk)
        document.frames.append(Frame(duration or usual_duration or 1, reader.palette))
    return document


def _next_frame(file: Cursor) -> tuple[int, Iterator[tuple[int, Cursor]]]:
    """A frame's duration, and the type and body of each of its chunks."""
    if file.left < 16:
        raise cut_off("Aseprite")
    size, magic, short_count, duration, long_count = file.fields("<I2sHH2xI")
    if magic != _FRAME_MAGIC:
        raise damaged("a frame has no signature")
    if size - 16 > file.left:
        raise cut_off("Aseprite")
    count = max(short_count, long_count) if short_count == 0xFFFF else short_count
    return duration, _chunks(file.section(size - 16), count)


def _chunks(frame: Cursor, count: int) -> Iterator[tuple[int, Cursor]]:
    for _ in range(count):
        if not frame.left:
            break
        size, kind = frame.fields("<IH")
        yield kind, frame.section(size - 6)


class _ChunkReader:
    """Fills a document, and holds what earlier chunks mean for later ones."""

    def __init__(self, document: Document, *, has_opacity: bool) -> None:
        self.palette = b""
        self._document = document
        self._has_opacity = has_opacity
        self._has_new_palette = False
        self._raster = cache(Raster)
        self._open_groups: list[Layer] = []
        self._tilesets: dict[int, Tileset] = {}
        self._extensions: dict[int, str] = {}
        self._owners: deque[UserData] = deque()  # of the user data chunks to come
        self._tile_pixels = 0

    def read(self, kind: int, chunk: Cursor) -> None:
        match kind:
            case _Chunk.CEL:
                cel = self._read_cel(chunk)
                self._owners = deque([cel.user] if cel else [])
            case _Chunk.LAYER:
                self._owners = deque([self._read_layer(chunk).user])
            case _Chunk.USER_DATA if self._owners:
                owner = self._owners.popleft()
                owner.clear()
                owner.update(read_user_data(chunk, self._extensions))
            case _Chunk.TAGS:
                tags = [_read_tag(chunk) for _ in range(*chunk.fields("<H8x"))]
                self._document.tags.extend(tags)
                self._owners = deque(tag.user for tag in tags)
            case _Chunk.SLICE:
                self._document.slices.append(_read_slice(chunk))
                self._owners = deque([self._document.slices[-1].user])
            case _Chunk.OLD_SLICES:
                self._document.slices.extend(
                    _read_slice(chunk) for _ in range(*chunk.fields("<I8x"))
                )
            case _Chunk.TILESET:
                self._read_tileset(chunk)
                self._owners.clear()
            case _Chunk.EXTERNAL_FILES:
                for _ in range(*chunk.fields("<I8x")):
                    (key,) = chunk.fields("<I8x")
                    self._extensions[key] = chunk.text()
            case _ if kind in _PALETTE_CHUNKS and self._document.depth == Depth.INDEXED:
                self._read_palette(kind, chunk)

    def _read_palette(self, kind: int, chunk: Cursor) -> None:
        if kind == _Chunk.PALETTE:
            self.palette, self._has_new_palette = palettes.edit_new(self.palette, chunk), True
        elif not self._has_new_palette:
            self.palette = palettes.edit_old(self.palette, chunk, six_bit=kind in _SIX_BIT_CHUNKS)

    def _read_layer(self, chunk: Cursor) -> Layer:
        flags, kind, level, mode, opacity = chunk.fields("<HHH4xHB3x")
        name, number = chunk.text(), len(self._document.layers)

        if level > len(self._open_groups):
            raise damaged("a nested layer has no group")
        del self._open_groups[level:]
        parent = self._open_groups[-1] if level else None
        path = (f"{parent.path}/" if parent else "") + (composed(name) or f"layer {number}")

        background = kind != Kind.GROUP and bool(flags & 8)
        if background or kind not in (Kind.IMAGE, Kind.TILEMAP):
            mode, opacity = Mode.NORMAL, 255
        if mode > max(Mode):
            raise unsupported(f"blend mode {mode} in layer {path!r}")
        tileset = self._tilesets.get(chunk.fields("<I")[0]) if kind == Kind.TILEMAP else None
        if kind == Kind.TILEMAP and tileset is None:
            raise damaged(f"layer {path!r} has no tileset")

        layer = Layer(
            number=number,
            parent=parent.number if parent else None,
            name=name,
            path=path,
            kind=kind,
            visible=bool(flags & 1),
            background=background,
            reference=bool(flags & 64),
            mode=Mode(mode),
            opacity=opacity if self._has_opacity else 255,
            tileset=tileset,
            cels={},
            user={},
        )
        self._document.layers.append(layer)
        if kind == Kind.GROUP:
            self._open_groups.append(layer)
        return layer

    def _read_cel(self, chunk: Cursor) -> Cel | None:
        """Add a cel to its layer. One with no pixels may still have user data."""
        number, x, y, opacity, cel_type, z_index = chunk.fields("<HhhBHh5x")
        layers = self._document.layers
        if number >= len(layers) or layers[number].kind not in (Kind.IMAGE, Kind.TILEMAP):
            return None
        layer = layers[number]
        if cel_type == _CelType.LINKED:
            target = layer.cels.get(chunk.fields("<H")[0])
            if target is None:
                return None
            user = target.user if (x, y, opacity) == (target.x, target.y, target.opacity) else {}
            cel = Cel(x, y, opacity, z_index, target.raster, target.tiling, user)
        else:
            raster, tiling = self._read_cel_content(chunk, cel_type, layer)
            pixels = raster.width * raster.height
            if not pixels and len(self._document.frames) in layer.cels:
                return None
            check_limit(pixels, limits.MAX_ASEPRITE_PIXELS, "pixels in one cel", SHRINK)
            cel = Cel(x, y, opacity, z_index, raster, tiling, {})
        layer.cels[len(self._document.frames)] = cel
        return cel

    def _read_cel_content(
        self, chunk: Cursor, cel_type: int, layer: Layer
    ) -> tuple[Raster, Tiling | None]:
        if cel_type > _CelType.TILEMAP:
            raise unsupported(f"a cel of type {cel_type} in layer {layer.path!r}")
        if (cel_type == _CelType.TILEMAP) != (layer.kind == Kind.TILEMAP):
            raise damaged(f"layer {layer.path!r} has a cel of the wrong type")
        width, height = chunk.fields("<HH")
        if layer.tileset is None:
            data, compressed = chunk.take(chunk.left), cel_type == _CelType.COMPRESSED
            return self._raster(width, height, self._document.depth, data, compressed), None
        depth, *masks = chunk.fields("<HIIII10x")
        if depth != 32:
            raise unsupported(f"{depth} bits a tile in layer {layer.path!r}")
        words = self._raster(width, height, depth, chunk.take(chunk.left))
        return words, Tiling(layer.tileset, *masks)

    def _read_tileset(self, chunk: Cursor) -> None:
        key, flags, count, width, height = chunk.fields("<IIIHH16x")
        name = chunk.text()
        linked, embedded, zero_is_empty = flags & 1, flags & 2, flags & 4
        if linked and not embedded:
            raise BadArtError(
                f"the tileset {name!r} is in an external file", "Embed the tileset in the sprite"
            )
        if not width or not height:
            raise damaged(f"it has tiles of {width}x{height} pixels")
        if linked:
            chunk.take(8)
        count = count if embedded else 0
        self._tile_pixels += width * height * count
        check_limit(self._tile_pixels, limits.MAX_ASEPRITE_PIXELS, "pixels of tiles", SHRINK)
        data = chunk.take(*chunk.fields("<I")) if count else b""
        tiles = self._raster(width, height * count, self._document.depth, data)
        self._tilesets[key] = Tileset(width, height, tiles, 0 if zero_is_empty else 0xFFFFFFFF)


def _read_tag(chunk: Cursor) -> Tag:
    first, last, direction, repeat, colour = chunk.fields("<HHBH6x3sx")
    name = chunk.text()
    if first > last:
        raise damaged(f"tag {name!r} ends before it starts")
    user = {"color": f"#{colour.hex()}ff"}  # until a user data chunk replaces it
    return Tag(name, first, last, _DIRECTIONS.get(direction, "forward"), repeat, user)


def _read_slice(chunk: Cursor) -> Slice:
    count, flags = chunk.fields("<II4x")
    name = chunk.text()
    keys = {}
    for _ in range(count):
        frame, *bounds = chunk.fields("<IiiII")
        center = Rect(*chunk.fields("<iiII")) if flags & 1 else None
        if center and not (center.width and center.height):
            center = None
        pivot = chunk.fields("<ii") if flags & 2 else None
        keys[frame] = SliceKey(frame, Rect(*bounds), center, pivot)
    return Slice(name, tuple(keys[frame] for frame in sorted(keys)), {})
