"""The hero: a pack rat, assembled from parts and saved as a layered Aseprite file."""

from dataclasses import dataclass

from .aseprite import Frame, Slice, Tag, aseprite_file
from .pixels import Point, Sprite, blank, grid, inked, stamp, swap

SIZE = 32

HEAD = """
    ...333333
    .3333333333
    .33333333333
    233333wk33333
    233333kk333333pp
    233333kk333wwwPP
    2233pp333wwwww
    12233wwwwwwcc
    .1222cccccw
"""
BLINKING = HEAD.replace("33wk", "3333").replace("33kk333333", "3k33k33333")
EAR = """
    ..333
    .33332
    33ppp32
    3ppppP2
    3pppPP2
    .2pPP2
    ..222
"""
FAR_EAR = ".222 22PP2 2PPP1 2PPP1 .2P1"
BODY = """
    .RrrrrrrrR
    .1RRRrrRR
    22bB2crRc
    23bB3wwwc
    23bB3wwwc
    22B33wwwc
    12222wwcc
    .11222cc
"""
BACKPACK = """
    ..tttttttbb
    .tbbbbbbbbbB
    tbbbbbbbbbbB
    tbbbbDBbbbbB
    BbbbbDBbbbBB
    DDDDYyyoDDDD
    bBBByDDoBBBD
    bbbboooObbBD
    bbbbbDBbbbBD
    btttBbbbbbBD
    bBoBDbbbbBBD
    BBBBDbbbBBBD
    .BBBBBBBBDD
"""
BEDROLL = ".uiutuuutuu uNNubUUUbUUU UNuUBUUUBUUN .UUNDNNNDNN"
CHEESE = "...YY .YYYyo YYyyyo yoyyOo yyyyoo"
TAILS = (
    ".p p p P .Pp......ppPP ..PPppppP",
    ". p p Pp .Pp......pPP ...PPpppP",
    ". . pp ..p ..Pp.....pPP ...PPpppP",
    ". . . .ppp P...Pp...pPP .....PppP",
)
FOOT = "22 pppP"
ARM = ".33 13331 .123pp1 ..11pP1 ....11"


@dataclass(frozen=True)
class Pose:
    """Offsets from the standing pose, in pixels; y grows downwards."""

    body: int = 0
    pack: int = 0
    ears: Point = (0, 0)
    arm: Point = (0, 0)
    near_foot: Point = (0, 0)
    far_foot: Point = (0, 0)
    tail: int = 0
    blink: bool = False


# Each pose, with the milliseconds for which it is held.
POSES: tuple[tuple[Pose, int], ...] = (
    # Idle
    (Pose(), 400),
    (Pose(body=1, ears=(0, -1), tail=1), 140),
    (Pose(body=1, pack=1, tail=2), 220),
    (Pose(body=1, pack=1, tail=3, blink=True), 120),
    # Run
    (Pose(0, -1, (-1, 0), (-2, 0), (6, -1), (-8, -1), tail=2), 100),
    (Pose(1, 0, (-1, 0), (-1, 0), (3, 0), (-5, -1), tail=3), 70),
    (Pose(-1, 0, (-1, 1), (1, 0), (-1, 0), (1, -2), tail=2), 80),
    (Pose(0, -1, (-1, 0), (3, -1), (-3, -1), (3, -1), tail=3), 100),
    (Pose(1, 0, (-1, 0), (1, 0), (0, -1), (0, 0), tail=2), 70),
    (Pose(-1, 0, (-1, 1), (-1, 0), (4, -2), (-5, 0), tail=3), 80),
    # Jump
    (Pose(2, 2, (-1, 1), (-1, -1), (-1, 0), (1, 0), tail=1, blink=True), 90),
    (Pose(-2, 0, (-2, 1), (4, -2), (-1, -1), (-1, -2), tail=3), 200),
    (Pose(-1, -2, (0, -1), (4, -1), (2, -2), (3, -3), tail=0), 260),
)
TAGS = (
    Tag("idle", 0, 3, "u", direction="pingpong"),
    Tag("run", 4, 9, "g"),
    Tag("jump", 10, 12, "y", repeat=1),
)
SLICES = (
    Slice("hitbox", "r", {0: (12, 10, 25, 30), 10: (12, 13, 25, 30), 11: (12, 8, 25, 28)}),
    Slice("feet", "u", {0: (13, 28, 22, 30)}, pivot=(5, 3)),
)


def _layer(*parts: tuple[Sprite, int, int]) -> Sprite:
    image = blank(SIZE, SIZE)
    for part, x, y in parts:
        stamp(image, part, x, y)
    return image


def rat_layers(pose: Pose) -> dict[str, Sprite]:
    """The parts of a pose, bottom layer first, each on its own 32x32 RGBA canvas."""
    body, pack = pose.body, pose.pack
    ear_x, ear_y = pose.ears[0], pose.ears[1] + body
    near, far = pose.near_foot, pose.far_foot
    return {
        "tail": _layer((inked(TAILS[pose.tail]), 1, 22 + min(body, 1))),
        "backpack": _layer(
            (inked(CHEESE), 4, 3 + pack),
            (inked(BACKPACK), 3, 11 + pack),
            (inked(BEDROLL), 2, 7 + pack),
        ),
        "body": _layer(
            (inked(swap(FOOT, "2p", "1P")), 18 + far[0], 27 + far[1]),
            (inked(BODY), 12, 19 + body),
        ),
        "limbs": _layer(
            (inked(FOOT), 13 + near[0], 27 + near[1]),
            (grid(ARM), 14 + pose.arm[0], 22 + body + pose.arm[1]),
        ),
        "head": _layer(
            (inked(FAR_EAR), 19 + ear_x, 6 + ear_y),
            (inked(BLINKING if pose.blink else HEAD), 13, 10 + body),
            (inked(EAR), 11 + ear_x, 5 + ear_y),
            # Hides the outline where the ear grows out of the head.
            (grid(".333 33333"), 14 + max(ear_x, 0), 12 + ear_y),
        ),
    }


def rat_file() -> bytes:
    frames = [Frame(rat_layers(pose), duration) for pose, duration in POSES]
    return aseprite_file(frames, TAGS, SLICES)
