"""What the targets for image formats share."""

import warnings

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.sources.decode.images import decode_image

LIMITS = {"MAX_FRAME_PIXELS": 1 << 16, "MAX_SOURCE_PIXELS": 1 << 18}
# Any failure of a decoder is reported as damage, but these would be bugs.
FAULTS = (AssertionError, AttributeError, NameError, RecursionError)


def check(data):
    """The same frames or the same refusal each time, and no warning of ours."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert _outcome(data) == _outcome(data)
    assert not caught, caught[0]


def _outcome(data):
    try:
        frames = list(decode_image(data))
    except BadArtError as error:
        if isinstance(error.__cause__, FAULTS) or "memory" in error.cause:
            raise
        return f"{error.cause}{error.fix}".encode()
    assert {(image.mode, image.size) for image, _ in frames} == {("RGBA", frames[0][0].size)}
    assert all(duration is None or duration > 0 for _, duration in frames)
    return [(image.tobytes(), duration) for image, duration in frames]
