"""No EXIF block is an error: at most it turns the picture."""

from PIL import Image
from support.image_files import noise, saved

from packrat_tasks.sources.decode.images.exif import ORIENTATION, orientation_of, turn

PICTURE = noise(size=(2, 1))
TURNS = [PICTURE, *map(PICTURE.transpose, Image.Transpose)]


def seeds():
    for order in "<>":
        exif = Image.Exif()
        exif.endian, exif[ORIENTATION], exif[270] = order, 6, "a description"
        yield exif.tobytes()
    yield saved(PICTURE, "TIFF", big_tiff=True, tiffinfo={ORIENTATION: 3})


def check(data):
    assert turn(PICTURE.copy(), orientation_of(data)) in TURNS
