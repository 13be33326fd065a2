"""The interface: frames, buttons, meters, icons, digits and the logo."""

from PIL import Image

from .pixels import (
    BLUE,
    GOLD,
    GREEN,
    RED,
    WOOD,
    Sprite,
    bevel,
    blank,
    grid,
    inked,
    outline,
    rect,
    slab,
    stamp,
    swap,
    tinted,
)

HEART = """
    .ppr...prr
    pwwrr.prrrR
    pwrrrrrrrrR
    prrrrrrrrrR
    rrrrrrrrrRR
    .rrrrrrrRR
    ..rrrrrRR
    ...rrrRR
    ....rRM
    .....M
"""
CURSOR = "w ww www wwww wwww3 wwww33 wwww333 www33332 w3232 32..32 ....22"
ICONS = {
    "star": """
        .....Y
        ....YYy
        ....Ywy
        YYYYYYyyyyo
        .yYYyyyyyo
        ..yyyyyyo
        ..yyyyyyo
        .yyyoooyyo
        .yoo...ooO
        .o.......O
    """,
    "gear": """
        ....ww3
        .ww.w33.33
        .w3w333332
        ..w321132
        ww32...3332
        w331...3322
        3331...w221
        ..333ww22
        .333332221
        .32.322.11
        ....211
    """,
    "lock": """
        ..ww332
        .w2...32
        .w2...31
        .32...21
        YYYYYYYyo
        Yyyykyyoo
        Yyykkkyoo
        Yyyykyyoo
        yyyykyyoo
        oooooooOO
    """,
    "check": "........ll .......lgG ll....lgG ggl..lgG .GgllgG ..GggG ...GG",
    "cross": "pp....pr rrp..prR .RrpprR ..rrrR ..prrr .prRRrr prR..RrR RR....RM",
    "skull": """
        ..wwwwww
        .wwwwwwwc
        wwwwwwwwc3
        wkkkwwkkk3
        wkrkwwkrk3
        cwkwwwwkc3
        .ccwkkwc3
        ..wwwwc3
        ..c2c2c2
    """,
}
DIGITS = (
    ".www. ww.ww ww.ww ww.ww ww.ww ww.ww .www.",
    "..ww. .www. ..ww. ..ww. ..ww. ..ww. .wwww",
    "wwww. ...ww ...ww .www. ww... ww... wwwww",
    "wwww. ...ww ...ww .www. ...ww ...ww wwww.",
    "ww.ww ww.ww ww.ww wwwww ...ww ...ww ...ww",
    "wwwww ww... wwww. ...ww ...ww ...ww wwww.",
    ".www. ww... wwww. ww.ww ww.ww ww.ww .www.",
    "wwwww ...ww ...ww ..ww. ..ww. .ww.. .ww..",
    ".www. ww.ww ww.ww .www. ww.ww ww.ww .www.",
    ".www. ww.ww ww.ww ww.ww .wwww ...ww .www.",
)
LETTERS = {
    "P": "wwwww. ww..ww ww..ww ww..ww wwwww. ww ww ww",
    "A": ".wwww. ww..ww ww..ww ww..ww wwwwww ww..ww ww..ww ww..ww",
    "C": ".wwww. ww..ww ww ww ww ww ww..ww .wwww.",
    "K": "ww..ww ww..ww ww.ww wwww wwww ww.ww ww..ww ww..ww",
    "R": "wwwww. ww..ww ww..ww ww..ww wwwww. ww.ww ww..ww ww..ww",
    "T": "wwwwww ..ww ..ww ..ww ..ww ..ww ..ww ..ww",
    "L": "ww.... ww ww ww ww ww ww wwwwww",
    "Y": "ww..ww ww..ww ww..ww .wwww ..ww ..ww ..ww ..ww",
}
PEEKING_RAT = """
    ..333.........333
    .3ppp3.......3ppp2
    3ppppP2.....3ppppP2
    3pppPP3333333pppPP2
    .2pP33333333333PP2
    ..233333333333322
    ...33wk33333wk32
    ...33kk33333kk32
    ...33kk3www3kk22
    ...2pp3wpppw3pp2
    ....22wwwPwww21
    ......ccwkwcc
"""


