"""Makes page.png for the README: all the sample art baked to one page, and enlarged."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

HERE = Path(__file__).resolve().parent
SAMPLE = HERE.parent.parent / "sample_assets"
DODO = "from packrat_tasks import atlas_tasks\n\ntask_atlas = atlas_tasks()\n"
CONFIG = f"""
[atlas.page]
sources = ['{SAMPLE}']
max_size = [420, 140]
border = 2
effort = "best"
"""
ZOOM, SQUARE = 2, 8
SHADES = np.array([(226, 228, 236, 255), (216, 219, 229, 255)], np.uint8)


def baked_page() -> Image.Image:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "dodo.py").write_text(DODO)
        Path(folder, "packrat.toml").write_text(CONFIG, encoding="utf-8")
        subprocess.run([sys.executable, "-m", "doit"], cwd=folder, check=True)
        with Image.open(Path(folder, "build/atlases/page.png")) as page:
            return page.convert("RGBA")


def main() -> None:
    page = baked_page()
    page = page.resize((page.width * ZOOM, page.height * ZOOM), Image.Resampling.NEAREST)
    rows, columns = np.indices((page.height, page.width)) // SQUARE
    picture = Image.alpha_composite(Image.fromarray(SHADES[(rows + columns) % 2]), page)
    picture.convert("RGB").quantize().save(HERE / "page.png", optimize=True)


if __name__ == "__main__":
    main()
