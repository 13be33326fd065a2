"""Each format's meshes draw the art, and are read back."""

import json
import plistlib
import subprocess
from importlib.resources import files

import numpy as np
import pytest
from jsonschema import Draft202012Validator
from support import mesh_art, scene
from support.game import cleared, noise, rgba
from support.mesh_art import ART, MESHED, TURNED

KEYS = ("vertices", "verticesUV", "triangles")
TEMPLATE = """[
{% for s in atlas.sprites if s.mesh %}
{{ [s.name, atlas.pages[s.page].image, s.mesh.vertices, s.mesh.vertices_uv, s.mesh.triangles]
   | json }}{{ "," if not loop.last }}
{% endfor %}
]"""
PRINT_MESHES = r"""#include <stdio.h>
#include "sprites.h"
int main(void) {
    for (int i = 0; i < PACKRAT_NUM_SPRITES; i++) {
        const PackratMesh *mesh = packrat_sprite_meshes[i];
        const PackratSprite *sprite = &packrat_sprites[i];
        if (!mesh->vertices) continue;
        printf("%s;%s;", sprite->frame->name, packrat_pages[sprite->page].image);
        for (uint32_t n = 0; n < mesh->vertex_count; n++)
            printf("%d %d ", mesh->vertices[n].x, mesh->vertices[n].y);
        printf(";");
        for (uint32_t n = 0; n < mesh->vertex_count; n++)
            printf("%u %u ", mesh->vertices[n].u, mesh->vertices[n].v);
        printf(";");
        for (uint32_t n = 0; n < 3 * mesh->triangle_count; n++) printf("%d ", mesh->triangles[n]);
        printf("\n");
    }
}
"""


def numbers(text):
    return [int(word) for word in text.split()]


def assert_draws_the_art(game, meshes):
    """Each is a name, a page and three lists."""
    assert sorted(name for name, *_ in meshes) == sorted(MESHED)
    for name, image, *lists in meshes:
        page, size = rgba(game.out / image), ART[name].shape[:2]
        assert np.array_equal(cleared(mesh_art.drawn(page, size, *lists)), ART[name]), name
        if name in TURNED:
            rows, columns = np.nonzero(mesh_art.drawn(page | 255, size, *lists)[..., 3])
            assert len(rows) < 0.7 * np.ptp(rows) * np.ptp(columns)


def loaded(game, pattern, load=json.loads):
    return [load(path.read_bytes()) for path in game.out.glob(pattern)]


def listed(records):
    return [(name, image, *(r[k] for k in KEYS)) for name, image, r in records if "triangles" in r]


def test_the_formats_that_rotate(game):
    game.write("m.txt.j2", TEMPLATE)
    formats = '"json-array", "json-hash", "pixi", "packrat", "cocos2d"'
    mesh_art.bake(game, formats + ', { format = "template", file = "m.txt.j2" }')
    sheets = loaded(game, "sprites_?.json")
    records = [(r["filename"], s["meta"]["image"], r) for s in sheets for r in s["frames"]]
    assert {name for name, _, record in records if record["rotated"]} >= TURNED
    assert_draws_the_art(game, listed(records))
    for sheets in (loaded(game, "*.hash.json"), loaded(game, "*.pixi.json")):
        records = [(n, s["meta"]["image"], r) for s in sheets for n, r in s["frames"].items()]
        assert_draws_the_art(game, listed(records))

    (atlas,) = loaded(game, "*.packrat.json")
    schema = json.loads(files("packrat_tasks").joinpath("atlas.schema.json").read_bytes())
    schema["$defs"]["frame"]["additionalProperties"] = False
    Draft202012Validator(schema).validate(atlas)
    records = [(r["name"], atlas["pages"][r["page"]]["image"], r) for r in atlas["frames"]]
    assert_draws_the_art(game, listed(records))

    sheets = loaded(game, "sprites_?.plist", plistlib.loads)
    records = [
        (n, s["metadata"]["textureFileName"], r) for s in sheets for n, r in s["frames"].items()
    ]
    assert_draws_the_art(game, [(*m[:2], *map(numbers, m[2:])) for m in listed(records)])
    assert_draws_the_art(game, *loaded(game, "sprites.txt"))


def test_phaser(game):
    mesh_art.bake(game, '"phaser"', rotate=False)
    (atlas,) = loaded(game, "*.phaser.json")
    records = [(r["filename"], t["image"], r) for t in atlas["textures"] for r in t["frames"]]
    assert_draws_the_art(game, listed(records))


