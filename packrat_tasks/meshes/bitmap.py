"""A mask as one long integer, so that a shift or an `|` works on all its pixels at once."""

from collections.abc import Iterable
from typing import NamedTuple

from packrat_tasks.meshes.masks import Mask
from packrat_tasks.meshes.rings import Edge, Point, Ring

_BITS_OF = [[bit for bit in range(8) if byte >> bit & 1] for byte in range(256)]
_ZERO_OR_ONE = b"\0".ljust(256, b"\1")


class Bitmap(NamedTuple):
    bits: int  # The pixel at x, y is bit `y * stride + x`.
    stride: int
    width: int
    height: int

    @staticmethod
    def of(mask: Mask, widest_gap: int) -> "Bitmap":
        """Rows are set far enough apart for `closed` to take gaps up to this width."""
        rows, spare = mask.rows(), bytes(widest_gap // 8 + 1)
        bits = int.from_bytes(spare.join(rows), "little")
        return Bitmap(bits, 8 * (len(rows[0]) + len(spare)), mask.width, mask.height)

    def closed(self, gap: int) -> "Bitmap":
        """With the gaps filled that are at most this wide. `gap` is one less than a power of 2."""
        bits = self.bits
        shifts = [step << power for power in range(gap.bit_length()) for step in (1, self.stride)]
        for shift in shifts:
            bits |= bits << shift
        for shift in shifts:
            bits &= bits >> shift
        return Bitmap(bits, *self[1:])

    def with_lines(self, lines: Iterable[Edge]) -> "Bitmap":
        drawn = bytearray(self.stride // 8 * self.height)
        for line in lines:
            (ax, ay), (bx, by) = (
                (min(x, self.width - 1), min(y, self.height - 1)) for x, y in line
            )
            steps = max(abs(bx - ax), abs(by - ay), 1)
            for step in range(steps + 1):
                x, y = ax + (bx - ax) * step // steps, ay + (by - ay) * step // steps
                drawn[(y * self.stride + x) >> 3] |= 1 << (x & 7)
        return Bitmap(self.bits | int.from_bytes(drawn, "little"), *self[1:])

    def corner_count(self) -> int:
        """About how many corners its outlines have."""
        sides = self.bits ^ (self.bits << 1)
        ends = sides ^ (sides << self.stride)
        diagonal = sides & (sides << self.stride) & (self.bits ^ (self.bits << self.stride))
        return ends.bit_count() + 2 * diagonal.bit_count()

    def outlines(self) -> list[Ring]:
        """Along the pixels' edges. No ring touches itself or another."""
        bits, stride = self._without_diagonal_contacts(), self.stride
        sides = bits ^ (bits << 1)
        points = self._points(sides ^ (sides << stride))
        # Along a row or a column, the corners pair up as the two ends of an edge.
        by_column = iter(sorted(range(len(points)), key=[x for x, _ in points].__getitem__))
        other_end = [0] * len(points)
        for upper, lower in zip(by_column, by_column, strict=True):
            other_end[upper], other_end[lower] = lower, upper
        filled = bits.to_bytes(stride // 8 * self.height, "little")
        rings, seen = [], bytearray(len(points) // 2)
        while (pair := seen.find(0)) >= 0:
            ring: Ring = []
            at = 2 * pair
            while not seen[at >> 1]:
                seen[at >> 1] = 1
                ring += points[at], points[at ^ 1]
                at = other_end[at ^ 1]
            x, y = ring[0]
            rings.append(ring if filled[(y * stride + x) >> 3] >> (x & 7) & 1 else ring[::-1])
        return rings

    def _points(self, bits: int) -> list[Point]:
        """Where these bits are set, row by row. They are few, so whole bytes are skipped."""
        length, points = self.stride // 8, []
        data = bits.to_bytes(length * (self.height + 1), "little")
        find, at = data.translate(_ZERO_OR_ONE).find, -1
        while (at := find(1, at + 1)) >= 0:
            left, y = at % length * 8, at // length
            for bit in _BITS_OF[data[at]]:
                points.append((left + bit, y))
        return points

    def _without_diagonal_contacts(self) -> int:
        """Two pixels that meet only at a corner get a third beside them."""
        bits, stride = self.bits, self.stride
        while True:
            sides = bits ^ (bits >> 1)
            contacts = sides & (sides >> stride) & (bits ^ (bits >> stride))
            if not contacts:
                return bits
            bits |= contacts | contacts << 1
