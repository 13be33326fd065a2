"""Merges groups of boxes, which may overlap or be too big, into clusters that each fit a page."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import prod

from packrat_tasks.layout.page_size import largest_extent
from packrat_tasks.layout.records import LayoutSettings
from packrat_tasks.layout.search.one_page import fit
from packrat_tasks.layout.search.packing import Packing, Size

# A cluster counts as full once this many groups have failed to fit in it. Without a limit,
# thousands of groups that share one box would each pack the same page again.
_MAX_FAILURES = 8


@dataclass(eq=False)
class Cluster:
    """Boxes that go on one page, with a packing of their pictures that shows they fit.

    A picture that is in no group is a *single*: a cluster with one picture and no `boxes`.
    """

    boxes: list[int]
    pictures: set[int]
    packing: Packing
    failures: int = 0


def make_clusters(
    groups: Sequence[Sequence[int]],
    pictures: Sequence[int],
    sizes: Mapping[int, Size],
    rules: LayoutSettings,
) -> list[Cluster]:
    """Keep each group together if it fits a page, earlier groups first. The rest are singles.

    `pictures` has each box's picture, and `sizes` each picture's size. No box is in two clusters. A
    picture is in two only if they could not be joined.
    """
    merger = _Merger(pictures, sizes, rules)
    merger.add([group for group in groups if len(group) > 1])
    users: dict[int, list[int]] = {}
    for cluster in merger.clusters():
        for picture in sorted(cluster.pictures):
            users.setdefault(picture, []).append(cluster.boxes[0])
    links = Counter(pair for boxes in users.values() for pair in pairwise(boxes))
    merger.add([pair for pair, _ in links.most_common()], thorough=False)
    singles = [_single(picture, size) for picture, size in sizes.items() if picture not in users]
    return merger.clusters() + singles


def _single(picture: int, size: Size) -> Cluster:
    return Cluster([], {picture}, Packing([(size, 0, 0, size.width, size.height, 1)], size.area))


class _Merger:
    def __init__(
        self, pictures: Sequence[int], sizes: Mapping[int, Size], rules: LayoutSettings
    ) -> None:
        self.pictures, self.sizes, self.rules = pictures, sizes, rules
        self.capacity = prod(largest_extent(rules))
        self.owners: dict[int, Cluster] = {}

    def clusters(self) -> list[Cluster]:
        return list(dict.fromkeys(self.owners.values()))

    def add(self, groups: Sequence[Sequence[int]], thorough: bool = True) -> None:
        """Put each group in one cluster, unless that would overfill a page.

        Overlapping groups are tried all at once and then by halves, so that a long chain of them
        packs its page a few times, not once for each link.
        """
        for component in self._components(groups):
            alone = len(component) == 1
            if not self._try_merge(component, thorough and alone) and not alone:
                half = len(component) // 2
                self.add(component[:half], thorough)
                self.add(component[half:], thorough)

    def _components(self, groups: Sequence[Sequence[int]]) -> list[list[Sequence[int]]]:
        """Partition groups by the cluster that they would end up in, keeping their order."""
        parents = list(range(len(groups)))

        def root(n: int) -> int:
            while parents[n] != n:
                parents[n] = parents[parents[n]]
                n = parents[n]
            return n

        first_user: dict[Cluster | int, int] = {}
        for n, group in enumerate(groups):
            for box in group:
                other = first_user.setdefault(self.owners.get(box, box), n)
                parents[root(n)] = root(other)
        components: dict[int, list[Sequence[int]]] = {}
        for n, group in enumerate(groups):
            components.setdefault(root(n), []).append(group)
        return list(components.values())

    def _try_merge(self, component: Sequence[Sequence[int]], thorough: bool) -> bool:
        """Make one cluster of the groups and every cluster that they touch, if it fits a page."""
        boxes = sorted({box for group in component for box in group})
        touched = list(dict.fromkeys(self.owners[box] for box in boxes if box in self.owners))
        free = [box for box in boxes if box not in self.owners]
        empty = Cluster([], set(), Packing([], 0))
        target = max(touched, key=lambda cluster: cluster.packing.area, default=empty)
        others = (cluster for cluster in touched if cluster is not target)
        joining = free + [box for cluster in others for box in cluster.boxes]
        added = {self.pictures[box] for box in joining} - target.pictures
        if added:
            area = target.packing.area + sum(self.sizes[picture].area for picture in added)
            if area > self.capacity or target.failures >= _MAX_FAILURES:
                return False
            counts = target.packing.counts() + Counter(self.sizes[picture] for picture in added)
            packing = fit(counts, self.rules, None if thorough else 0)
            if packing is None:
                target.failures += len(component) == 1
                return False
            target.packing = packing
        target.boxes += joining
        target.pictures |= added
        self.owners.update(dict.fromkeys(joining, target))
        return True
