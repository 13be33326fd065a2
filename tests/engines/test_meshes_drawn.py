"""With the lines of the manual, Pixi and LÖVE draw each mesh as they draw its sprite."""

import numpy as np
import pytest
from support import mesh_art, scene
from support.browser import ENGINES, PIXI
from support.doc_blocks import block_with
from support.mesh_art import ART, MESHED, PIVOTS
from support.web_art import from_png, installed

pytestmark = pytest.mark.engine

SIDE = 96  # of the square in whose middle each sprite is drawn
VARIANTS = (
    'variants = [{ scale = 1 }, { scale = 2, max_size = [40, 64] }]\nscale_filter = "nearest"'
)


def due(name):
    x, y = np.subtract(SIDE // 2, PIVOTS.get(name, (0, 0)))
    return scene.rebuilt(ART[name], x, y, SIDE, SIDE)


@pytest.mark.runs_block("meshes.md", "function meshOf")
@pytest.mark.parametrize("variant", ["", "@2x"])
def test_pixi(game, browser, variant):
    mesh_art.bake(game, '"pixi"', VARIANTS)
    scripts = installed(PIXI) / "dist/pixi.js", ENGINES / "pixi_stage.js"
    page = browser.open(browser.serve(game.out), *scripts)
    script = block_with("meshes.md", "function meshOf")
    page.add_script_tag(
        content=script.replace("import", "const").replace("from 'pixi.js'", "= PIXI")
    )
    found = page.evaluate(
        """async ([file, names, side]) => {
            const [sheet, shoot] = [await PIXI.Assets.load(file), await camera(side)];
            return names.map((name) => {
                const object = meshOf(sheet, name);
                return [object instanceof PIXI.Mesh, shoot(object), shoot(PIXI.Sprite.from(name))];
            });
        }""",
        [f"sprites{variant}_1.pixi.json", list(ART), SIDE],
    )
    for name, (is_mesh, mesh, sprite) in zip(ART, found, strict=True):
        assert is_mesh == (name in MESHED)
        assert np.array_equal(from_png(mesh), due(name)), name
        assert np.array_equal(from_png(mesh), from_png(sprite)), name
    assert not browser.complaints


@pytest.mark.runs_block("meshes.md", "function draw_mesh")
def test_love(game, love):
    mesh_art.bake(game, '"lua"')
    code = block_with("engines/love.md", "function draw_frame")
    code += block_with("meshes.md", "function draw_mesh")
    poses = [(name, mirrored) for name in ART for mirrored in ("false", "true")]
    body = ""
    for n, (name, mirrored) in enumerate(poses):
        for function, x in (("draw_mesh", SIDE // 2), ("draw_frame", SIDE + SIDE // 2)):
            body += f'{function}("{name}", {x}, {n * SIDE + SIDE // 2}, {mirrored})\n'
    body += 'for name, frame in pairs(atlas.frames) do print(">", name, frame.mesh ~= nil) end\n'
    lines, screen = love(f"{code}function love.draw()\n{body}end")
    assert {name for name, has_mesh in lines if has_mesh == "true"} == MESHED
    for n, (name, mirrored) in enumerate(poses):
        mesh, sprite = np.hsplit(screen[n * SIDE : (n + 1) * SIDE, : 2 * SIDE], 2)
        assert np.array_equal(mesh, due(name)[:, :: -1 if mirrored == "true" else 1, :3]), name
        assert np.array_equal(mesh, sprite), name
