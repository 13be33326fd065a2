"""What a look at an atlas came to, for people and for `PACKRAT_REPORT`."""

import json
import os
from typing import Literal

from packrat_tasks.errors import Problem
from packrat_tasks.store.products import Product

Outcome = Literal["up-to-date", "restored", "baked", "failed"]


class Report:
    """Filled in as a bake goes on, so that a failed one still says what it did."""

    def __init__(self, atlas: str) -> None:
        self.atlas = atlas
        self.outcome: Outcome = "up-to-date"
        self.reasons: list[str] = []
        self.sources = 0
        self.hashed: set[str] = set()
        self.decoded: set[str] = set()
        self.packed = False
        self.bands = 0
        self.bands_encoded = 0
        self.written: list[str] = []
        self.seconds = 0.0
        self.product: Product | None = None
        self.problems: list[Problem] = []
        self.warnings: list[Problem] = []

    def line(self) -> str | None:
        """Why the atlas was stale, its pages, their occupancy and the time taken."""
        if self.product is None or self.outcome not in ("baked", "restored"):
            return None
        why = self.reasons[0] + (", and more" if self.reasons[1:] else "")
        sizes = self.product.page_sizes
        pages = "1 page of {}x{}".format(*sizes[0]) if len(sizes) == 1 else f"{len(sizes)} pages"
        if sizes:
            pages += f", {self.product.sprite_area / sum(w * h for w, h in sizes):.0%} full"
        return f"{self.atlas}: {self.outcome} ({why}): {pages}, {self.seconds:.2f} s"

    def append_to(self, path: str) -> None:
        """Add one JSON line, in one write so that parallel builds do not mingle theirs."""
        fields = {
            "atlas": self.atlas,
            "outcome": self.outcome,
            "reasons": self.reasons,
            "sources": self.sources,
            "hashed": len(self.hashed),
            "decoded": len(self.decoded),
            "packed": self.packed,
            "bands": self.bands,
            "bands_encoded": self.bands_encoded,
            "written": self.written,
            "seconds": round(self.seconds, 4),
        }
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(path, "ab", buffering=0) as file:
            file.write(json.dumps(fields).encode() + b"\n")
