"""Ceilings on input, well above real use. Past them, input is refused before it is decoded."""

MAX_IMAGE_SIDE = 32_768
MAX_FRAME_PIXELS = 16_384 * 16_384
MAX_FRAMES = 10_000
MAX_SOURCE_PIXELS = 2_000_000_000  # over all the frames of one source
MAX_SOURCE_BYTES = 1 << 30
MAX_PAGE_SIDE = 32_768
