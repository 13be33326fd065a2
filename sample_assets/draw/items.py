"""Loot, and the two animations that are saved as single files."""

from .pixels import (
    BLUE,
    GOLD,
    PALETTE,
    PURPLE,
    RED,
    STEEL,
    WOOD,
    Sprite,
    ball,
    blank,
    grid,
    inked,
    outline,
    points,
    rect,
    slab,
    stamp,
    swap,
)

CHEESE = """
    ..........YYY
    .......YYYYYYYY
    ....YYYYYyoYYYYYY
    .YYYYYYYYYYYYYwwYY
    Ywwwwwwwwwwwwwyyyo
    yyyyyyyyOOyyyyyyyo
    yyOOyyyOoooyyyyOO
    yOoooyyyooYyyyyOo
    yOooYyyyyYyyyyyyYo
    yyYYyyyyyyyyOoyyyo
    yyyyyyyOOyyyyyyyoo
    ooooooO..OoooooooO
"""
KEY = """
    ..YYY
    .YyyyyO
    Yyo..yyO
    Yy....yYYYYYYYYy
    Yy....yoooooyoyo
    yyy..Yyo....yoyo
    .yyyyyo.....o..O
    ..oooO
"""
GEM = """
    ...iiiiiuu
    ..iwwiiuuuU
    .iiwiuuuuUUU
    iiiiwiiiiuuuU
    uuuUuuuuUNUUN
    .uuUuiuuUNUN
    ..uuUiuUNUN
    ...uUuuUNN
    ....uUuNN
    .....uUN
    ......U
"""
EMERALD = """
    ..lllll
    .lwllllg
    lgwwgggGG
    lgwgglgGF
    lggglggGF
    lgglgggGF
    lggggggGF
    lgGGGGGFF
    .GGGGGGF
    ..FFFFF
"""
CRYSTAL = """
    ......m
    .....mwv
    ....mwmvV
    ....mwmvV
    m...mmmvV
    mmv.mmvvV
    mwvVkmvvV..m
    mmvVkmvvVkmmV
    .mvvVkvvkmwvV
    .vvvVkvVkmvV
    ..vvVkvkvvVV
    .32232221221
    3221121111111
"""
SWORD = """
    ...............www
    ..............ww32
    .............ww322
    ............ww322
    ...........ww322
    ..........ww322
    .........ww322
    ........ww322
    ..Yy...ww322
    ..yyy.ww322
    ...yyyw322
    ....yrpo2
    ....bRro
    ...bBDooo
    ..bBD..ooO
    YyBD....OO
    yyo
    ooO
"""
SHIELD = """
    .....www3
    wwwww3uU333332
    w3uuuuuUUUUU21
    w3uiuuYyUUUN21
    w3uuuuYyUUUN21
    w3uuYYYyyoUN21
    w3uuyyyoooUN21
    w3UUUUyoNNNN21
    .33UUUyoNNN21
    .33UUUyoNNN21
    ..33UUUNNN21
    ...32UUNN21
    ....222221
    ......11
"""
MUSHROOM = """
    ....pprrr
    ..ppwwrrrrr
    .prwwwrrwwrR
    prrrwrrrwcrRR
    rwwrrrrrrrRcR
    rwcrrrwcrRRRM
    .RRRRRRRRRMM
    ....tttbb
    ....wwcct
    ...wwwcctt
    ...cwccctb
"""
MAP = """
    .wwccwwwcc.ccwwcct
    wcccctccccccctccct
    wcGgctccccccrtcrct
    wGgggtcccccccrrcct
    .cGGctcBcBcccrrcct
    wcccctBcccccrtcrct
    wcccctccccBcctcct
    wcccBtcccccBctccct
    wcBcctccuucccttcct
    wcccctcuUUucctccct
    ctt.tbttttttt.tttb
"""
RING = """
    ...wpr
    ..pprrR
    ...rRR
    ..YYyyo
    .Yo...yo
    Yo.....yo
    Yo.....yo
    yo.....yO
    .yy...yO
    ..ooooO
"""
FLASK = """
    ....ttbB
    ....bbBD
    ...wiiiiu
    ....i11u
    ....i11u
    ..ii1111uu
    .i1w111111u
    iiwppppppp1u
    irwrrrrrrrRu
    irrrrrprrrRU
    irrprrrrrRRU
    uRrrrrrrRRMU
    .uRRRRRRRMU
    ..uuUUUUUU
"""
VIAL = ".tbB .bBD wiiiu i111u iw11u illlu iwgGu iggGU iglGU iggGU uGGFU .uUU"
FLAMES = (
    "...r ...rr ..ror ..roor .royor.r royYyor royYYyr royYwyr .oYwYo",
    "....r . ...rr ..roor .rooyr .royyor royYYor roYwYyr .oYwYo",
    ". ....r ....rr .r.ror ..royor .royYor royYYyr royYwyr .oYwYo",
    "..r ..r ..rr .roor .royor royyYor royYYor roYwYyr .oYwYo",
)


