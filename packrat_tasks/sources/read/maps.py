"""Reading a sprite's maps: each is cut, scaled and trimmed exactly as its colours were."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

from PIL import Image

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.base.globs import matcher
from packrat_tasks.base.raster import Pixels, crop, visible_mask
from packrat_tasks.model.geometry import Size
from packrat_tasks.model.maps import JOINER, MapChoice
from packrat_tasks.model.source_info import SourceInfo
from packrat_tasks.model.tags import Selection
from packrat_tasks.sources.decode.layer_choice import EmptyLayersError
from packrat_tasks.sources.read.decoding import Decoded, scaled_frames
from packrat_tasks.sources.read.options import ReadOptions
from packrat_tasks.sources.read.trimming import picture_hash

Decode = Callable[[ReadOptions], Decoded]
"""Decodes one file, with no limit on the size of its sprites."""

_Frames = dict[str, list[Image.Image]]  # by the name of their part


class BadMapError(BadArtError):
    """The fault lies in the file of the map with this `number`."""

    number = 0


def with_maps(
    sprite: Decoded, options: ReadOptions, own: Decode, files: Sequence[Decode | None]
) -> Decoded:
    """`files` has the file of each map, if any. A sprite that lacks a map gets a flat one."""
    whole = options._replace(
        trim=False,
        factor=1.0,
        size_multiple=1,
        keep_hidden_colour=True,
        must_be_opaque=False,
        has_masks=False,
    )
    colours = _whole_frames(own(whole)) if options.factor != 1 else {}
    joined = [[frame.picture for frame in info.frames] for info in sprite.infos]
    pictures = dict(sprite.pictures)
    for number, choice in enumerate(options.maps):
        try:
            parts = _read(choice, sprite, whole, own, files[number])
            for info, hashes in zip(sprite.infos, joined, strict=True):
                frames = parts.get(info.slice, [])
                cut = _cut(choice, frames, colours.get(info.layer, []), info, options)
                for at, pixels in enumerate(cut):
                    pictures[key := picture_hash(pixels)] = pixels
                    hashes[at] += JOINER + key
        except BadArtError as error:
            blamed = BadMapError(*error.args)
            blamed.number = number
            raise blamed from None
    infos = [
        info._replace(
            frames=tuple(f._replace(picture=p) for f, p in zip(info.frames, hashes, strict=True))
        )
        for info, hashes in zip(sprite.infos, joined, strict=True)
    ]
    return sprite._replace(infos=infos, pictures=pictures)


def has_layer(info: SourceInfo, layer: str) -> bool:
    return bool(layer and info.names and any(map(matcher((layer,)).match, info.names.layers)))


def _read(
    choice: MapChoice, sprite: Decoded, whole: ReadOptions, own: Decode, file: Decode | None
) -> _Frames:
    excluded = whole.selection.exclude_layers
    selection = Selection(exclude_layers=excluded, exclude_tags=whole.selection.exclude_tags)
    whole = whole._replace(color_key=None, only_part=None, cuts=sprite.cuts)
    if file:
        # `read_options` has added the layers of the other maps, which only a sprite must lack.
        excluded = excluded[: len(excluded) - sum(bool(each.layer) for each in whole.maps)]
        selection = selection._replace(exclude_layers=excluded)
        decoded = file(whole._replace(selection=selection))
        if sprite.cuts or (whole.grid and len(decoded.infos[0].frames) > 1):
            _check_size(choice, decoded.canvas, sprite.canvas)
        return _whole_frames(decoded)
    if has_layer(sprite.infos[0], choice.layer):
        excluded = _excluded_within(choice.layer, excluded, sprite.infos[0])
        layer = selection._replace(layers=(choice.layer,), exclude_layers=excluded)
        with suppress(EmptyLayersError):
            return _whole_frames(own(whole._replace(selection=layer)))
    return {}


def _excluded_within(layer: str, excluded: tuple[str, ...], info: SourceInfo) -> tuple[str, ...]:
    """Exclusions that reach what is inside a map's group, but never the map's layer itself."""
    is_map, is_excluded = matcher((layer,)).match, matcher(excluded).match
    own, found = [], []
    for path in info.names.layers if info.names else ():
        if is_map(path) or is_map(path.rpartition("/")[2]):
            own.append(f"{path}/")
        elif path.startswith(tuple(own)) and (
            is_excluded(path) or is_excluded(path.rpartition("/")[2])
        ):
            found.append(path)
    return tuple(found)


def _whole_frames(decoded: Decoded) -> _Frames:
    return {
        info.layer: [decoded.pictures[frame.picture].image() for frame in info.frames]
        for info in decoded.infos
    }


def _cut(
    choice: MapChoice,
    frames: list[Image.Image],
    colours: list[Image.Image],
    info: SourceInfo,
    options: ReadOptions,
) -> Iterator[Pixels]:
    """The map of each of a part's frames. A map of one frame serves them all."""
    if not frames:
        flats = (Image.new("RGBA", frame.box[2:], choice.fill) for frame in info.frames)
        return (Pixels(flat.width, flat.tobytes()) for flat in flats)
    _check(choice, frames, info)
    images: Iterator[Image.Image]
    images = (_opaque(choice, frames[n % len(frames)], info) for n in range(len(info.frames)))
    if options.factor != 1:
        images = _scaled(choice, images, colours, info, options)
    cut = (crop(image, frame.box.edges) for image, frame in zip(images, info.frames, strict=True))
    return (Pixels(image.width, image.tobytes()) for image in cut)


def _check_size(choice: MapChoice, size: Size | None, due: Size | None) -> None:
    if size and due and size != due:
        cause = "this {} map is {}x{}, but its sprite is {}x{}".format(choice.name, *size, *due)
        raise BadArtError(cause, "Give it the sprite's size")


def _check(choice: MapChoice, frames: list[Image.Image], info: SourceInfo) -> None:
    _check_size(choice, frames[0].size, info.unpadded or (info.width, info.height))
    if len(frames) not in (1, due_count := len(info.frames)):
        cause = f"this {choice.name} map has {len(frames)} frames, but its sprite has {due_count}"
        raise BadArtError(cause, "Give it as many, or only one")


def _opaque(choice: MapChoice, frame: Image.Image, info: SourceInfo) -> Image.Image:
    """A translucent normal keeps its direction, while any other map fades to black."""
    result = Image.new("RGBA", (info.width, info.height), choice.fill)
    if choice.is_normal:
        result.paste(frame, (0, 0), visible_mask(frame.size, frame.tobytes("raw", "A")))
        result.putalpha(255)
    else:
        result.alpha_composite(frame)
    return result


def _scaled(
    choice: MapChoice,
    images: Iterator[Image.Image],
    colours: list[Image.Image],
    info: SourceInfo,
    options: ReadOptions,
) -> Iterator[Image.Image]:
    """Each pixel counts as much as the sprite is opaque there."""
    from packrat_tasks.sources.read.scaling import with_unit_normals

    def weighted(image: Image.Image, colour: Image.Image) -> tuple[Image.Image, None]:
        image.putalpha(crop(colour, (0, 0, *image.size)).getchannel("A"))
        return image, None

    options = options._replace(keep_hidden_colour=True)
    for image, _ in scaled_frames(map(weighted, images, colours), info, options):
        is_blended = choice.is_normal and options.scale_filter != "nearest"
        result = with_unit_normals(image) if is_blended else image.copy()
        result.putalpha(255)
        yield result
