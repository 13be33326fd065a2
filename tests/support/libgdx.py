"""A reader of libGDX's atlas format that is independent of Packrat's."""

import numpy as np

from support import scene
from support.game import rgba


def regions(path):
    """Each region's properties, with its name, its page's properties and its untrimmed pixels."""
    found, page = [], None
    for line in path.read_text().split("\n"):
        key, colon, value = (part.strip() for part in line.partition(":"))
        if not key:
            page = None
        elif page is None:
            page = entry = {"pixels": rgba(path.parent / key)}
        elif not colon:
            found.append(entry := {"name": key, "page": page})
        else:
            entry[key] = [
                int(v) if v.strip("- ").isdigit() else v.strip() for v in value.split(",")
            ]
    for region in found:
        (x, y), (w, h), (left, below) = region["xy"], region["size"], region["offset"]
        corner = region["page"]["pixels"][y:, x:]
        upright = np.rot90(corner[:w, :h], -1) if region["rotate"] == ["true"] else corner[:h, :w]
        width, height = region["orig"]
        region["pixels"] = scene.rebuilt(upright, left, height - below - h, width, height)
    return found
