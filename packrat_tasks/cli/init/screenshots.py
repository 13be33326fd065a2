"""Recognises screenshots for a store listing, as opposed to art for a shop inside the game."""

import posixpath
import re

from packrat_tasks.base.names import joined
from packrat_tasks.cli.init.name_clashes import is_aseprite, stem_of
from packrat_tasks.cli.init.sizes import size_of

_MARKETING = re.compile(
    r"(?i)marketing.*|press|promo(tion(al)?)?|itch([-_. ]?io)?|listings?"
    r"|(store|steam|itch|promo)[-_. ]?(assets|page|images|graphics)"
)
_MARKETING_OR_ART = re.compile(r"(?i)stores?|steam|metadata")
_NAMED_AS_A_SHOT = re.compile(
    r"(?i)(?<![a-z])(shots?|ss|capture|gameplay|capsule|feature|i?phone|ipad|tablet)(?![a-z])"
    r"|^(screen|img)?[-_ ]?[0-9][-_ 0-9x]*$"
)
_NAMED_AS_SCENERY = re.compile(r"(?i)back(ground|drop)|(?<![a-z])(bg|shop)(?![a-z])")
_APP_STORE_SIZES = {  # that stores ask for, and that art is seldom drawn at
    *((500, 1024), (1125, 2436), (1170, 2532), (1179, 2556), (1206, 2622), (1242, 2208)),
    *((1242, 2688), (1260, 2736), (1284, 2778), (1290, 2796), (1320, 2868), (1668, 2224)),
    *((1668, 2388), (2048, 2732), (2064, 2752)),
}


def may_be_for_a_store(root: str, path: str) -> bool:
    """Whether it has the size of a screen, and lies below a folder such as `store` or `press`."""
    if is_aseprite(path) or not (_is_below(path, _MARKETING) or _is_below(path, _MARKETING_OR_ART)):
        return False
    short, long = sorted(size_of(joined(root, path)))
    return short >= 480 and long >= 800 and 1.25 <= long / short <= 2.4


def is_for_a_store(root: str, path: str) -> bool:
    """An in-game shop may fill the screen too, so below `store` the name or size decides."""
    if not may_be_for_a_store(root, path):
        return False
    name = stem_of(posixpath.basename(path))
    if _is_below(path, _MARKETING):
        return True
    if _NAMED_AS_SCENERY.search(name):
        return False
    size = tuple(sorted(size_of(joined(root, path))))
    return size in _APP_STORE_SIZES or bool(_NAMED_AS_A_SHOT.search(name))


def _is_below(path: str, folder: re.Pattern[str]) -> bool:
    return any(map(folder.fullmatch, path.split("/")[:-1]))
