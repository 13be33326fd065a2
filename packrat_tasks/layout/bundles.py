"""From groups of boxes, which may overlap or be too big, to bundles that each fit a page."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import prod

from packrat_tasks.layout.one_page import fit
from packrat_tasks.layout.packing import Packing, Size
from packrat_tasks.layout.page_size import largest_extent
from packrat_tasks.layout.records import Rules

# A bundle that has refused this many groups counts as full. Without a limit, thousands of groups
# that share one box would each pack the same page again.
_PATIENCE = 8


@dataclass(eq=False)
class Bundle:
    """Boxes that go on one page, with a sheet of their pictures to prove that they can.

    A picture that no group holds is a *single*: a bundle that binds no box.
    """

    boxes: list[int]
    pictures: set[int]
    packing: Packing
    refusals: int = 0


def make_bundles(
    groups: Sequence[Sequence[int]],
    pictures: Sequence[int],
    sizes: Mapping[int, Size],
    rules: Rules,
) -> list[Bundle]:
    """Bundle each group that can be whole, the earlier first, and make singles of the rest.

    `pictures` has each box's picture, and `sizes` each picture's size. No box is in two bundles. A
    picture is in two only if they could not be joined.
    """
    bundler = _Bundler(pictures, sizes, rules)
    bundler.keep([group for group in groups if len(group) > 1])
    users: dict[int, list[int]] = {}
    for bundle in bundler.bundles():
        for picture in sorted(bundle.pictures):
            users.setdefault(picture, []).append(bundle.boxes[0])
    links = Counter(pair for boxes in users.values() for pair in pairwise(boxes))
    bundler.keep([pair for pair, _ in links.most_common()], thorough=False)
    singles = [_single(picture, size) for picture, size in sizes.items() if picture not in users]
    return bundler.bundles() + singles


def _single(picture: int, size: Size) -> Bundle:
    return Bundle([], {picture}, Packing([(size, 0, 0, size.width, size.height, 1)], size.area))


class _Bundler:
    def __init__(self, pictures: Sequence[int], sizes: Mapping[int, Size], rules: Rules) -> None:
        self.pictures, self.sizes, self.rules = pictures, sizes, rules
        self.capacity = prod(largest_extent(rules))
        self.owners: dict[int, Bundle] = {}

    def bundles(self) -> list[Bundle]:
        return list(dict.fromkeys(self.owners.values()))

    def keep(self, groups: Sequence[Sequence[int]], thorough: bool = True) -> None:
        """Make each group whole in turn, unless that would overfill a page.

        Overlapping groups are tried all at once and then by halves, so that a long chain of them
        packs its page a few times, not once for each link.
        """
        for cluster in self._clusters(groups):
            alone = len(cluster) == 1
            if not self._merge(cluster, thorough and alone) and not alone:
                half = len(cluster) // 2
                self.keep(cluster[:half], thorough)
                self.keep(cluster[half:], thorough)

    def _clusters(self, groups: Sequence[Sequence[int]]) -> list[list[Sequence[int]]]:
        """Sort groups by the bundle that they would end up in, keeping their order."""
        parents = list(range(len(groups)))

        def root(n: int) -> int:
            while parents[n] != n:
                parents[n] = parents[parents[n]]
                n = parents[n]
            return n

        first_user: dict[Bundle | int, int] = {}
        for n, group in enumerate(groups):
            for box in group:
                other = first_user.setdefault(self.owners.get(box, box), n)
                parents[root(n)] = root(other)
        clusters: dict[int, list[Sequence[int]]] = {}
        for n, group in enumerate(groups):
            clusters.setdefault(root(n), []).append(group)
        return list(clusters.values())

    def _merge(self, cluster: Sequence[Sequence[int]], thorough: bool) -> bool:
        """Make one bundle of the groups and every bundle that they touch, if it fits a page."""
        boxes = sorted({box for group in cluster for box in group})
        touched = list(dict.fromkeys(self.owners[box] for box in boxes if box in self.owners))
        free = [box for box in boxes if box not in self.owners]
        empty = Bundle([], set(), Packing([], 0))
        host = max(touched, key=lambda bundle: bundle.packing.area, default=empty)
        guests = free + [box for bundle in touched if bundle is not host for box in bundle.boxes]
        added = {self.pictures[box] for box in guests} - host.pictures
        if added:
            area = host.packing.area + sum(self.sizes[picture].area for picture in added)
            if area > self.capacity or host.refusals >= _PATIENCE:
                return False
            stock = host.packing.stock() + Counter(self.sizes[picture] for picture in added)
            packing = fit(stock, self.rules, None if thorough else 0)
            if packing is None:
                host.refusals += len(cluster) == 1
                return False
            host.packing = packing
        host.boxes += guests
        host.pictures |= added
        self.owners.update(dict.fromkeys(guests, host))
        return True
