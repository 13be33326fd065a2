"""Write every sample sprite to a folder."""

import argparse
from pathlib import Path

from .characters import characters
from .items import coin_frames, items, torch_frames
from .rat import rat_file
from .tiles import tiles
from .ui import ui


def draw_all(folder: Path) -> None:
    groups = {"characters": characters(), "items": items(), "tiles": tiles(), "ui": ui()}
    for group, sprites in groups.items():
        for name, sprite in sprites.items():
            path = folder / group / f"{name}.png"
            path.parent.mkdir(parents=True, exist_ok=True)
            sprite.save(path, optimize=True)
    (folder / "characters/rat.aseprite").write_bytes(rat_file())

    # GIF disposal 2 clears the canvas between frames; APNG frames replace it by default.
    first, *rest = coin_frames()
    first.save(
        folder / "items/coin.gif",
        save_all=True,
        append_images=rest,
        duration=90,
        loop=0,
        disposal=2,
    )
    first, *rest = torch_frames()
    first.save(folder / "items/torch.png", save_all=True, append_images=rest, duration=120, loop=0)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m sample_assets.draw", description=__doc__)
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        default=Path(__file__).resolve().parent.parent,
        help="where to write (default: sample_assets/)",
    )
    draw_all(parser.parse_args().folder)


if __name__ == "__main__":
    main()
