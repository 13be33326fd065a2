"""Photoshop, Krita and OpenRaster files for tests."""

import io
import struct
from zipfile import ZIP_DEFLATED, ZipFile

from PIL import Image


def flat_psd(pixels, *, layer_count=-1, is_real=True, depth=8, version=1):
    """Only the flat picture, stored as given, and the count of layers."""
    height, width, channels = pixels.shape
    header = struct.pack(">4sH6xHIIHH", b"8BPS", version, channels, height, width, depth, 3)
    resources = struct.pack(">4sH2xII?12xx", b"8BIM", 1057, 17, 1, is_real)
    layers = struct.pack(">IIh" if version == 1 else ">QQh", 2 + 4 * version, 2, layer_count)
    planes = pixels.transpose(2, 0, 1).repeat(depth // 8, 2).tobytes()
    return header + struct.pack(">II", 0, len(resources)) + resources + layers + b"\0\0" + planes


def saved_psd(document, *, is_real=True):
    """The bytes of a psd-tools document."""
    document.save(file := io.BytesIO())
    data = bytearray(file.getvalue())
    data[data.index(b"8BIM\x04\x21") + 16] = is_real  # in the resource "version info"
    return bytes(data)


def zipped(kind, pixels, size=None, entries=None):
    """A "kra" or an "ora". An entry of None is left out."""
    width, height = size or pixels.shape[1::-1]
    Image.fromarray(pixels).save(merged := io.BytesIO(), "PNG")
    image = f'<IMAGE width="{width}" height="{height}"/>'
    described = {
        "kra": {"maindoc.xml": f'<DOC xmlns="http://www.calligra.org/DTD/krita">{image}</DOC>'},
        "ora": {"stack.xml": f'<image w="{width}" h="{height}"/>'},
    }
    every = described[kind] | {"mergedimage.png": merged.getvalue()} | (entries or {})
    with ZipFile(file := io.BytesIO(), "w", ZIP_DEFLATED) as archive:
        for name, content in every.items():
            if content is not None:
                archive.writestr(name, content)
    return file.getvalue()