def fat_letter(letter: str) -> Sprite:
    """Double a letter and thicken it by a pixel all round, which also rounds its corners."""
    return outline(grid(LETTERS[letter]).resize((12, 16), Image.Resampling.NEAREST), "w")


def logo() -> Sprite:
    image = blank(114, 36)
    rect(image, (4, 16, 104, 29), "k")  # No pinholes between the letters.
    holes = {
        "P": ((2, 12), (7, 1)),
        "A": ((1, 5), (10, 13)),
        "C": ((2, 8), (8, 15)),
        "K": ((2, 3), (10, 14)),
        "R": ((2, 13), (10, 4)),
        "T": ((6, 6), (5, 13)),
    }
    for index, letter in enumerate("PACKRAT"):
        shape = fat_letter(letter)
        block = blank(14, 21)
        for drop in (3, 2, 1):
            stamp(block, tinted(shape, "O" if drop < 3 else "D"), 0, drop)
        stamp(block, bevel(shape, GOLD), 0, 0)
        for hole, (x, y) in zip(("Oo oo", "Oo"), holes[letter], strict=True):
            stamp(block, grid(hole), x, y)
        stamp(image, outline(block), 16 * index + 1, 12 + index % 2)
    stamp(image, inked(PEEKING_RAT), 78, 0)
    for x in (78, 94):
        stamp(image, inked("ppp pPP"), x, 12)
    stamp(image, inked("...ppp ..p...p ......p .....pP ...ppP .ppP pP P"), 101, 3)
    return outline(image.crop(image.getbbox()))


def panel() -> Sprite:
    """Stretches as a nine-slice with 8-pixel borders."""
    image = slab(46, 46, WOOD, 2)
    rect(image, (3, 3, 42, 42), "D", 1)
    stamp(image, slab(38, 38, "wcct"), 4, 4)
    for x in (0, 40):
        for y in (0, 40):
            stamp(image, outline(slab(6, 6, GOLD)), x - 1, y - 1)
            stamp(image, grid("wo oO"), x + 2, y + 2)
    return outline(image)


def button(ramp: str, sink: int) -> Sprite:
    image = blank(42, 17)
    rect(image, (0, 4, 41, 16), ramp[0], 2)
    stamp(image, slab(42, 14, ramp, 2), 0, sink)
    for index, letter in enumerate("PLAY"):
        stamp(image, outline(grid(LETTERS[letter]), ramp[0]), 6 + 7 * index, 2 + sink)
    return outline(image)


def bar(ramp: str, filled: int) -> Sprite:
    image = slab(46, 9, WOOD, 2)
    rect(image, (2, 2, 43, 6), "k")
    rect(image, (3, 4, 42, 6), "d")
    if filled:
        stamp(image, slab(filled, 4, ramp, 0), 3, 3)
        stamp(image, grid("www.w"), 4, 3)
    return outline(image)


def slot(ramp: str) -> Sprite:
    image = slab(22, 22, ramp, 2)
    rect(image, (2, 2, 19, 19), "k", 1)
    stamp(image, slab(16, 16, "11dd"), 3, 3)
    return outline(image)


def digits() -> Sprite:
    """0 to 9 in one strip of 7x9 cells."""
    image = blank(70, 9)
    for index, rows in enumerate(DIGITS):
        shaded = " ".join(swap(row, "w", "wwwwccc"[y]) for y, row in enumerate(rows.split()))
        stamp(image, inked(shaded), 7 * index, 0)
    return image


def ui() -> dict[str, Sprite]:
    full, empty = inked(HEART), swap(HEART, RED + "w", "ddd11")
    return {f"icon_{name}": inked(rows) for name, rows in ICONS.items()} | {
        "logo": logo(),
        "panel": panel(),
        "button_normal": button(GREEN, 0),
        "button_hover": button(GOLD, 0),
        "button_pressed": button("FFGg", 2),
        "heart_full": full,
        "heart_half": stamp(inked(empty), full.crop((0, 0, 7, full.height)), 0, 0),
        "heart_empty": inked(empty),
        "bar_health": bar(RED, 32),
        "bar_magic": bar(BLUE, 21),
        "bar_empty": bar(RED, 0),
        "slot": slot(WOOD),
        "slot_selected": slot(GOLD),
        "cursor": inked(CURSOR),
        "digits": digits(),
    }
