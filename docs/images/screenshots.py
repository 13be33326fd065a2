"""Takes the manual's screenshots again, from the sample art. Needs Chromium and Playwright."""

import io
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

HERE = Path(__file__).resolve().parent
SAMPLE = HERE.parent.parent / "sample_assets"
PACKRAT = (sys.executable, "-m", "packrat_tasks")
DODO = "from packrat_tasks import atlas_tasks\n\ntask_atlas = atlas_tasks()\n"
CONFIG = """
[atlas.characters]
sources = ["art/characters"]
frame_names = "tag"
max_size = [180, 130]

[atlas.items]
sources = ["art/items"]

[atlas.tiles]
sources = ["art/tiles"]
trim = false

[atlas.ui]
sources = ["art/ui"]
"""


@contextmanager
def sample_project() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shutil.copytree(SAMPLE, folder / "art")
        (folder / "dodo.py").write_text(DODO)
        (folder / "packrat.toml").write_text(CONFIG)
        yield folder


@contextmanager
def watching(folder: Path) -> Iterator[str]:
    """Yields the preview's address."""
    command = [*PACKRAT, "watch", "--serve", "0"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as watcher:
        try:
            assert watcher.stdout
            yield watcher.stdout.readline().split()[-1]
        finally:
            watcher.terminate()


def save(page: Page, name: str) -> None:
    """With the 256 commonest colours, which keeps the file small and flat areas true."""
    with Image.open(io.BytesIO(page.screenshot())) as opened:
        shot = opened.convert("RGB")
    commonest = sorted(shot.getcolors(shot.width * shot.height) or [], reverse=True)[:256]
    palette = Image.new("RGB", (len(commonest), 1))
    palette.putdata([colour for _, colour in commonest])
    few_colours = shot.quantize(palette=palette.quantize(), dither=Image.Dither.NONE)
    few_colours.save(HERE / name, optimize=True)


def preview(page: Page, folder: Path) -> None:
    """An animation paused on one frame, just after a save."""
    with watching(folder) as url:
        page.goto(url)
        page.locator("#status", has_text="Live").wait_for()
        repaint(folder / "art/characters/bat/fly_2.png")
        page.locator("#last-bake", has_text="1 frame changed").wait_for()
        page.click("#pause")
        page.click(".animation[title='rat/run']")
        for _ in range(2):
            page.click("#next")
        page.mouse.move(0, 0)
        save(page, "preview.png")


def diff(page: Page, folder: Path) -> None:
    """One frame was retouched, and another changed colour."""
    git = ("git", "-c", "user.name=Packrat", "-c", "user.email=packrat@example.invalid")
    for words in (["init", "-q"], ["add", "."], ["commit", "-qm", "Add art"]):
        subprocess.run([*git, *words], cwd=folder, check=True)
    repaint(folder / "art/characters/slime/hop_1.png")
    with Image.open(path := folder / "art/characters/bat/fly_1.png") as opened:
        bat = opened.convert("RGBA")
    bat.paste(bat.crop((0, 0, 10, 22)), (0, 2))
    bat.save(path)
    subprocess.run([*PACKRAT, "diff", "--html", "diff.html"], cwd=folder, check=True)
    page.set_viewport_size({"width": 1080, "height": 680})
    page.emulate_media(reduced_motion="reduce")
    page.goto((folder / "diff.html").as_uri())
    page.locator(".marked canvas:not([width='0'])").nth(1).wait_for()
    save(page, "diff.png")


def repaint(path: Path) -> None:
    with Image.open(path) as image:
        red, green, blue, alpha = image.convert("RGBA").split()
    Image.merge("RGBA", (blue, green, red, alpha)).save(path)


PICTURES = [diff, preview]


def main() -> None:
    """Takes the pictures that the arguments name, or all of them."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for take in PICTURES:
            if take.__name__ in sys.argv or not sys.argv[1:]:
                page = browser.new_page(
                    viewport={"width": 1080, "height": 736},
                    device_scale_factor=2,
                    color_scheme="dark",
                )
                with sample_project() as folder:
                    take(page, folder)


if __name__ == "__main__":
    main()
