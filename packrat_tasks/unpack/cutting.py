"""Pages in, whole upright sprites out. Only one page is held at a time."""

import base64
import io
from collections.abc import Iterator, Sequence

from PIL import AvifImagePlugin, Image, ImageOps

from packrat_tasks.base.errors import BadArtError, PackratError, Problem
from packrat_tasks.base.raster import crop
from packrat_tasks.model import limits
from packrat_tasks.outputs.recognition import has_page_mark, is_marked_premultiplied
from packrat_tasks.sources.decode.images import check_size, decode_image
from packrat_tasks.sources.decode.images.checks import damaged
from packrat_tasks.unpack import alpha, files, fitting, markers, polygons
from packrat_tasks.unpack.records import Frame, Page, with_frames

# Pillow turns anticlockwise, which undoes a frame's turn.
_UPRIGHT = {
    90: Image.Transpose.ROTATE_90,
    180: Image.Transpose.ROTATE_180,
    270: Image.Transpose.ROTATE_270,
}


def checked(
    pages: Sequence[Page], *, alpha_known: bool, rectangles: bool
) -> tuple[list[Page], list[Problem]]:
    """Refuse unless every page decodes and holds its frames. Those grow to hold their art."""
    if not alpha_known and (told := _as_marked(pages)):
        pages, alpha_known = told, True
    pixels, signs, frames, warnings = 0, [], [], []
    for page in pages:
        image, exact = _image(page)
        if (pixels := pixels + image.width * image.height) > limits.MAX_SOURCE_PIXELS:
            cause = f"takes the pages over the limit of {limits.MAX_SOURCE_PIXELS:,} pixels"
            page.field.refuse(cause, "Split the atlas")
        fitting.check_stated_size(page, image)
        for frame in page.frames:
            fitting.check_on_page(frame, image)
            visible = frame.largest_size != frame.size and _kept(image, frame).getbbox()
            frames.append(fitting.grown(frame, visible) if visible else frame)
            if frames[-1].size != frame.size:
                warnings.append(fitting.growth_warning(frame, frames[-1]))
        if page.by_spine and not rectangles:
            polygons.check_apart(image, page.frames)
        if not alpha_known:
            signs.append(alpha.signs(image, exact=exact))
    if not alpha_known:
        alpha.check(pages, signs)
    return with_frames(pages, frames), warnings


def _as_marked(pages: Sequence[Page]) -> list[Page] | None:
    """Pages that Packrat baked say whether they are premultiplied."""
    told = []
    for page in pages:
        if not (
            page.file and has_page_mark(data := files.read(page.file, limits.MAX_SOURCE_BYTES))
        ):
            return None
        told.append(page._replace(premultiplied=is_marked_premultiplied(data)))
    return told


def sprites(pages: Sequence[Page]) -> Iterator[bytes]:
    """A PNG file for each frame of the checked pages, in order."""
    for page in pages:
        image, _ = _image(page)
        for frame in page.frames:
            file = io.BytesIO()
            _sprite(image, frame, bool(page.premultiplied)).save(file, "PNG")
            yield file.getvalue()


def _sprite(page: Image.Image, frame: Frame, premultiplied: bool) -> Image.Image:
    whole = Image.new("RGBA", frame.size)
    if frame.box.width and frame.box.height:
        kept = _kept(page, frame)
        whole.paste(alpha.straight(kept) if premultiplied else kept, (frame.box.x, frame.box.y))
    return markers.marked(whole, frame) if frame.pad else whole


def _kept(page: Image.Image, frame: Frame) -> Image.Image:
    """What goes in the frame's box."""
    kept = crop(page, frame.covered.edges)
    kept = polygons.masked(kept, frame.covered, frame.mesh) if frame.mesh else kept
    kept = kept.transpose(_UPRIGHT[frame.turn]) if frame.turn else kept
    kept = ImageOps.mirror(kept) if frame.flips[0] else kept
    return ImageOps.flip(kept) if frame.flips[1] else kept


def _image(page: Page) -> tuple[Image.Image, bool]:
    """The page, and whether its file is sure to hold the packer's exact colours."""
    if not (path := page.file):
        name = page.images[0]
        try:
            return _decoded(base64.b64decode(name.text().partition(",")[2]))
        except (ValueError, BadArtError):
            name.refuse("holds no image that Packrat can read")
    try:
        return _decoded(files.read(path, limits.MAX_SOURCE_BYTES))
    except BadArtError as error:
        fix = error.fix.removesuffix(", or exclude it")  # Only sources can be excluded.
        raise PackratError([Problem(str(path), error.cause, fix)]) from None


def _decoded(data: bytes) -> tuple[Image.Image, bool]:
    """Pages may be AVIF, which sources may not."""
    if data[4:11] != b"ftypavi":
        is_full_png = data[1:4] == b"PNG" and data[25:26] != b"\3"  # 3 is a palette
        return next(decode_image(data))[0], is_full_png
    try:
        with AvifImagePlugin.AvifImageFile(io.BytesIO(data)) as image:
            check_size(*image.size)
            return image.convert("RGBA"), False
    except BadArtError:
        raise
    except Exception as error:  # the codec has no one type for bad input
        raise damaged("AVIF") from error
