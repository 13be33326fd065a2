"""Pixels to blocks and back, through the libraries of the extra `gpu`.

Each block depends on its own 16 pixels alone, so a page can be compressed in any strips.
"""

import threading
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from PIL import Image

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.base.raster import crop
from packrat_tasks.model.settings import Effort
from packrat_tasks.pages.encode import BLOCK

if TYPE_CHECKING:
    from astc_encoder import ASTCContext

_INSTALL = 'Install Packrat with it: pip install "path/to/packrat[gpu]"'
_ASTC_QUALITY = {"fast": 10, "normal": 60, "best": 98}  # Arm's fast, medium and thorough
# The encoder keeps the first value that a process gives it, so every effort has that of medium.
_ASTC_OVERSHOOT = 2.5
_BC7_SEARCH = {"fast": (16, 0), "normal": (64, 0), "best": (64, 4)}  # partitions, "uber" level

_of_thread = threading.local()


def require_extra() -> None:
    if not all(map(find_spec, ("astc_encoder", "etcpak", "texture2ddecoder"))):
        raise BadArtError("pages for the GPU need the extra `gpu`", _INSTALL)


def holds_lock(encoding: str) -> bool:
    """Whether compressing holds the interpreter lock, so that threads cannot share it."""
    return encoding != "astc"


def byte_count(width: int, height: int) -> int:
    return _whole(width) * _whole(height)


def compress(pixels: Image.Image, encoding: str, effort: Effort) -> bytes:
    pixels = _in_whole_blocks(pixels)
    data, (width, height) = pixels.tobytes(), pixels.size  # a copy, which ETC2 overwrites
    if encoding == "astc":
        from astc_encoder import ASTCImage, ASTCSwizzle, ASTCType

        image = ASTCImage(ASTCType.U8, width, height, data=data)
        return _astc_context(effort).compress(image, ASTCSwizzle())
    etcpak = _etcpak()
    if encoding == "bc7":
        search = etcpak.BC7CompressBlockParams()
        search.init_linear_weights()
        search.m_max_partitions, search.m_uber_level = _BC7_SEARCH[effort]
        return bytes(etcpak.compress_bc7(data, width, height, search))
    call = etcpak.compress_bc3 if encoding == "bc3" else etcpak.compress_etc2_rgba
    return bytes(call(data, width, height))


def decompress(blocks: bytes, encoding: str, size: tuple[int, int]) -> Image.Image:
    """There must be `byte_count` bytes, as the libraries do not check."""
    if encoding in ("bc3", "bc7"):
        return Image.frombytes("RGBA", size, blocks, "bcn", 3 if encoding == "bc3" else 7)
    require_extra()
    if encoding == "etc2":  # etcpak's own decoder can crash.
        from texture2ddecoder import decode_etc2a8

        return Image.frombytes("RGBA", size, decode_etc2a8(blocks, *size), "raw", "BGRA")
    from astc_encoder import ASTCImage, ASTCSwizzle, ASTCType

    image = _astc_context("fast").decompress(blocks, ASTCImage(ASTCType.U8, *size), ASTCSwizzle())
    return Image.frombytes("RGBA", size, image.data or b"")


def _whole(side: int) -> int:
    return side + -side % BLOCK


def _in_whole_blocks(pixels: Image.Image) -> Image.Image:
    """The last column and row are repeated, which brings no new colour into their blocks."""
    width, height = pixels.size
    if not (width % BLOCK or height % BLOCK):
        return pixels
    whole = crop(pixels, (0, 0, _whole(width), _whole(height)))
    for x in range(width, whole.width):
        whole.paste(crop(whole, (width - 1, 0, width, height)), (x, 0))
    for y in range(height, whole.height):
        whole.paste(crop(whole, (0, height - 1, whole.width, height)), (0, y))
    return whole


def _astc_context(effort: Effort) -> "ASTCContext":
    """A context is slow to make, and serves one thread."""
    from astc_encoder import ASTCConfig, ASTCContext, ASTCProfile

    contexts: dict[str, ASTCContext] = vars(_of_thread)
    if effort not in contexts:
        config = ASTCConfig(ASTCProfile.LDR, BLOCK, BLOCK, quality=_ASTC_QUALITY[effort])
        config.tune_mse_overshoot = _ASTC_OVERSHOOT
        contexts[effort] = ASTCContext(config)
    return contexts[effort]


def _etcpak() -> Any:
    """Its plain build, as those that it picks by the processor give other bytes."""
    return import_module("etcpak._etcpak_none")
