"""Pages in, whole upright sprites out. Only one page is held at a time."""

import base64
import io
from collections.abc import Iterator, Sequence

from PIL import AvifImagePlugin, Image

from packrat_tasks import limits
from packrat_tasks.errors import BadArtError, PackratError, Problem
from packrat_tasks.raster import crop
from packrat_tasks.sources.images import check_size, decode_image
from packrat_tasks.sources.images.checks import damaged
from packrat_tasks.unpacking import alpha, files, markers, polygons
from packrat_tasks.unpacking.records import Frame, Page

# Pillow turns anticlockwise, which undoes a frame's turn.
_UPRIGHT = {
    90: Image.Transpose.ROTATE_90,
    180: Image.Transpose.ROTATE_180,
    270: Image.Transpose.ROTATE_270,
}


def check_pages(pages: Sequence[Page], *, alpha_known: bool, rectangles: bool) -> None:
    """Refuse unless every page decodes, is the size stated, and holds its frames."""
    pixels, signs = 0, []
    for page in pages:
        image, exact = _image(page)
        size = width, height = image.size
        if (pixels := pixels + width * height) > limits.MAX_SOURCE_PIXELS:
            cause = f"takes the pages over the limit of {limits.MAX_SOURCE_PIXELS:,} pixels"
            page.field.refuse(cause, "Split the atlas")
        if page.size and page.size[1] not in (size, (0, 0)):  # Old Spine writes 0, 0.
            field, stated = page.size
            cause = f"is {stated[0]}x{stated[1]}, but the image is {width}x{height}"
            field.refuse(cause, "Use the image that was made with this descriptor, or correct it")
        for frame in page.frames:
            _, _, right, bottom = frame.covered.edges
            if right > width or bottom > height:
                cause = f"reaches ({right}, {bottom}), beyond the image of {width}x{height}"
                frame.place.refuse(cause, "Correct it, or use the image that was made with it")
        if page.by_spine and not rectangles:
            polygons.check_apart(image, page.frames)
        if not alpha_known:
            signs.append(alpha.signs(image, exact=exact))
    if not alpha_known:
        alpha.check(pages, signs)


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
        kept = crop(page, frame.covered.edges)
        kept = polygons.masked(kept, frame.covered, frame.mesh) if frame.mesh else kept
        kept = kept.transpose(_UPRIGHT[frame.turn]) if frame.turn else kept
        whole.paste(alpha.straight(kept) if premultiplied else kept, (frame.box.x, frame.box.y))
    return markers.marked(whole, frame) if frame.pad else whole


def _image(page: Page) -> tuple[Image.Image, bool]:
    """The page, and whether its file is sure to hold the packer's exact colours."""
    if page.images and (name := page.images[0]).text().startswith("data:"):
        try:
            return _decoded(base64.b64decode(name.text().partition(",")[2]))
        except (ValueError, BadArtError):
            name.refuse("holds no image that Packrat can read")
    path = files.find(page.images) if page.images else files.namesake(page.field)
    try:
        return _decoded(files.read(path, limits.MAX_SOURCE_BYTES))
    except BadArtError as error:
        mend = error.mend.removesuffix(", or exclude it")  # Only sources can be excluded.
        raise PackratError([Problem(str(path), error.cause, mend)]) from None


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
