"""The `color_key` setting: one colour stands for transparency."""

from PIL import ImageChops

from packrat_tasks.sources.decode.parts import TimedImage


def without_colour(frame: TimedImage, colour: str) -> TimedImage:
    """Pixels of exactly this colour become transparent black, so that it can bleed nowhere."""
    image, duration = frame
    red, green, blue = (
        image.getchannel(band).point([255 * (value == wanted) for value in range(256)])
        for band, wanted in enumerate(bytes.fromhex(colour))
    )
    result = image.copy()
    result.paste((0, 0, 0, 0), mask=ImageChops.darker(ImageChops.darker(red, green), blue))
    return result, duration
