"""GIF, with each disposal."""

from support.image_files import gif, gif_frame, noise, saved

from fuzz._images import LIMITS, check  # noqa: F401


def seeds():
    yield saved(noise("L", (17, 17)), "GIF", interlace=True, comment="hello")
    for disposal in range(4):
        over = gif_frame([1, 0], left=1, disposal=disposal, clear=0, palette=bytes(12), delay=3)
        yield gif(3, gif_frame([0, 1, 2]), over, gif_frame([3]))
