"""16x16 tiles. Ground, wall and water patterns wrap around, so they repeat without a seam."""

from .pixels import (
    GOLD,
    GREEN,
    STEEL,
    WOOD,
    Sprite,
    ball,
    blank,
    dot,
    grid,
    inked,
    outline,
    rect,
    slab,
    stamp,
)

SIZE = 16


def wrap(image: Sprite, part: Sprite, x: int, y: int) -> None:
    """Stamp a part so that what leaves one edge comes back at the opposite one."""
    for dx in (0, -SIZE):
        for dy in (0, -SIZE):
            stamp(image, part, x + dx, y + dy)


def dirt() -> Sprite:
    image = blank(SIZE, SIZE, "B")
    for x, y in ((1, 2), (9, 10), (13, 4)):
        wrap(image, grid(".bb bbBD .DD"), x, y)
    for x, y in ((7, 5), (3, 13), (14, 14), (9, 0)):
        wrap(image, grid("b D"), x, y)
    wrap(image, grid("DD"), 2, 9)
    return image


def ground(*, top: bool, side: str = "") -> Sprite:
    image = dirt()
    if side:
        x = 0 if side == "left" else 14
        for y in range(SIZE):
            stamp(image, grid("kb" if side == "left" else "Dk"), x, y)
    if top:
        for x, depth in enumerate(map(int, "4566544565456654")):
            column = "kl" + "g" * (depth - 3) + "GFD"
            stamp(image, grid(" ".join(column)), x, 0)
        for x in (2, 7, 12):
            stamp(image, grid("ll"), x, 2)
    if top and side:
        for y, row in enumerate(("...", ".kk", "kll", "klg", "kgg", "kGG", "kFF")):
            for x, colour in enumerate(row):
                dot(image, x if side == "left" else 15 - x, y, colour)
    return image


def stone() -> Sprite:
    image = blank(SIZE, SIZE, "d")
    for x, y, width, height in ((1, 0, 8, 7), (10, 1, 6, 6), (5, 8, 9, 7), (15, 8, 5, 8)):
        wrap(image, slab(width, height, "1123"), x, y)
    stamp(image, grid("1 .11"), 9, 11)
    return stamp(image, grid("3"), 4, 3)


def mossy_stone() -> Sprite:
    image = stamp(stone(), grid(".llgg lgggGG gGG.G G"), 1, 0)
    stamp(image, grid("llggg .gGgG ...G"), 9, 8)
    return stamp(image, grid("g gG GF"), 0, 12)


def gold_ore() -> Sprite:
    image = stone()
    for x, y in ((3, 2), (11, 3), (8, 10)):
        stamp(image, grid(".Yy Yyo .oO"), x, y)
    return image


def brick() -> Sprite:
    image = blank(SIZE, SIZE, "M")
    for row in range(4):
        for column in range(2):
            rows = (
                "PPPPPPR PRRRRRR RRRRRRR" if (row + 3 * column) % 3 else "prrrrrR rrRRRRR RRRRRRR"
            )
            wrap(image, grid(rows), 8 * column + 4 * (row % 2), 4 * row)
    return image


def water(*, top: bool) -> Sprite:
    image = blank(SIZE, SIZE, "U")
    for x, y in ((2, 8), (10, 13)):
        wrap(image, grid("u..u .uu"), x, y)
    for x, y in ((11, 9), (3, 14)) if top else ((11, 9), (3, 14), (13, 1), (5, 3)):
        wrap(image, grid("NNN" if y % 5 == 4 else "uu"), x, y)
    if top:
        for x, crest in enumerate(map(int, "2111223321112233")):
            for y, colour in enumerate("." * crest + "wiu"):
                dot(image, x, y, colour)
    return image


def ladder() -> Sprite:
    image = blank(SIZE, SIZE)
    for y in (1, 9):
        stamp(image, inked("tttttttt bbbbbbbB"), 3, y + 1)
    for x in (1, 11):
        stamp(image, grid("ktBk " * 3 + "k3Bk " + "kbBk " * 4), x, 0)
        stamp(image, image.crop((x, 0, x + 4, 8)), x, 8)
    return image


def spikes() -> Sprite:
    image = blank(SIZE, SIZE)
    for x in (0, 8):
        stamp(image, inked("..w ..w ..w2 ..w2 .ww21 .w321 .w321 ww3221 w33221 333211"), x, 2)
    return stamp(image, grid(" ".join(colour * SIZE for colour in "k2d")), 0, 13)


def framed(face: Sprite) -> Sprite:
    return stamp(blank(SIZE, SIZE, "k"), face, 1, 1)


def crate() -> Sprite:
    face = slab(14, 14, WOOD, 0)
    rect(face, (2, 2, 11, 11), "D")
    for x in (3, 6, 9):
        rect(face, (x, 3, x + 1, 11), "B")
    for step in range(9):
        stamp(face, grid("tb bD" if step else "tb bb"), 2 + step, 10 - step)
    for x in (1, 12):
        for y in (1, 12):
            dot(face, x, y, "d")
    return framed(face)


def metal() -> Sprite:
    face = stamp(slab(14, 14, STEEL, 0), grid("...w ..w .w..w w..w ..w"), 4, 4)
    for x in (2, 10):
        for y in (2, 10):
            stamp(face, grid("w2 21"), x, y)
    return framed(face)


def prize() -> Sprite:
    mark = grid(".OOOO OOYYOO .Y..OOY ...OOYY ..OOYY ...YY ..OO ..OOY ...YY")
    return framed(stamp(slab(14, 14, GOLD, 0), mark, 4, 2))


def bridge() -> Sprite:
    image = blank(SIZE, SIZE)
    rect(image, (0, 0, 15, 5), "k")
    for x in (0, 8):
        stamp(image, slab(7, 4, WOOD, 0), x, 1)
        stamp(image, grid(".c .c .t .t kbk .k"), x + 2, 1)
    return image


def bush() -> Sprite:
    leaves = blank(14, 11)
    for x, y, size in ((2, 0, 10), (0, 4, 8), (6, 5, 8)):
        stamp(leaves, ball(size, size, GREEN), x, y)
    for x, y in ((8, 2), (3, 8), (10, 8)):
        stamp(leaves, grid("pr rR"), x, y)
    return stamp(blank(SIZE, SIZE), outline(leaves), 0, 3)


def sign() -> Sprite:
    board = stamp(slab(14, 8, WOOD), grid("....w ....ww wwwwwww BBBBwwB ....wB"), 3, 1)
    image = stamp(blank(SIZE, SIZE), inked("tB " * 2 + "DD " * 9 + "bB " * 4), 6, 0)
    return stamp(image, outline(board), 0, 2)


def tiles() -> dict[str, Sprite]:
    return {
        "grass_left": ground(top=True, side="left"),
        "grass": ground(top=True),
        "grass_right": ground(top=True, side="right"),
        "dirt_left": ground(top=False, side="left"),
        "dirt": dirt(),
        "dirt_right": ground(top=False, side="right"),
        "stone": stone(),
        "stone_mossy": mossy_stone(),
        "stone_gold": gold_ore(),
        "brick": brick(),
        "water_top": water(top=True),
        "water": water(top=False),
        "ladder": ladder(),
        "spikes": spikes(),
        "crate": crate(),
        "metal": metal(),
        "prize": prize(),
        "bridge": bridge(),
        "bush": bush(),
        "sign": sign(),
    }
