"""Cutting upright, untrimmed sprites out of pages. Only one page is in memory at a time."""

import base64
import io
from collections.abc import Iterator, Sequence

from PIL import AvifImagePlugin, Image, ImageOps

from packrat_tasks.base.errors import BadArtError, PackratError, Problem
from packrat_tasks.base.raster import crop
from packrat_tasks.descriptors.records import ParsedFrame, ParsedPage, with_frames
from packrat_tasks.model import limits
from packrat_tasks.outputs.recognition import has_page_mark, is_marked_premultiplied
from packrat_tasks.pages.decode import decode_page
from packrat_tasks.pages.encode.gpu.mark import is_for_gpu
from packrat_tasks.sources.decode.checks import check_size, damaged
from packrat_tasks.sources.decode.images import decode_image
from packrat_tasks.unpack import alpha, bounds, files, nine_patch, polygons

# Pillow turns anticlockwise, which undoes a frame's clockwise rotation.
_UPRIGHT = {
    90: Image.Transpose.ROTATE_90,
    180: Image.Transpose.ROTATE_180,
    270: Image.Transpose.ROTATE_270,
}


def check_pages(
    pages: Sequence[ParsedPage], *, alpha_known: bool, rectangles: bool
) -> tuple[list[ParsedPage], list[Problem]]:
    """Check that each page decodes and contains its frames.

    Returns the pages, with frames enlarged where their art lies outside them, and warnings of that.
    """
    if not alpha_known and (marked := _with_alpha_from_marks(pages)):
        pages, alpha_known = marked, True
    pixels, evidence, frames, warnings = 0, [], [], []
    for page in pages:
        image, exact = _load(page)
        if (pixels := pixels + image.width * image.height) > limits.MAX_SOURCE_PIXELS:
            cause = f"takes the pages over the limit of {limits.MAX_SOURCE_PIXELS:,} pixels"
            page.field.fail(cause, "Split the atlas")
        bounds.check_stated_size(page, image)
        for frame in page.frames:
            bounds.check_on_page(frame, image)
            visible = frame.largest_size != frame.size and trimmed(image, frame).getbbox()
            frames.append(bounds.grow(frame, visible) if visible else frame)
            if frames[-1].size != frame.size:
                warnings.append(bounds.growth_warning(frame, frames[-1]))
        if page.spine_format and not rectangles:
            polygons.check_no_overlap(image, page.frames)
        if not alpha_known:
            evidence.append(alpha.examine(image, exact=exact))
    if not alpha_known:
        alpha.check(pages, evidence)
    return with_frames(pages, frames), warnings


def _with_alpha_from_marks(pages: Sequence[ParsedPage]) -> list[ParsedPage] | None:
    """Pages that Packrat baked record their kind of alpha. None if any page does not."""
    marked = []
    for page in pages:
        data = files.read(page.file, limits.MAX_SOURCE_BYTES) if page.file else b""
        if not has_page_mark(data):
            return None
        marked.append(page._replace(premultiplied=is_marked_premultiplied(data)))
    return marked


def sprites(pages: Sequence[ParsedPage]) -> Iterator[bytes]:
    """A PNG file for each frame of the checked pages, in order."""
    for page in pages:
        image, _ = _load(page)
        for frame in page.frames:
            file = io.BytesIO()
            _sprite(image, frame, bool(page.premultiplied)).save(file, "PNG")
            yield file.getvalue()


def _sprite(page: Image.Image, frame: ParsedFrame, premultiplied: bool) -> Image.Image:
    sprite = Image.new("RGBA", frame.size)
    if frame.box.width and frame.box.height:
        pixels = trimmed(page, frame)
        pixels = alpha.unpremultiply(pixels) if premultiplied else pixels
        sprite.paste(pixels, (frame.box.x, frame.box.y))
    return nine_patch.add_guides(sprite, frame) if frame.pad else sprite


def trimmed(page: Image.Image, frame: ParsedFrame) -> Image.Image:
    """The frame's pixels, upright but still trimmed."""
    pixels = crop(page, frame.covered.edges)
    pixels = polygons.mask(pixels, frame.covered, frame.mesh) if frame.mesh else pixels
    pixels = pixels.transpose(_UPRIGHT[frame.rotation]) if frame.rotation else pixels
    pixels = ImageOps.mirror(pixels) if frame.flips[0] else pixels
    return ImageOps.flip(pixels) if frame.flips[1] else pixels


def _load(page: ParsedPage) -> tuple[Image.Image, bool]:
    """The page's image, and whether its file type keeps colours exactly."""
    if not (path := page.file):
        name = page.images[0]
        try:
            return _decode(base64.b64decode(name.text().partition(",")[2]))
        except (ValueError, BadArtError):
            name.fail("holds no image that Packrat can read")
    try:
        return _decode(files.read(path, limits.MAX_SOURCE_BYTES))
    except BadArtError as error:
        fix = error.fix.removesuffix(", or exclude it")  # Only sources can be excluded.
        raise PackratError([Problem(str(path), error.cause, fix)]) from None


def _decode(data: bytes) -> tuple[Image.Image, bool]:
    if is_for_gpu(data) or (has_page_mark(data) and data[1:4] != b"PNG"):
        return decode_page(data), False
    if data[4:11] != b"ftypavi":
        is_full_png = data[1:4] == b"PNG" and data[25:26] != b"\3"  # 3 is a palette
        return next(decode_image(data))[0], is_full_png
    try:
        with AvifImagePlugin.AvifImageFile(io.BytesIO(data)) as image:
            check_size(*image.size)
            return image.convert("RGBA"), False
    except BadArtError:
        raise
    except Exception as error:  # The codec raises many types of error for bad input.
        raise damaged("AVIF") from error
