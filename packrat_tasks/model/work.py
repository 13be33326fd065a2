"""What a step did, beside giving its result."""

from typing import NamedTuple

from packrat_tasks.base.errors import Problem


class Work(NamedTuple):
    decoded: frozenset[str] = frozenset()  # the paths of sources
    packed: bool = False  # whether a layout was searched for
    bands_encoded: int = 0
    warnings: tuple[Problem, ...] = ()

    def plus(self, other: "Work") -> "Work":
        return Work(
            self.decoded | other.decoded,
            self.packed or other.packed,
            self.bands_encoded + other.bands_encoded,
            self.warnings + other.warnings,
        )
