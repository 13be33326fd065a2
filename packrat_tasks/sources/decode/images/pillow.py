"""What the decoders that use Pillow's plugins have in common.

Each opens its file with the class of Pillow's plugin. `Image.open` would import every plugin, and
would apply Pillow's limit on size, which is lower than Packrat's.
"""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from PIL import Image, ImageFile

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.sources.decode.checks import SHRINK
from packrat_tasks.sources.decode.images.exif import orientation_of, turn, turned_size
from packrat_tasks.sources.decode.parts import Part, TimedImage

_SWITCH_LOCK = threading.Lock()


@contextmanager
def pillow_errors(type_name: str) -> Iterator[None]:
    """Report what Pillow refuses, with its reason.

    It also warns of damaged tags and large images, without naming the file. The filters stay in
    place, as `warnings.catch_warnings` is not safe among threads.
    """
    warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.TiffImagePlugin")
    warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)
    try:
        yield
    except Image.DecompressionBombError:
        cause = f"the {type_name} image has more pixels than Pillow's `MAX_IMAGE_PIXELS` allows"
        raise BadArtError(cause, f"{SHRINK}, or export it as PNG") from None
    except (OSError, EOFError, SyntaxError, ValueError) as error:
        cause = f"the {type_name} data is cut off, damaged or of a kind that Pillow cannot read"
        raise BadArtError(f"{cause} ({error})", "Export it again, preferably as PNG") from error


def load(type_name: str, image: ImageFile.ImageFile) -> None:
    """Decode the current frame, and fail on damage even if `LOAD_TRUNCATED_IMAGES` is set.

    A user's `dodo.py` may set that switch, which holds for the whole process. It is then turned
    off for one decoding at a time.
    """
    with pillow_errors(type_name):
        with _SWITCH_LOCK:
            if ImageFile.LOAD_TRUNCATED_IMAGES:
                ImageFile.LOAD_TRUNCATED_IMAGES = False
                try:
                    image.load()
                finally:
                    ImageFile.LOAD_TRUNCATED_IMAGES = True
        image.load()  # which does nothing the second time


def rgba_copy(image: Image.Image) -> Image.Image:
    """The current frame as RGBA, without the file's metadata."""
    copy = image.convert("RGBA")
    copy.info.clear()
    return copy


def part_of(type_name: str, file: ImageFile.ImageFile, count: int, repeat: int = 0) -> Part:
    """The frames of a file that has one size and one EXIF orientation for them all."""
    orientation = orientation_of(file.info.get("exif", b""))

    def frames() -> Iterator[TimedImage]:
        for number in range(count):
            file.seek(number)
            load(type_name, file)
            duration = file.info["duration"] if count > 1 else None
            yield turn(rgba_copy(file), orientation), duration or None

    size = turned_size(*file.size, orientation)
    return Part(size, count, frames(), not file.has_transparency_data, repeat)
