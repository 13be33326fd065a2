"""Writers of image files, byte by byte, for the varieties that Pillow will not write."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image

from packrat_tasks.base.errors import BadArtError
from packrat_tasks.sources.decode.images import decode_image

RED, GREEN, BLUE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255)
CLEAR = (0, 0, 0, 0)


def pixels(image):
    """List an RGBA image's pixels, row by row."""
    assert image.mode == "RGBA"
    return list(struct.iter_unpack("4B", image.tobytes()))


def frames(data):
    return [pixels(image) for image, _ in list(decode_image(data))]


def durations(data):
    return [duration for _, duration in decode_image(data)]


def still(data):
    ((image, duration),) = decode_image(data)
    assert duration is None
    return pixels(image)


def refusal(data):
    with pytest.raises(BadArtError) as caught:
        list(decode_image(data))
    return caught.value


def noise(mode="RGBA", size=(7, 5), seed=0):
    return Image.frombytes(mode, size, np.random.default_rng(seed).bytes(4 * size[0] * size[1]))


def saved(image, kind, *more, **options):
    """Write with Pillow; `more` are further frames."""
    if more:
        options |= {"save_all": True, "append_images": list(more)}
    image.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def chunk(name, body=b""):
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))


def raster(*rows):
    return zlib.compress(b"".join(b"\0" + bytes(row) for row in rows))


def png(size, depth, colour_type, *chunks, interlace=0):
    header = struct.pack(">II5B", *size, depth, colour_type, 0, 0, interlace)
    return b"\x89PNG\r\n\x1a\n" + chunk(b"IHDR", header) + b"".join(chunks) + chunk(b"IEND")


def apng_frame(row, width=1, left=0, dispose=0, blend=0, delay=(1, 10)):
    """A frame one pixel high, for `apng`."""
    return struct.pack(">4I2H2B", width, 1, left, 0, *delay, dispose, blend), raster(row)


def apng(width, *parts, depth=8, colour_type=6, before=b"", default=None, count=None):
    chunks = [before, chunk(b"acTL", struct.pack(">II", count or len(parts), 0))]
    numbers = (struct.pack(">I", n) for n in range(2 * len(parts)))
    if default:
        chunks.append(chunk(b"IDAT", raster(default)))
    for index, (control, stream) in enumerate(parts):
        chunks.append(chunk(b"fcTL", next(numbers) + control))
        first = index == 0 and not default
        chunks.append(chunk(b"IDAT", stream) if first else chunk(b"fdAT", next(numbers) + stream))
    return png((width, 1), depth, colour_type, *chunks)


def gif_frame(indices, left=0, disposal=0, clear=None, delay=0, palette=b"", width=None):
    """A frame one pixel high. With 7-bit indices each LZW code is a byte, so none is packed."""
    control = struct.pack("<BHB", disposal << 2 | (clear is not None), delay, clear or 0)
    place = struct.pack("<4HB", left, 0, width or len(indices), 1, 0x81 if palette else 0)
    codes = bytes([128, *indices, 129])
    return b"!\xf9\4%b\0,%b%b\7%c%b\0" % (control, place, palette, len(codes), codes)


def gif(width, *parts):
    """A GIF whose global palette is red, green, blue, white."""
    palette = bytes([*RED[:3], *GREEN[:3], *BLUE[:3], 255, 255, 255])
    return b"GIF89a" + struct.pack("<HH3B", width, 1, 0x81, 3, 0) + palette + b"".join(parts) + b";"


def bmp(size, depth, body, method=0, table=b"", header=40):
    """`table` is the palette or the masks, which both follow the header's first 40 bytes."""
    info = struct.pack("<IiiHHI20x", header, *size, 1, depth, method) + table
    info = info.ljust(header, b"\0")
    return b"BM" + struct.pack("<I4xI", 14 + len(info) + len(body), 14 + len(info)) + info + body


def tga(size, depth, body, kind=2, flags=0x20, colour_map=(0, 0, 0), spare_bits=None):
    fields = (0, kind & 7 == 1, kind, *colour_map, *size, depth, flags)
    data = struct.pack("<3BHHB4xHHBB", *fields) + bytes(body)
    if spare_bits is not None:
        footer = struct.pack("<II", len(data), 0) + b"TRUEVISION-XFILE.\0"
        data += struct.pack("<H492xB", 495, spare_bits) + footer
    return data


def tiff(row, depth=16, photometric=2, extra=None, order="<", deflate=False, planar=False, tags=()):
    """A TIFF of one row of pixels, each a tuple of samples."""
    array = np.array(row, f"{order}u{depth // 8}")
    strips = [plane.tobytes() for plane in (array.T if planar else [array])]
    strips = [zlib.compress(strip) for strip in strips] if deflate else strips
    fields = {
        256: [len(row)],
        257: [1],
        258: [depth] * len(row[0]),
        259: [8 if deflate else 1],
        262: [photometric],
        273: [8 + sum(map(len, strips[:n])) for n in range(len(strips))],
        277: [len(row[0])],
        279: [len(strip) for strip in strips],
        284: [2 if planar else 1],
        **({} if extra is None else {338: [extra]}),
        **dict(tags),
    }
    body, entries = b"".join(strips), b""
    for tag, values in sorted(fields.items()):
        value = struct.pack(f"{order}{len(values)}H", *values)
        if len(value) > 4:
            body, value = body + value, struct.pack(f"{order}I", 8 + len(body))
        entries += struct.pack(f"{order}HHI4s", tag, 3, len(values), value)
    head = (b"II" if order == "<" else b"MM") + struct.pack(f"{order}HI", 42, 8 + len(body))
    return head + body + struct.pack(f"{order}H", len(fields)) + entries + bytes(4)
