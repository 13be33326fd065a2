"""The rat's enemies, as numbered files."""

from .pixels import GREEN, Sprite, ball, blank, grid, inked, mirrored, outline, stamp

WINGS = (
    "mm vvmm Vvvvmm .VvVvvm .V.vVvvm ...VVVvv ....V.VV",
    ". . ...mmm .mmvvvmm mvvVvvvv vVVVvVvV V..V..V",
    ". . . .....mmm ...mmvvv ..mvvVvV .mvVvVV .vVVV .vV .V",
    ". . . ..mmmmmm mmvvvvvv vvVVvVVV V..V",
)


def slime(width: int, height: int, lift: int) -> Sprite:
    dome = ball(width, height * 4 // 3, GREEN).crop((0, 0, width, height))
    stamp(dome, grid(".ww w"), width // 4, 2)
    face = "wk....wk kk....kk kk....kk" if height > 9 else ". kk....kk"
    stamp(dome, grid(face), width // 2 - 4, height // 2 - 1)
    stamp(dome, grid("pp.F..F.pp ....FF"), width // 2 - 5, height // 2 + 2)
    return stamp(blank(24, 24), outline(dome), 11 - width // 2, 21 - height - lift)


def bat(wing: str, bob: int) -> Sprite:
    body = stamp(blank(10, 13), ball(10, 9, "VVvm"), 0, 3)
    stamp(body, grid("m........v mm......vv mpv....vpV .pv....vp .v......v"), 0, 0)
    stamp(body, grid("YY..YY Yk..kY yk..ky . .wkkw"), 2, 5)
    stamp(body, grid("V..V"), 3, 12)
    image = stamp(blank(32, 24), inked(wing), 2, 4 + bob)
    stamp(image, mirrored(image), 0, 0)
    return stamp(image, outline(body), 10, 3 + bob)


def characters() -> dict[str, Sprite]:
    hops = ((16, 12, 0), (20, 9, 0), (14, 15, 2), (16, 13, 6), (18, 11, 0))
    runs = {"slime/hop": [slime(*hop) for hop in hops]}
    runs["bat/fly"] = [bat(wing, bob) for wing, bob in zip(WINGS, (2, 1, 0, 1), strict=True)]
    return {
        f"{name}_{number}": frame
        for name, frames in runs.items()
        for number, frame in enumerate(frames, start=1)
    }