@pytest.mark.parametrize(("compiler", "standard"), [("gcc", "c99"), ("g++", "c++11")])
def test_c(game, program, compiler, standard):
    mesh_art.bake(game, '{ format = "c", tables = true }')
    flags = ["-pedantic", "-Wall", "-Wextra", "-Wconversion", "-Werror", "-Wunused-const-variable"]
    flags += ["-x", standard.rstrip("0123456789"), f"-std={standard}", f"-I{game.out}"]
    source = game.write("main.c", PRINT_MESHES)
    subprocess.run([program(compiler), *flags, source, "-o", game.root / "main"], check=True)
    lines = subprocess.check_output([game.root / "main"], text=True).splitlines()
    rows = [line.split(";") for line in lines]
    assert_draws_the_art(game, [(*row[:2], *map(numbers, row[2:])) for row in rows])


def test_c_has_meshes_on_every_page_if_a_rule_gives_one(game, program):
    mesh_art.draw_art(game)
    scene.bake(game, '"c"', 'max_size = [28, 22]\nsprite = [{ match = "wedge", mesh = 5 }]')
    pages = range(1, len(list(game.out.glob("*.png"))) + 1)
    source = "".join(f'#include "sprites_{n}.h"\n' for n in pages) + "int main(void) { return 0"
    source += "".join(
        f" + (int)(sizeof packrat_sheet_{n}_meshes / sizeof(PackratMesh))" for n in pages
    )
    command = [program("gcc"), "-std=c99", "-pedantic", "-Wall", "-Werror", f"-I{game.out}"]
    subprocess.run(
        [*command, game.write("main.c", source + "; }\n"), "-o", game.root / "main"], check=True
    )
    assert len(pages) > 1
    assert subprocess.run([game.root / "main"]).returncode == len(ART)


def test_cocos2d_gives_a_nine_slice_no_mesh(game):
    mesh_art.draw_art(game)
    rule = 'sprite = [{ match = "hook", nine_slice = [1, 1, 1, 1] }]'
    scene.bake(game, '"cocos2d"', f"mesh = true\n{rule}")
    (sheet,) = loaded(game, "sprites.plist", plistlib.loads)
    assert [name for name, frame in sheet["frames"].items() if "triangles" not in frame] == ["hook"]


def test_without_a_mesh_nothing_speaks_of_one(game):
    game.draw("s", noise(1))
    game.write("all.txt.j2", "{{ atlas.sprites | json }}{{ atlas.sprites | lua }}")
    formats = '"json-array", "pixi", "packrat", "cocos2d", "lua", { format = "c", tables = true }'
    scene.bake(game, formats + ', { format = "template", file = "all.txt.j2" }')
    text = b"".join(data for name, data in game.outputs().items() if "png" not in name).lower()
    assert b"mesh" not in text
    assert b"triangles" not in text


@pytest.mark.parametrize(
    "formats",
    [
        '"starling", "json-array"',
        '"packrat"',
        '"cocos2d"',
        '"lua"',
        '{ format = "c", enum = true }',
    ],
)
def test_check_tells_another_mesh_from_another_place(game, formats):
    mesh_art.draw_art(game)
    rules = 'sprite = [{ match = "plain", mesh = false, nine_slice = [1, 1, 1, 1] }, '
    rules += '{ match = "hook", mesh = CORNERS }]\nmesh = true\nalpha = "clear"\n'
    scene.bake(game, formats, rules.replace("CORNERS", "6") + "max_size = [64, 64]")
    turned = "rotate = true\nmax_size = [22, 128]\nborder = 1"
    scene.configure(game, formats, rules.replace("CORNERS", "4") + turned)
    lines = [line.split() for line in game.packrat("check", fails=True).output.splitlines()]
    verdicts = {words[-1]: words[-2] for words in lines if words and words[-1] in ART}
    assert verdicts == dict.fromkeys(ART, "moved") | {"hook": "changed"}


@pytest.mark.parametrize("descriptor", ["sprites.json", "sprites.packrat.json", "sprites.plist"])
def test_unpack_gives_the_art_back(game, descriptor):
    mesh_art.draw_art(game)
    formats = '"json-array", "packrat", "cocos2d"'
    scene.bake(game, formats, "mesh = true\nrotate = true\nmax_size = [20, 128]")
    game.packrat("unpack", str(game.out / descriptor), "loose")
    for name, pixels in ART.items():
        assert np.array_equal(cleared(rgba(game.root / f"loose/{name}.png")), pixels), name