def chest(*, opened: bool) -> Sprite:
    image = blank(24, 22)
    if opened:
        stamp(image, slab(22, 11, GOLD, 2), 1, 0)
        rect(image, (3, 2, 20, 10), "D")
        rect(image, (3, 2, 20, 3), "k")
        for x, y in ((7, 5), (2, 8), (13, 7), (8, 8)):
            stamp(image, ball(9, 7, GOLD), x, y)
        stamp(image, grid(".wu iuU .U"), 5, 7)
        stamp(image, grid("pr rR"), 15, 8)
        stamp(image, grid(".w www .w"), 11, 4)
    else:
        stamp(image, slab(24, 11, WOOD, 2), 0, 4)
        rect(image, (1, 8, 22, 8), "B")
        for x in (3, 18):
            stamp(image, slab(3, 9, GOLD, 0), x, 4)
    stamp(image, slab(24, 9, "DDBb", 0), 0, 13)
    rect(image, (0, 12, 23, 12), "k")
    rect(image, (1, 17, 22, 17), "D")
    for x in (3, 18):
        stamp(image, slab(3, 9, GOLD, 0), x, 13)
    stamp(image, inked("YYyo Ykko ykko yyko oooO"), 9, 12 if opened else 10)
    return outline(image.crop(image.getbbox()))


def bomb() -> Sprite:
    image = stamp(blank(15, 17), ball(13, 13, "dd12"), 0, 4)
    stamp(image, grid(".....o ..tcyYo .t...o 332 221"), 7, 1)
    return outline(stamp(image, grid(".w w"), 3, 7))


def apple() -> Sprite:
    image = stamp(blank(12, 14), ball(12, 11, RED), 0, 3)
    stamp(image, grid("...llg .bggG .B RDR"), 4, 0)
    return outline(stamp(image, grid("w"), 3, 6))


def purse() -> Sprite:
    image = stamp(blank(16, 16), ball(16, 14, WOOD), 0, 4)
    stamp(image, grid("tt.tb.bB .tbBbbB ..bBBD .rrrrRRr .......R"), 4, 0)
    return outline(stamp(image, outline(ball(5, 5, GOLD), "D"), 5, 7))


def coin_frames() -> list[Sprite]:
    frames = []
    for number, width in enumerate((12, 10, 6, 2, 6, 10)):
        face = slab(width, 12, GOLD, min(3, width // 2 - 1))
        if width >= 10:
            stamp(face, grid("..oo .oyyY .oyyY .oyyY .oyyY ..YY"), width // 2 - 3 + number // 5, 3)
        elif width == 6:
            stamp(face, grid("oY oY oY oY"), 2 + number // 4, 4)
        if number < 2:
            stamp(face, grid(".w w"), 2, 1)
        frames.append(stamp(blank(16, 16), outline(face), 7 - width // 2, 1))
    return frames


def torch_frames() -> list[Sprite]:
    frames = []
    for flame, reach in zip(FLAMES, (130, 112, 140, 120), strict=True):
        image = blank(25, 30)
        for x, y in points(image):
            near = max(0, reach - (x - 12) ** 2 - (y - 12) ** 2)
            if alpha := 150 * near * near // (reach * reach):
                image.putpixel((x, y), (*PALETTE["o"][:3], alpha))
        stamp(image, inked("w333221 .32211 ..tbB ..tbB ..321 ..tbB ..tbB ..bBD ..bBD ...D"), 8, 15)
        frames.append(stamp(image, grid(flame), 9, 6))
    return frames


def items() -> dict[str, Sprite]:
    rows = {
        "cheese": CHEESE,
        "key_gold": KEY,
        "key_silver": swap(KEY, GOLD, STEEL),
        "gem_diamond": GEM,
        "gem_ruby": swap(GEM, BLUE, RED),
        "gem_emerald": EMERALD,
        "crystal": CRYSTAL,
        "sword": SWORD,
        "shield": SHIELD,
        "mushroom": MUSHROOM,
        "map": MAP,
        "ring": RING,
        "potion_health": FLASK,
        "potion_magic": swap(FLASK, RED, PURPLE),
        "potion_speed": VIAL,
    }
    return {name: inked(text) for name, text in rows.items()} | {
        "apple": apple(),
        "bomb": bomb(),
        "purse": purse(),
        "chest_closed": chest(opened=False),
        "chest_open": chest(opened=True),
    }
